package dev.muster.world.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.WiringChoice;
import dev.muster.model.view.WiringViews;
import dev.muster.model.wiring.Binding;
import dev.muster.support.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What providers make for their consumers, and when they take it back. */
class GrantTest extends GrantScenario {
  @Test
  void aGrantIsMadeBeforeItsConsumerStartsAndRevokedAfterItHasStopped() {
    install("app", APP, "core");
    assertThat(values("core"))
        .singleElement()
        .asString()
        .matches("app_[a-z0-9]{12}_a:[0-9a-f]{32}@172\\.17\\.0\\.1:\\d+");
    assertThat(canLogIn("core", "core")).isTrue();
    assertThat(submit("app", APP, ASKED).outcome()).isEqualTo(ChangeOutcome.UNCHANGED);
    List<String> before = values("core");

    world.verdict(operate("app", new ModuleOperation.Down(false), ASKED));
    assertThat(world.node("core").runtime.journal)
        .containsExactly("exec db.1 grant", "start web.1", "stop web.1", "exec db.1 revoke");
    assertThat(databases).hasSize(1);
    assertThat(states()).containsExactly(WiringViews.GrantState.REVOKED);

    install("app", APP, "core");
    assertThat(values("core")).isEqualTo(before);
    assertThat(canLogIn("core", "core")).isTrue();

    world.verdict(operate("app", new ModuleOperation.Down(true), ASKED));
    assertThat(databases).isEmpty();
    assertThat(states()).isEmpty();
  }

  @Test
  void aPurgeAfterADownStillDropsTheData() {
    install("app", APP, "edge");
    passes(operate("app", new ModuleOperation.Down(false), ASKED));

    world.verdict(operate("app", new ModuleOperation.Down(true), ASKED));

    assertThat(databases).isEmpty();
  }

  @Test
  void aGrantLastsUntilTheLastAssignmentGoes() {
    install("app", APP, "core", "edge");
    assertThat(logins).hasSize(1);

    passes(operate("app", new ModuleOperation.Unassign("core"), ASKED));
    assertThat(canLogIn("edge", "core")).isTrue();
    passes(operate("app", new ModuleOperation.Unassign("edge"), ASKED));
    assertThat(logins).isEmpty();
  }

  @Test
  void aFailingGrantStartsNothingAndShowsNoPassword() {
    failing = "grant";

    DeploymentView failed = world.verdict(submit("app", APP, ASKED, "edge"));

    assertThat(failed.state()).isEqualTo(DeploymentStage.FAILED);
    assertThat(failed.problems().getFirst().message())
        .isEqualTo("the grant command of core/db, for sql of app, exited with code 3 in db.1");
    assertThat(failed.problems().getFirst().logs()).containsExactly("no room for ***");
    assertThat(values("edge")).isEmpty();
    settle();
    assertThat(world.conditions()).isEmpty();

    failing = "";
    install("app", APP, "edge");
    assertThat(canLogIn("edge", "core")).isTrue();
  }

  @Test
  void aFailingRevokeIsToldAndTriedAgain() {
    install("app", APP, "edge");
    failing = "revoke";

    DeploymentView down = world.verdict(operate("app", new ModuleOperation.Down(false), ASKED));

    assertThat(down.warnings()).extracting(Problem::code).containsExactly("grant-owed");
    assertThat(world.conditions()).containsExactly("grant.app.sql.core.failed");
    failing = "";
    world.passUntil(() -> world.conditions().isEmpty());
    assertThat(logins).isEmpty();
  }

  @Test
  void aPurgeThatReachesItsProviderLateLeavesALaterInstallWhole() {
    install("app", APP, "edge");
    String first = databases.first();
    passes(operate("db", new ModuleOperation.Stop(List.of()), ASKED));
    assertThat(world.verdict(operate("app", new ModuleOperation.Down(true), ASKED)).warnings())
        .extracting(Problem::code)
        .containsExactly("grant-owed");
    assertThat(refusal(() -> submit("app", APP, ASKED, "edge")).message())
        .isEqualTo("core/db provides sql, but no replica of db runs");

    operate("db", new ModuleOperation.Start(List.of(), false), ASKED);
    install("app", APP, "edge");

    assertThat(databases).hasSize(1).doesNotContain(first);
    assertThat(canLogIn("edge", "core")).isTrue();
  }

