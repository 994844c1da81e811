package dev.muster.world.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.data.DataDocuments;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.world.restore.Backup;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class DataMoveTest extends DataScenario {
  @Test
  void rowsWrittenDuringTheCopyArriveAndTheOldCopyStays() {
    world.node("b").data.before =
        step -> {
          if (step.equals("swap")) {
            rows("a").add("last");
          }
        };
    passes(move("b"));

    assertThat(runsOn("db")).containsExactly("b");
    assertThat(rows("b")).containsExactly("first", "last").isEqualTo(rows("a"));
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aCopyThatFailsStopsNothing() {
    fail("b", "fill");
    docker.journal.clear();

    assertThat(world.verdict(move("b")).problems().getFirst().message()).contains("the fill broke");
    assertThat(docker.journal).isEmpty();
    assertThat(placed("db")).containsExactly("a");
  }

  @Test
  void theOldCopyStartsAgainIfTheLastDifferenceFails() {
    fail("b", "swap");

    assertThat(world.verdict(move("b")).state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(runsOn("db")).containsExactly("a");
  }

  @Test
  void theOldCopyStartsAgainIfTheNewOneCannot() {
    world.node("b").runtime.diskFull = true;

    assertThat(world.verdict(move("b")).state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(runsOn("db")).containsExactly("a");
  }

  @Test
  void aNewCopyThatHasServedIsNeverLeftByItself() {
    install("db", stateful("one", "V: 2, EXIT_AFTER: 3, ONLY_ON: b"), "a");

    DeploymentView verdict = world.verdict(move("b"));
    world.pass(Duration.ofMinutes(15));

    assertThat(verdict.state()).isEqualTo(DeploymentStage.PAUSED);
    assertThat(verdict.problems().getLast().fixes())
        .contains("muster data move db --from b --to a");
    assertThat(runsOn("db")).doesNotContain("a");

    rows("b").add("taken on b");
    passes(move("a"));
    assertThat(rows("a")).containsExactly("first", "taken on b");
  }

  @Test
  void aMoveToWhereItIsChangesNothing() {
    assertThat(move("a").outcome()).isEqualTo(ChangeOutcome.UNCHANGED);
  }

  @Test
  void otherChangesAreRefusedMeanwhile() {
    ChangeResult move = move("b");

    assertThat(refusal(() -> submit("db", stateful("two", "V: 2"), ASKED)).code())
        .isEqualTo("module-busy");
    passes(move);
  }

  @Test
  void aRefusalToLeaveDataOffersTheMoveFirst() {
    assertThat(refusal(() -> submit("db", stateful("one", "V: 1"), ASKED, "b")).fixes())
        .startsWith("muster data move db --from a --to b");
  }

  @Test
  void aControllerFromBeforeTheMoveDoesNotGoBackToTheOldCopyUnasked() {
    Backup before = Backup.of(world);
    passes(move("b"));
    rows("b").add("taken on b");
    before.restoreIn(world);

    assertThat(refusal(() -> operate("db", new ModuleOperation.Resume(), FORCE)).code())
        .isIn("stale-data", "data-left-behind");
    assertThat(refusal(() -> submit("db", stateful("one", "V: 1"), FORCE)).code())
        .isIn("stale-data", "data-left-behind");
    assertThat(refusal(() -> submit("db", stateful("one", "V: 1"), FORCE, "b")).fixes())
        .noneMatch(fix -> fix.contains("data move"));
    assertThat(
            refusal(() ->
                    data()
                        .transfers()
                        .move(id("db"), new DataDocuments.MoveData(null, null, "b", FORCE)))
                .code())
        .isEqualTo("stale-data");
    passes(
        submit(
            "db",
            stateful("one", "V: 1"),
            new DryRunAndOverrides(false, true, true, false, null),
            "b"));
    assertThat(runsOn("db")).containsExactly("b");
    assertThat(rows("b")).contains("taken on b");
  }
}
