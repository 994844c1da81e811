package dev.muster.world.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Problem;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** One order, one verdict and one rollback, over several nodes. */
class SpreadRolloutTest extends SpreadScenario {
  @Test
  void aServiceWaitsForItsDependenciesOnOtherNodesAndAMigrationRunsOnce() {
    for (String version : List.of("1", "2")) {
      DeploymentView verdict =
          watch(
              submitSpread(shop(version, "V: " + version)),
              () -> {
                assertThat(!sites("migrate").isEmpty() && sites("db").isEmpty()).isFalse();
                if (versions("web").contains(version)) {
                  assertThat(starts("migrate")).contains(version);
                  assertThat(sites("migrate")).isEmpty();
                }
              });
      assertThat(verdict.state()).isEqualTo(DeploymentStage.DONE);
      assertThat(versions("web")).containsExactly(version, version, version);
    }
    assertThat(starts("migrate")).containsExactly("1", "2");
    assertThat(routes("c", "db")).containsExactly("a");
  }

  @Test
  void parallelismAndDelayCountOverTheFleet() {
    String keys =
        "deploy: {replicas: 3, update_config: {parallelism: %d, delay: 7s, order: stop-first}}";
    spread(web("V: 0", keys.formatted(1)));
    for (int parallelism : List.of(1, 2)) {
      SortedMap<Integer, Long> reached = new TreeMap<>();
      watch(
          submitSpread(web("V: " + parallelism, keys.formatted(parallelism))),
          () ->
              reached.putIfAbsent(
                  Collections.frequency(versions("web"), "" + parallelism), world.now().millis()));
      assertThat(reached.get(3) - reached.get(parallelism))
          .as("monitor and delay for each batch")
          .isBetween(16_500L * (3 - parallelism), 18_500L * (3 - parallelism));
    }
  }