  @Test
  void aConsumerNeverLeavesItsDataUnasked() {
    install("app", APP, "edge");

    Problem forced = refusal(() -> submit("other", DB, FORCE, "edge"));
    assertThat(forced.message())
        .endsWith("comes from core/db and would move to edge/other, away from its data");
    assertThat(forced.fixes()).contains("muster it --leave-data");
    passes(submit("other", DB, KEEP, "edge"));
    WiringChoice pin = new WiringChoice.Pin("edge", "sql", "edge", "other", "app");
    assertThat(refusal(() -> choose(pin, FORCE)).code()).isEqualTo("data-left-behind");
    assertThat(refusal(() -> choose(new WiringChoice.Unpin("edge", "sql", "app"), ASKED)).code())
        .isEqualTo("data-left-behind");

    passes(choose(pin, LEAVE));

    assertThat(canLogIn("edge", "edge")).isTrue();
    assertThat(logins).hasSize(1);
    assertThat(databases).hasSize(2);
  }

  @Test
  void aConsumerThatWasDownComesBackToItsDataOrIsRefused() {
    install("app", APP, "edge");
    passes(operate("app", new ModuleOperation.Down(false), ASKED));
    install("other", DB, "edge");

    Problem problem = refusal(() -> submit("app", APP, ASKED, "edge"));

    assertThat(problem.fixes())
        .containsExactly("muster pin edge sql core db", "muster it --leave-data");
    type(problem.fixes().getFirst());
    install("app", APP, "edge");
    assertThat(databases).hasSize(1);
  }

  @Test
  void aModulesNodesShareOneProviderUnlessPinned() {
    passes(operate("db", new ModuleOperation.Assign("edge"), ASKED));

    Problem problem = refusal(() -> submit("app", APP, ASKED, "core", "edge"));

    assertThat(problem.code()).isEqualTo("split-provider");
    type("muster pin edge sql core db");
    install("app", APP, "core", "edge");
    assertThat(databases).hasSize(1);
  }

