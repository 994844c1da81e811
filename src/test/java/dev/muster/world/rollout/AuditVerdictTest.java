package dev.muster.world.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.controller.query.BackwardSearch;
import dev.muster.engine.runtime.EngineUpgrader;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.SearchWords;
import dev.muster.model.Words;
import dev.muster.model.access.AuditEntry;
import dev.muster.model.access.TokenRole;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.NodeUpgradeResult;
import dev.muster.model.view.WiringChoice;
import dev.muster.world.Audited;
import dev.muster.world.World;
import dev.muster.world.wiring.WiringScenario;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The audit follows a change to its verdict. */
class AuditVerdictTest extends WiringScenario {
  private Audited audit;

  @BeforeEach
  void installApp() {
    audit = new Audited(world);
    install("app", web("V: 1"), "core");
  }

  @Test
  void aVerdictIsRecordedThoughTheControllerRestartsMeanwhile() {
    audit.change("up", () -> submit("app", web("V: 2, EXIT_AFTER: 1"), ASKED));
    assertThat(audit.entries()).containsExactly("up: accepted");

    world.stopController();
    world.startController();

    audit.await("up: rolled-back");
    assertThat(awaited()).isEmpty();
  }

  @Test
  void aPassStandsUnlessItsProbationFails() {
    audit.change("good", () -> submit("app", web("V: 2"), ASKED));
    audit.await("good: done");
    audit.change("bad", () -> submit("app", web("V: 3, EXIT_AFTER: 14"), ASKED));

    audit.await("good: done", "bad: done");
    audit.await("good: done", "bad: rolled-back");
    assertThat(awaited()).isEmpty();
  }

  @Test
  void aPurgeLeavesTheVerdictsBeforeIt() {
    audit.change("up", () -> submit("app", web("V: 2"), ASKED));
    audit.await("up: done");

    audit.change("down", () -> operate("app", new ModuleOperation.Down(true), ASKED));

    world.passUntil(() -> awaited().isEmpty());
    assertThat(audit.entries()).containsExactly("up: done", "down: done");
  }

  @Test
  void aPinHasTheVerdictOfTheDeploymentsThatItBegins() {
    String provider = "x-muster: {provides: {acme-ca: {facts: {directory: '%s'}}}}";
    install("good", provider.formatted(100_000), "core");
    install(
        "proxy",
        "x-muster: {requires: {acme-ca: }}\n" + web("EXIT_AFTER: '${ACME_CA_DIRECTORY}'"),
        "core");
    install("bad", provider.formatted(1), "edge");

    audit.change(
        "pin", () -> choose(new WiringChoice.Pin("core", "acme-ca", "edge", "bad", null), ASKED));

    assertThat(audit.entries()).containsExactly("pin: accepted");
    world.passUntil(() -> awaited().isEmpty());
    assertThat(latest("proxy").outcome().isSuccess()).isFalse();
    assertThat(audit.entries()).containsExactly("pin: " + Words.of(latest("proxy").outcome()));
  }

  @Test
  void anUpgradeEndsAsItsNodeReports() {
    FakeUpgrader upgrader = new FakeUpgrader();
    world.node("edge").upgrader = upgrader;
    world.node("edge").startEngine();
    world.pass(seconds(5));

    upgrade("first");
    world.pass(seconds(60));
    assertThat(audit.entries()).containsExactly("first: accepted");
    upgrader.status = upgrader.status.failed(FakeUpgrader.NO_SPACE);
    audit.await("first: failed");

    upgrade("second");
    upgrader.status = null;
    audit.await("first: failed", "second: done");
  }

  @Test
  void anUpgradeThatItsNodeHasForgottenHasFailed() {
    audit.change(
        "upgrade",
        () ->
            new NodeUpgradeResult(
                ChangeOutcome.ACCEPTED, "99.0", List.of("edge"), "one", List.of()));

    world.pass(seconds(20));
    assertThat(audit.entries()).containsExactly("upgrade: accepted");
    audit.await("upgrade: failed");
  }

  @Test
  void aChangeThatFailedInPartIsNotDoneOnceTheRestHasPassed() {
    audit.change(
        "up",
        () ->
            ChangeResult.of(ChangeOutcome.FAILED, List.of())
                .withRelated(List.of(submit("app", web("V: 2"), ASKED))));

    audit.await("up: failed");
    assertThat(latest("app").outcome()).isEqualTo(ChangeOutcome.DONE);
  }

  @Test
  void aSearchReachesPastOneBatchAndKeepsToItsOrg() {
    audit.change("the Needle", () -> true);
    world
        .store()
        .update(tx -> {
          for (int each = 0; each < 2 * BackwardSearch.BATCH; each++) {
            tx.audit()
                .add(
                    new AuditEntry(
                        tx.audit().nextSequence(),
                        Instant.EPOCH,
                        "clerk",
                        TokenRole.MESH_ADMIN,
                        null,
                        "hay " + each,
                        ChangeOutcome.DONE,
                        null));
          }
        });

    assertThat(search(true, "done needle", 5)).containsExactly("the Needle");
    assertThat(search(true, "hay", 2)).containsExactly("hay 998", "hay 999");
    assertThat(search(false, "", 5)).containsExactly("the Needle");
  }

  private void upgrade(String action) {
    NodeUpgradeResult.Request request = new NodeUpgradeResult.Request(List.of("edge"), false);
    audit.change(action, () -> world.controller().upgrades().upgrade(request));
  }

  /** It begins with a failed upgrade, since only that makes a node of this version take one. */
  private static final class FakeUpgrader implements EngineUpgrader {
    static final Problem NO_SPACE = Problem.of(ProblemCode.UPGRADE_FAILED, "no space");

    volatile EngineUpgrade status = new EngineUpgrade("earlier", "99.0", NO_SPACE);

    @Override
    public void begin(EngineUpgrade upgrade) {
      status = upgrade;
    }

    @Override
    public EngineUpgrade status() {
      return status;
    }
  }

  private List<String> search(boolean withMesh, String words, int count) {
    return audit
        .access()
        .audit()
        .search(World.APP.org(), withMesh, SearchWords.of(words), count)
        .entries()
        .stream()
        .map(AuditEntry::action)
        .toList();
  }

  private List<AuditEntry.Awaited> awaited() {
    return world.store().read(tx -> tx.audit().awaited());
  }
}
