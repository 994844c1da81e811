package dev.muster.world.secrets;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.ModuleId;
import dev.muster.model.ProblemCode;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.secrets.SecretChangeResult;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.WiringViews;
import dev.muster.world.World;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A release that is paused on its first node spreads only when somebody asks for that. */
class PausedModuleTest extends SecretScenario {
  @Override
  protected String[] nodes() {
    return new String[] {"a", "b"};
  }

  private static String release(String image, String variables) {
    return stateful(
            image, variables + ", KEY: '${KEY:-}', EXIT_AFTER: '${LIFE:-99999}'", "secrets: [key]")
        + external("");
  }

  private DeploymentView setSetting(String name, String value) {
    return world.run(new ModuleOperation.Set(null, new TreeMap<>(Map.of(name, value))));
  }

  private void pauseOnTheFirstNode() {
    assertThat(world.up(release("db:2", "V: 2, CHECK: never")).state())
        .isEqualTo(DeploymentStage.PAUSED);
  }

  private void assertStillPaused() {
    world.pass(seconds(60));
    assertThat(world.conditions()).contains("module.app.paused");
    assertThat(docker.running()).containsExactly("web.1=2");
    assertThat(world.node("b").runtime.running()).containsExactly("web.1=1");
  }

  @BeforeEach
  void installTheFirstRelease() {
    set("old");
    world.install(release("db:1", "V: 1"));
  }

  @Test
  void aNewSecretReachesEachReplicaAtTheRevisionThatItHas() {
    pauseOnTheFirstNode();

    set("new");

    assertStillPaused();
    for (String node : nodes()) {
      assertThat(world.node(node).runtime.values("key", false)).containsExactly("web.1=new");
    }
  }

  @Test
  void aSettingIsStoredAndWaits() {
    pauseOnTheFirstNode();

    DeploymentView stored = setSetting("KEY", "v");

    assertThat(stored.outcome()).isEqualTo(ChangeOutcome.PAUSED);
    assertThat(stored.problems().getFirst().message()).startsWith("the value is stored");
    assertStillPaused();
    assertThat(world.node("b").runtime.journal).isEmpty();
    assertThat(world.controller().wiring().settings(World.APP).settings())
        .extracting(WiringViews.SettingRow::value)
        .contains("v");
  }

  @Test
  void onlyTheSecretThatCausedAPauseLiftsIt() {
    assertThat(set("poison").outcome()).isEqualTo(ChangeOutcome.PAUSED);
    assertThat(setSetting("KEY", "v").outcome()).isEqualTo(ChangeOutcome.PAUSED);
    assertThat(world.node("b").runtime.values("key", false)).containsExactly("web.1=old");

    assertThat(set("new").outcome()).isEqualTo(ChangeOutcome.DONE);

    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void theSettingThatCausedAPauseLiftsIt() {
    world.install(
        release("db:1", "V: 1")
            .replace(
                "secrets: [key]",
                "secrets: [key]\n    deploy: {update_config: {failure_action: pause}}"));
    assertThat(setSetting("LIFE", "1").state()).isEqualTo(DeploymentStage.PAUSED);
    assertThat(refusal(() -> world.submit(new ModuleOperation.Rollback(null))).fixes())
        .contains("muster unset app LIFE");

    assertThat(world.run(new ModuleOperation.Unset(null, List.of("LIFE"), false)).state())
        .isEqualTo(DeploymentStage.DONE);

    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aSecretThatAReplicaWithNoKnownRevisionCannotGetIsSaidSo() throws IOException {
    String file =
        """
        services:
          web:
            image: web
            environment: {%s}
            secrets: [key]
            deploy: {replicas: 2, update_config: {failure_action: pause}}
        """
            + external("");
    Path home = world.root().resolve("a");
    install("shop", file.formatted("V: 1"), "a");
    replaceWithCopy(home, world.root().resolve("snapshot"));
    install("shop", file.formatted("V: 2"));
    world.verdict(submit("shop", file.formatted("V: 3, EXIT_AFTER: 2")));
    replaceWithCopy(world.root().resolve("snapshot"), home);
    world.node("a").startEngine();
    world.pass(seconds(20));

    SecretChangeResult result = set("new");

    assertThat(result.outcome()).isEqualTo(ChangeOutcome.PAUSED);
    assertThat(
            world
                .controller()
                .deployments()
                .history(new ModuleId(ORG, "shop"))
                .deployments()
                .getFirst()
                .problems())
        .anyMatch(problem ->
            problem.is(ProblemCode.SECRET_NOT_DELIVERED) && problem.message().contains("web.2"));
  }
}