  @Test
  void aProviderThatRestartsIsGivenItsGrantsAgain() {
    install("app", APP, "edge");
    logins.clear();

    passes(operate("db", new ModuleOperation.Restart(List.of()), ASKED));

    assertThat(canLogIn("edge", "core")).isTrue();
    assertThat(latest("app").number()).isEqualTo(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aGrantOutlastsAKillOfTheControllerOrTheEngine(boolean controller) {
    ChangeResult accepted = submit("app", APP, ASKED, "edge");
    world.controller().loop().step(world.now());
    world.node("core").step();

    if (controller) {
      world.startController();
    } else {
      world.node("core").startEngine();
    }

    passes(accepted);
    assertThat(values("edge")).hasSize(1);
    assertThat(canLogIn("edge", "core")).isTrue();
  }

  @Test
  void explainHidesThePassword() {
    install("app", APP, "edge");

    WiringViews.Explained explained =
        world.controller().wiring().explain(id("app"), "edge", true).requirements().getFirst();

    assertThat(explained.rule()).isEqualTo(Binding.Rule.SOLE);
    assertThat(explained.facts().get("SQL_URL")).contains("_a:********@172.17.0.1:");
    assertThat(
            Json.text(
                List.of(
                    explained,
                    world.status(),
                    world.controller().events().last(NameValidator.DEFAULT_ORG, true),
                    world.controller().wiring().grants(NameValidator.DEFAULT_ORG))))
        .doesNotContain(logins.firstEntry().getValue());
  }

  @Test
  void stoppingOneServiceOfAPausedModuleRevokesNothing() {
    install("app", APP + service("side", ""), "edge");
    assertThat(
            world
                .verdict(
                    submit(
                        "app",
                        web("EXIT_AFTER: 1", "deploy: {update_config: {failure_action: pause}}")
                            + service("side", ""),
                        ASKED))
                .state())
        .isEqualTo(DeploymentStage.PAUSED);

    world.verdict(operate("app", new ModuleOperation.Stop(List.of("side")), ASKED));
    world.pass(seconds(2));

    assertThat(logins).hasSize(1);
  }

  @Test
  void aPurgeDropsTheDataOfARequirementThatHasSinceBeenDropped() {
    install("app", APP, "edge");
    install("app", web("V: 2"));

    passes(operate("app", new ModuleOperation.Down(true), ASKED));

    assertThat(databases).isEmpty();
  }

  @Test
  void aProbationNeverRollsBackOntoALoginThatIsClosed() {
    install("app", APP, "edge");
    install("app", web("EXIT_AFTER: 14"));
    failing = "grant";

    world.passUntil(() -> latest("app").state() == DeploymentStage.PAUSED);

    assertThat(values("edge")).isEmpty();
    failing = "";
    passes(operate("app", new ModuleOperation.Rollback(null), ASKED));
    assertThat(values("edge")).singleElement().asString().contains("@172.17.0.1:");
    assertThat(canLogIn("edge", "core")).isTrue();
  }

  @Test
  void aStoppedProviderThatMovesDoesNotWaitForAConsumerThatWaitsForIt() {
    install("app", APP, "edge");
    passes(operate("db", new ModuleOperation.Stop(List.of()), ASKED));

    assertThat(
            world
                .verdict(
                    submit(
                        "db", DB, new DryRunAndOverrides(false, true, true, false, null), "edge"))
                .state())
        .isEqualTo(DeploymentStage.DONE);

    assertThat(world.conditions()).contains("module.app.stale");
    passes(operate("db", new ModuleOperation.Start(List.of(), false), ASKED));
    assertThat(canLogIn("edge", "edge")).isTrue();
  }

  @Test
  void aConsumerWhoseProviderWasPurgedIsNotMovedToAnEmptyOneUnasked() {
    install("app", APP, "edge");
    passes(operate("db", new ModuleOperation.Down(true), FORCE));

    install("other", DB, "edge");

    assertThat(assignment("app", "edge").detail()).contains("would move from core/db");
  }

  @Test
  void explainHidesAPasswordThatAProviderPassesOn() {
    install(
        "pool",
        "x-muster: {requires: {sql: }, provides: {pooled: {facts: {url: '${SQL_URL}'}}}}",
        "core");
    install("app", consumer("pooled: ", "${POOLED_URL}"), "edge");

    assertThat(
            world
                .controller()
                .wiring()
                .explain(id("app"), "edge", true)
                .requirements()
                .getFirst()
                .facts()
                .get("POOLED_URL"))
        .isEqualTo("********");
  }

  @Test
  void aProviderThatComesBackEmptyAfterACancelledPurgeMakesItsLoginsAgain() {
    install("app", APP, "core");
    world.node("core").linked = false;
    operate("db", new ModuleOperation.Down(true), FORCE);
    world.verdict(operate("db", new ModuleOperation.Cancel(), FORCE));
    world.node("core").linked = true;
    world.pass(seconds(10));
    logins.clear();

    install("db", DB, "core");

    assertThat(canLogIn("core", "core")).isTrue();
  }

  @Test
  void aProviderThatWasStoppedAndStartedGrantsAgain() {
    install("app", APP, "edge");
    passes(operate("db", new ModuleOperation.Stop(List.of()), ASKED));
    logins.clear();

    passes(operate("db", new ModuleOperation.Start(List.of(), false), ASKED));

    assertThat(canLogIn("edge", "core")).isTrue();
  }

  @Test
  void aConsumerDoesNotWaitForAProviderThatNeverTurnedHealthy() {
    String withData =
        DB.replace("{image: db}", "{image: db, volumes: [data:/data]}\nvolumes: {data: }");
    install("db", withData, "core");

    world.verdict(
        submit(
            "db",
            withData.replace("image: db", "image: next, environment: {CHECK: starting}"),
            ASKED,
            "core"));

    assertThat(refusal(() -> submit("app", APP, ASKED, "edge")).message())
        .isEqualTo("core/db provides sql, but no replica of db is healthy");
  }
}
