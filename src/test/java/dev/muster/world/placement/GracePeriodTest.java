package dev.muster.world.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.Condition;
import java.util.List;
import org.junit.jupiter.api.Test;

/** When silence is taken for the loss of a node, and when it is not. */
class GracePeriodTest extends PlacementScenario {
  private static final String PLAIN = web("V: 1");

  @Test
  void aNodeThatIsBackInTimeStartsAfreshNextTime() {
    upAny("app", PLAIN, 1);
    for (int round = 0; round < 2; round++) {
      cutOff("a");
      world.pass(UNTIL_LOST.minusSeconds(10));
      bringBack("a");
    }
    assertThat(story("app")).containsExactly("up done");
  }

  @Test
  void nothingMovesWhileHalfTheFleetIsOutOfReachAndTheGraceThenStartsAgain() {
    upAny("app", PLAIN, 1);
    cutOff("a", "b", "c");
    world.pass(UNTIL_LOST.multipliedBy(3));
    assertThat(condition("module.app.a.not-moved").message())
        .contains("3 of 5 nodes are out of reach");

    bringBack("b");
    world.pass(seconds(20));
    assertThat(placed("app")).containsExactly("a");
    world.pass(seconds(25));
    assertThat(runsOn("app")).containsExactly("a", "b");
  }

  @Test
  void oneOfTwoIsHalfButNodesThatWereDrainedDoNotCountAndADrainOverrules() {
    upAny("app", PLAIN, 1);
    List.of("c", "d", "e").forEach(this::drain);
    lose("a", "c", "d", "e");
    Condition held = condition("module.app.a.not-moved");
    assertThat(held.message()).contains("1 of 2 nodes is out of reach");
    assertThat(held.fixes()).containsExactly("muster node drain a");

    assertThat(drain("a").outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(placed("app")).containsExactly("b");
  }

  @Test
  void aSlowStartIsNotTakenForAnOutageOfTheBus() {
    world.busUp = false;
    world.stopController();
    world.startController();
    world.stall(seconds(30));
    world.pass(seconds(5));
    assertThat(world.conditions()).doesNotContain("bus.down");

    world.pass(seconds(15));
    assertThat(world.conditions()).contains("bus.down");
  }

  @Test
  void nothingMovesWhileTheBusIsDown() {
    upAny("app", PLAIN, 1);
    cutOff("a");
    world.pass(seconds(40));
    world.busUp = false;
    world.pass(UNTIL_LOST.multipliedBy(3));
    assertThat(condition("module.app.a.not-moved").message()).endsWith("the bus is down");

    world.busUp = true;
    world.pass(seconds(25));
    assertThat(placed("app")).containsExactly("a");
    world.pass(seconds(10));
    assertThat(placed("app")).containsExactly("b");
  }

  @Test
  void aControllerThatReturnsListensBeforeItJudges() {
    upAny("app", PLAIN, 1);
    cutOff("a");
    world.pass(seconds(40));
    world.stopController();
    world.pass(UNTIL_LOST.multipliedBy(2));
    world.startController();

    world.pass(UNTIL_LOST.minusSeconds(2));
    assertThat(placed("app")).containsExactly("a");
    world.pass(seconds(4));
    assertThat(placed("app")).containsExactly("b");
  }

  @Test
  void withTheGraceOffNothingMovesAndThatIsSaid() {
    upAny("app", PLAIN, 1);
    world.controller().drains().setGrace(new MeshAdminRequest.SetGrace(null, false));
    world.startController();
    lose("a");

    assertThat(condition("module.app.a.not-moved").message()).contains("the grace period is off");
  }
}