  @Test
  void aFailureOnOneNodeTakesAllBack() {
    spread(shop("1", "V: 1"));
    DeploymentView verdict =
        world.verdict(submitSpread(shop("1", "V: 2, EXIT_AFTER: 1, ONLY_ON: c")));
    assertThat(verdict.state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(verdict.problems().getFirst().message()).startsWith("on c, web.1");
    assertThat(versions("web")).containsExactly("1", "1", "1");
    assertThat(starts("migrate")).hasSize(1);
    assertThat(starts("db")).hasSize(1);
  }

  @Test
  void aMigrationOnAnotherNodeStopsTheRollbackAndAFixGoesOnFromThere() {
    spread(shop("1", "V: 1"));
    DeploymentView verdict =
        world.verdict(submitSpread(shop("2", "V: 2, EXIT_AFTER: 1").replace("== b", "== c")));
    assertThat(verdict.state()).isEqualTo(DeploymentStage.PAUSED);
    assertThat(verdict.problems().getLast().message())
        .contains("the one-shot service migrate has run");

    spread(shop("3", "V: 3"));
    assertThat(versions("web")).containsExactly("3", "3", "3");
  }

  @Test
  void aFailedMigrationStartsNoNewReplicaAndIsNotRepeated() {
    spread(shop("1", "V: 1"));
    assertThat(
            world
                .verdict(submitSpread(shop("2", "V: 2").replace("EXIT_CODE: 0", "EXIT_CODE: 1")))
                .state())
        .isEqualTo(DeploymentStage.PAUSED);
    assertThat(starts("web")).containsOnly("1");
    assertThat(starts("migrate")).containsExactly("1", "2");
  }

  @Test
  void maxFailureRatioCountsOverTheFleet() {
    String keys = "deploy: {replicas: 3, update_config: {max_failure_ratio: 0.34}}";
    spread(web("V: 1", keys));
    DeploymentView one = world.verdict(submitSpread(web("V: 2, EXIT_AFTER: 1, ONLY_ON: b", keys)));
    assertThat(one.state()).isEqualTo(DeploymentStage.DONE);
    assertThat(one.warnings()).extracting(Problem::code).containsExactly("failure-tolerated");
    spread(web("V: 3", keys));

    assertThat(world.verdict(submitSpread(web("V: 4, EXIT_AFTER: 1", keys))).state())
        .isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(world.node("c").runtime.history()).doesNotContain("start web.1=4");
  }

  @Test
  void aDependencyThatIsUnwellOrAwayIsNotTakenAsMet() {
    String db = service("db", "V: db", on("a"));
    spread(web("V: 1", AFTER_DB, on("b")) + db);
    world.node("a").runtime.sicken("db.1", true);
    world.pass(seconds(2));
    assertThat(
            world
                .verdict(submitSpread(web("V: 2", AFTER_DB, on("b")) + db))
                .problems()
                .getFirst()
                .message())
        .startsWith("on a, db.1");
    world.node("a").runtime.sicken("db.1", false);
    spread(web("V: 1", AFTER_DB, on("b")) + db);

    cutOff("a");
    world.pass(seconds(20));
    ChangeResult accepted = submitSpread(web("V: 3", AFTER_DB, on("b")) + db);
    world.pass(seconds(20));
    assertThat(latest("shop").state()).isEqualTo(DeploymentStage.DEFERRED);
    assertThat(starts("web")).containsExactly("1");
    bringBack("a");
    passes(accepted);
    assertThat(versions("web")).containsExactly("3");
  }

  @Test
  void probationAndRollbackReturnToTheServicesAndCountsOfTheVersionBefore() {
    spread(web("V: 1", "deploy: {replicas: 3}") + service("old", "V: 1"));
    spread(web("V: 2, EXIT_AFTER: 30") + service("new", "V: 1"));
    world.passUntil(() -> latest("shop").state() == DeploymentStage.ROLLED_BACK);
    assertThat(versions("web")).containsExactly("1", "1", "1");
    assertThat(sites("old")).hasSize(1);
    assertThat(sites("new")).isEmpty();

    spread(web("V: 3"));
    passes(operate("shop", new ModuleOperation.Rollback(null), ASKED));
    assertThat(sites("web")).containsExactly("a", "b", "c");
    assertThat(sites("old")).hasSize(1);
  }

  @Test
  void dependentsStopFirstAndStartLast() {
    spread(web("V: 1", AFTER_DB, on("b")) + service("db", "V: db", on("a")));
    List<String> stops = new ArrayList<>();
    for (ModuleOperation operation :
        List.of(
            new ModuleOperation.Stop(List.of()),
            new ModuleOperation.Start(List.of(), false),
            new ModuleOperation.Down(false))) {
      world.node("a").onSend =
          () ->
              stops.add(
                  sites("db").isEmpty() && !sites("web").isEmpty() ? "web without db" : "fine");
      passes(operate("shop", operation, ASKED));
    }
    assertThat(stops).containsOnly("fine");
    assertThat(runsOn("shop")).isEmpty();
  }

  @Test
  void aRestartOfAStoppedModuleLeavesNoMigrationStopped() {
    spread(shop("1", "V: 1"));
    passes(operate("shop", new ModuleOperation.Stop(List.of()), ASKED));
    passes(operate("shop", new ModuleOperation.Restart(List.of()), ASKED));
    spread(shop("2", "V: 2"));
    assertThat(starts("migrate")).containsExactly("1", "2");
  }

  @Test
  void aResumeTakesABadReleaseNoFurtherThanItWas() {
    String keys = "deploy: {replicas: 3, update_config: {failure_action: pause}}";
    spread(web("V: 1", keys));
    assertThat(world.verdict(submitSpread(web("V: 2, EXIT_AFTER: 1", keys))).state())
        .isEqualTo(DeploymentStage.PAUSED);
    assertThat(world.verdict(operate("shop", new ModuleOperation.Resume(), ASKED)).state())
        .isEqualTo(DeploymentStage.PAUSED);
    assertThat(world.node("b").runtime.history()).containsExactly("start web.1=1");
  }

  @Test
  void spreadingAModuleDoesNotRunItsMigrationAgain() {
    String file = shop("1", "V: 1").replaceAll("deploy: .placement.*", "");
    install("shop", file, "c");
    spread(file);
    assertThat(sites("web")).containsExactly("a", "b", "c");
    assertThat(starts("migrate")).hasSize(1);
  }
}
