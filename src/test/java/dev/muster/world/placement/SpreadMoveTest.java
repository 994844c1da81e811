package dev.muster.world.placement;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.DrainResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.PlanStep;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Drains, lost nodes and new nodes move a spread module's stateless services, and no others. */
class SpreadMoveTest extends SpreadScenario {
  private static String loose(String... webKeys) {
    return web("V: 1", "deploy: {replicas: 3}", String.join("\n", webKeys))
        + service("db", "V: db", "volumes: [data:/data]")
        + VOLUMES;
  }

  @Test
  void aDrainMovesTheStatelessAndLeavesTheDatabase() {
    spread(loose(AFTER_DB));
    String home = sites("db").getFirst();

    DrainResult drained = drain(home);

    assertThat(drained.outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(sites("web")).hasSize(3).doesNotContain(home);
    assertThat(sites("db")).containsExactly(home);
    assertThat(condition("module.shop." + home + ".not-moved").message())
        .contains("db has data there");
  }

  @Test
  void aReplicaStopsOnlyAfterItsSuccessorRunsAndNobodySendsToIt() {
    spread(loose("ports: ['8080:80']"));
    world.controller().drains().drain("c", new MeshAdminRequest.Drain(false));
    world.node("c").onSend =
        () -> {
          assertThat(sites("web").size()).isGreaterThanOrEqualTo(3);
          assertThat(sites("web").contains("c") || !routes("a", "web").contains("c")).isTrue();
        };
    drain("c");

    assertThat(runsOn("shop")).containsExactly("a", "b");
    assertThat(routes("c", "web")).as("its port still answers").containsExactly("a", "b");
    undrain("c");
    assertThat(refusal(() -> submit("blog", web("V: 1", "ports: ['8080:80']"), ASKED, "c")).code())
        .isEqualTo("port-taken");
    assertThat(submitSpread(loose("ports: ['8080:80']", "user: other")).plan())
        .filteredOn(step -> step.action() == PlanStep.Action.PUBLISH)
        .extracting(PlanStep::nodes)
        .containsExactly(List.of("a", "b", "c"));
  }

  @Test
  void aLostNodeStartsNoSecondDatabase() {
    spread(loose());
    String home = sites("db").getFirst();

    lose(home);

    assertThat(starts("db")).hasSize(1);
    assertThat(sites("web").stream().filter(not(home::equals))).hasSize(3);
    bringBack(home);
    settle();
    assertThat(sites("web")).hasSize(3).doesNotContain(home);
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aRemovedNodeStartsNoEmptyDatabaseUntilTold() {
    spread(loose());
    String home = sites("db").getFirst();
    cutOff(home);
    remove(home);
    world.pass(seconds(30));

    assertThat(starts("db")).hasSize(1);
    assertThat(sites("web").stream().filter(not(home::equals))).hasSize(3);
    assertThat(condition("module.shop.short").message())
        .contains("the data of db was on a node that has been removed");
    assertThat(world.status().assignments())
        .extracting(AssignmentView::detail)
        .containsOnly("no node runs db");
    assertThat(refusal(() -> submit("shop", loose(), ASKED)).code()).isEqualTo("data-left-behind");
    passes(submit("shop", loose(), LEAVE));
    assertThat(starts("db")).hasSize(2);
  }

  @Test
  void aMigrationThatMovesDoesNotRunAgain() {
    String file = shop("1, AT: '${MUSTER_NODE}'", "V: 1").replace("== b", "!= a");
    spread(file);
    drain(world.node("b").runtime.history().contains("start migrate.1=1") ? "b" : "c");
    spread(file.replace("{V: 1}", "{V: 2}"));
    assertThat(starts("migrate")).containsExactly("1");
    spread(file.replace("V: 1, AT", "V: 2, AT"));
    assertThat(starts("migrate")).containsExactly("1", "2");
  }

  @Test
  void aGlobalServiceFollowsTheNodesThroughTheGate() {
    label("zone", "eu", "a");
    spread(web("V: 1, EXIT_AFTER: 1, ONLY_ON: c", "deploy: {mode: global}"), "zone=eu");
    label("zone", "eu", "b");
    settle();
    assertThat(sites("web")).containsExactly("a", "b");

    label("zone", "eu", "c");
    settle();
    world.pass(seconds(2));
    assertThat(story("shop")).containsExactly("up done", "move done", "move rolled-back");
    assertThat(condition("module.shop.short").message()).contains("did not pass");

    label("zone", "us", "b", "c");
    world.pass(seconds(40));
    assertThat(sites("web")).containsExactly("a");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void nothingMovesBackUntilRebalance() {
    spread(loose());
    drain("c");
    undrain("c");
    world.pass(seconds(30));
    assertThat(sites("web")).doesNotContain("c");

    passes(operate("shop", new ModuleOperation.Rebalance(), ASKED));

    assertThat(sites("web")).containsExactly("a", "b", "c");
    assertThat(starts("db")).hasSize(1);
    assertThat(operate("shop", new ModuleOperation.Rebalance(), ASKED).outcome())
        .isEqualTo(ChangeOutcome.UNCHANGED);
  }

  @Test
  void whatFitsNowhereElseStaysAndSaysSo() {
    spread(web("V: 1", on("c")));
    DrainResult drained = drain("c");
    assertThat(drained.outcome()).isEqualTo(ChangeOutcome.FAILED);
    assertThat(condition("module.shop.c.not-moved").message())
        .contains("does not meet node.hostname == c: a, b");
    assertThat(sites("web")).containsExactly("c");
  }

  @Test
  void aMigrationThatMayBeRunningOnALostNodeIsNotStartedElsewhere() {
    String file =
        shop("1", "V: 1").replace("== b", "!= a").replace("EXIT_AFTER: 3", "EXIT_AFTER: 900");
    submitSpread(file);
    world.passUntil(() -> !sites("migrate").isEmpty());
    String node = sites("migrate").getFirst();
    cutOff(node);
    world.pass(UNTIL_LOST.plusSeconds(30));
    assertThat(starts("migrate")).hasSize(1);
    assertThat(starts("web")).isEmpty();
    assertThat(condition("module.shop." + node + ".not-moved").message())
        .contains("migrate has yet to complete there");
  }

  @Test
  void aPortStopsAnsweringOnANodeThatIsNoLongerChosen() {
    label("zone", "eu", nodes());
    spread(web("V: 1", "ports: ['8080:80']"), "zone=eu");
    drain("a");
    assertThat(routes("a", "web")).containsExactly("b");
    label("zone", "us", "a");
    settle();
    assertThat(routes("a", "web")).isEmpty();
  }
}
