package dev.muster.world.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.runtime.ExitStatus;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.data.NodeDataPlan;
import dev.muster.model.data.Snapshot;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.world.Audited;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DataBackupTest extends DataScenario {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @Test
  void theAuditFollowsABackupToItsEnd() {
    Audited audit = new Audited(world);
    DataDocuments.TakeSnapshot request = new DataDocuments.TakeSnapshot(null);
    audit.change("good", () -> data().runs().backUp(id("db"), request));
    audit.await("good: done");

    world.repositories.reachable = false;
    audit.change("bad", () -> data().runs().backUp(id("db"), request));

    audit.await("good: done", "bad: failed");
  }

  @Test
  void theScheduleGoesOnWithoutTheControllerAndKeepsTheLastVerified() {
    protect(MINUTE, "2");
    Snapshot verified = snapshots().getFirst();
    assertThat(verified.check()).isEqualTo(Snapshot.Check.PASSED);

    world.stopController();
    world.pass(Duration.ofMinutes(5));
    world.startController();
    world.pass(seconds(10));

    assertThat(snapshots()).hasSize(3).endsWith(verified);
    assertThat(snapshots().getFirst().time())
        .isAfter(world.now().wall().minus(MINUTE).minusSeconds(10));
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void theOrgsRuleCoversALaterModule() {
    protect(MINUTE, null);
    install("later", stateful("one", "V: 1"), "b");
    world.pass(seconds(15));

    assertThat(data().repositories().snapshots(id("later"), null).snapshots()).hasSize(1);
  }

  @Test
  void aFailureIsToldAtOnceAndIsOverdueLater() {
    protect(MINUTE, null);
    world.repositories.reachable = false;
    world.pass(seconds(70));
    assertThat(world.conditions()).containsExactly("module.db.a.backup-failed");
    world.pass(MINUTE);
    assertThat(world.conditions()).contains("module.db.a.backup-overdue");

    world.repositories.reachable = true;
    world.pass(seconds(70));
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aSilentNodesBackupFallsOverdue() {
    protect(MINUTE, null);
    cutOff("a");
    world.pass(Duration.ofMinutes(3));

    assertThat(world.conditions()).contains("module.db.a.backup-overdue");
  }

  @Test
  void aBackupThatHasShrunkIsTold() {
    rows("a").add("x".repeat(100_000));
    protect(MINUTE, null);
    rows("a").removeLast();
    world.pass(MINUTE);

    assertThat(world.conditions()).containsExactly("module.db.a.backup-shrank");
  }

  @Test
  void aLostVolumeIsNotBackedUpEmptyAndItsConditionOffersARestore() {
    protect(MINUTE, null);
    docker.end("web.1", new ExitStatus(1, ExitStatus.Cause.OUTSIDE, false));
    docker.prune();
    world.pass(seconds(70));

    assertThat(snapshots()).hasSize(1);
    assertThat(condition("module.db.a.data-missing").fixes()).startsWith("muster data restore db");
    passes(restore(null, false));
    world.pass(seconds(70));
    assertThat(rows("a")).containsExactly("first");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aRestoreKeepsWhatItReplaces() {
    protect(Duration.ofDays(1), null);
    rows("a").add("second");

    passes(restore(null, false));
    assertThat(rows("a")).containsExactly("first");
    assertThat(world.controller().data().list(ORG, false).data()).hasSize(2);

    passes(
        data()
            .transfers()
            .restore(
                id("db"),
                new DataDocuments.RestoreData(null, List.of(), null, null, false, true, ASKED)));
    assertThat(rows("a")).containsExactly("first", "second");
  }

  @Test
  void aSnapshotFromBeforeAMoveIsRestoredOnTheNewNode() {
    data().runs().backUp(id("db"), new DataDocuments.TakeSnapshot(null));
    world.pass(seconds(5));
    passes(move("b"));
    rows("b").add("second");

    passes(restore(null, false));
    assertThat(rows("b")).containsExactly("first");
  }

  @Test
  void eachNodeThatHasItsOwnDataGetsItsOwnSnapshot() {
    install("db", stateful("one", "V: 1"), "a", "b");
    rows("b").add("other");
    protect(Duration.ofDays(1), null);
    Stream.of("a", "b").forEach(node -> rows(node).clear());

    passes(restore(null, false));
    assertThat(List.of(rows("a"), rows("b"))).containsExactly(List.of("first"), List.of("other"));
  }

  @Test
  void aNodeIsNotGivenTheSnapshotOfOneThatRanBesideIt() {
    install("db", stateful("one", "V: 1"), "a", "b");
    rows("b").add("other");
    protect(MINUTE, null);
    world.pass(MINUTE);
    data()
        .repositories()
        .protect(ORG, new DataDocuments.Protect(null, true, null, null, null, null, false));
    passes(operate("db", new ModuleOperation.Unassign("b"), LEAVE));

    assertThat(refusal(() -> restore(null, false)).hint()).contains("--snapshot");
    passes(restore(null, false, snapshots().get(1).id()));
    assertThat(rows("a")).containsExactly("first");
  }

  @Test
  void aPausedUpdateOffersToTakeCodeAndDataBack() {
    protect(Duration.ofDays(1), null);
    rows("a").add("second");

    DeploymentView paused =
        world.verdict(submit("db", stateful("two", "V: 2, EXIT_AFTER: 2"), ASKED));
    rows("a").add("in the new format");
    Snapshot before = snapshots().getFirst();
    assertThat(before.reason()).isEqualTo(Snapshot.Reason.UPDATE);
    assertThat(paused.problems().getLast().fixes())
        .startsWith("muster data restore db --snapshot " + before.id() + " --rollback");
    assertThat(condition("module.db.paused").fixes())
        .startsWith(paused.problems().getLast().fixes().getFirst());

    passes(restore(null, true, before.id()));
    assertThat(values("a")).containsExactly("1");
    assertThat(rows("a")).containsExactly("first", "second");
  }

  @Test
  void aRestoreAfterAPurgeDoesNotGuessThatTheNewInstallIsMeant() {
    protect(Duration.ofDays(1), null);
    String old = snapshots().getFirst().id();
    passes(operate("db", new ModuleOperation.Down(true), ASKED));
    install("db", stateful("one", "V: 1"), "a");
    world.pass(seconds(12));

    assertThat(refusal(() -> restore(null, false)).message()).contains(old, "installed anew");
    passes(restore(null, false, old));
    assertThat(rows("a")).containsExactly("first");
  }

  @Test
  void aRenamedServiceIsKnownByItsVolumeAndARenamedVolumeIsRefused() {
    protect(Duration.ofDays(1), null);
    String old = snapshots().getFirst().id();
    install("db", stateful("one", "V: 1").replace("web:", "api:"), "a");
    world.pass(seconds(12));
    assertThat(snapshots().getFirst().services()).containsOnlyKeys("api");
    rows("a").add("later");
    passes(restore(null, false, old));
    assertThat(rows("a")).containsExactly("first");

    passes(submit("db", stateful("one", "V: 1").replace("data:", "store:"), LEAVE));
    assertThat(refusal(() -> restore(null, false, old)).message()).contains("mounts none of that");
  }

  @Test
  void onlyTheNodeThatHasLostItsDataIsRestored() {
    passes(submit("db", stateful("one", "V: 1"), ASKED, "a", "b"));
    protect(Duration.ofDays(1), null);
    rows("b").add("since the backup");
    docker.reboot();
    docker.prune();
    world.passUntil(() -> world.conditions().contains("module.db.a.data-missing"));

    passes(restore(null, false));

    assertThat(rows("a")).containsExactly("first");
    assertThat(rows("b")).containsExactly("since the backup");
  }

  @Test
  void aRiskyUpdateDoesNotBeginWithoutItsSnapshot() {
    protect(Duration.ofDays(1), null);
    world.repositories.reachable = false;
    install("db", stateful("one", "V: same image"), "a");

    assertThat(
            world
                .verdict(submit("db", stateful("two", "V: 2"), ASKED))
                .problems()
                .getFirst()
                .code())
        .isEqualTo("backup-failed");
    assertThat(values("a")).containsExactly("same image");
    passes(submit("db", stateful("two", "V: 2"), allowing("backup-failed")));
  }

  @Test
  void onlyTheNodeThatRunsAModuleGetsItsKey() {
    protect(MINUTE, null);

    assertThat(world.store().<SortedMap<String, NodeDataPlan>>query(tx -> tx.data().plans()))
        .containsOnlyKeys("a");
    assertThat(data().repositories().key(id("db"), null).password())
        .isNotEqualTo(data().repositories().key(id("other"), null).password());
  }
}
