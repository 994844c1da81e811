package dev.muster.world.wiring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** A new login takes over with no moment in which a replica has none. */
class GrantRotationTest extends GrantScenario {
  @Test
  void aRotationKeepsTheOldLoginOpenUntilItsLastReplicaHasGone() {
    install("app", APP, "core", "edge");
    for (String suffix : List.of("_b", "_a")) {
      Collection<String> old = List.copyOf(logins.values());

      ChangeResult rotation = operate("app", new ModuleOperation.RotateGrant("sql"), ASKED);
      world.passUntil(() -> {
        assertThat(canLogIn("core", "core") && canLogIn("edge", "core")).isTrue();
        return world.deployment(rotation).outcome() != null;
      });

      assertThat(logins.keySet()).singleElement().asString().endsWith(suffix);
      assertThat(logins.values()).doesNotContainAnyElementsOf(old);
    }
  }

  @Test
  void aRotationWhoseGrantFailsLeavesTheOldLoginAndIsNotRepeated() {
    install("app", APP, "edge");
    failing = "grant";

    assertThat(world.verdict(operate("app", new ModuleOperation.RotateGrant("sql"), ASKED)).state())
        .isEqualTo(DeploymentStage.FAILED);
    world.pass(Duration.ofMinutes(3));

    assertThat(latest("app").number()).isEqualTo(2);
    assertThat(canLogIn("edge", "core")).isTrue();
    assertThat(world.conditions()).containsExactly("module.app.stale");
    failing = "";
    passes(operate("app", new ModuleOperation.Resume(), ASKED));
    assertThat(logins.keySet()).singleElement().asString().endsWith("_b");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aNodeThatIsAwayKeepsItsLoginThroughLaterDeployments() {
    install("app", APP, "core", "edge");
    world.node("edge").linked = false;
    world.pass(seconds(20));

    assertThat(world.verdict(operate("app", new ModuleOperation.RotateGrant("sql"), ASKED)).state())
        .isEqualTo(DeploymentStage.DEFERRED);
    world.verdict(
        operate("app", new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 2))), ASKED));
    world.pass(seconds(5));
    assertThat(canLogIn("edge", "core")).isTrue();

    world.node("edge").linked = true;
    settle();
    assertThat(logins).hasSize(1);
    assertThat(canLogIn("edge", "core")).isTrue();
  }

  @Test
  void aProviderWithOnlyAGrantCommandCannotRotateAndSaysThatItPurgesNothing() {
    install("db", DB.replaceAll(" *(revoke|purge):.*\n", ""));
    install("app", APP, "edge");

    assertThat(refusal(() -> operate("app", new ModuleOperation.RotateGrant("sql"), ASKED)).code())
        .isEqualTo("grant-not-revocable");
    assertThat(world.verdict(operate("app", new ModuleOperation.Down(true), ASKED)).warnings())
        .extracting(Problem::code)
        .containsExactly("grant-not-purged");
  }

  @Test
  void aScheduledJobsRunKeepsItsLoginToItsEnd() {
    install(
        "cron",
        "x-muster: {requires: {sql: }}\n"
            + web(
                "V: '${SQL_URL}', EXIT_AFTER: 30, EXIT_CODE: 0",
                "x-muster: {schedule: {every: 60s}}"),
        "core");
    world.passUntil(() ->
        world.controller().jobs().list(NameValidator.DEFAULT_ORG).jobs().getFirst().running() > 0);
    List<String> old = logins.keySet().stream().filter(login -> login.contains(" cron_")).toList();

    ChangeResult rotation = operate("cron", new ModuleOperation.RotateGrant("sql"), ASKED);
    world.pass(seconds(20));
    assertThat(logins.keySet()).containsAll(old);

    passes(rotation);
    assertThat(logins.keySet()).doesNotContainAnyElementsOf(old);
  }
}
