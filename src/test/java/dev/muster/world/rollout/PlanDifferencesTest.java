package dev.muster.world.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.load.LoadedModule;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.UpRequest;
import dev.muster.support.Json;
import dev.muster.world.Scenario;
import dev.muster.world.World;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a plan says before a change, and which changes it takes for another environment's. */
class PlanDifferencesTest extends Scenario {
  @Test
  void aChangeToHowAServiceIsBuiltOrScheduledIsNamed() {
    String module =
        """
        x-muster: {provides: {api: {service: web, port: 80, facts: {path: /%1$s}}}}
        services:
          web: {build: {context: ., args: {MODE: '%1$s'}}, x-muster: {backup: {dump: [dump, '%1$s'], restore: [load]}}}
          job: {image: app, x-muster: {schedule: '%1$s * * * *'}}
        """;
    world.folder.file("Dockerfile", "FROM app").file(".dockerignore", "compose.yaml");
    world.install(module.formatted(1));

    assertThat(subjects(plan(module.formatted(2))))
        .containsExactlyInAnyOrder("version", "provides api", "build", "backup", "schedule");
  }

  @Test
  void aChangedBindIsNamed() {
    String module = web("", "volumes: ['./app.conf:/app.conf:ro']");
    world.folder.file("app.conf", "one");
    world.install(module);
    world.folder.file("app.conf", "two");

    assertThat(subjects(plan(module))).filteredOn(each -> each.endsWith(" app.conf")).hasSize(1);
  }

  @Test
  void aPassphraseInACommandIsNotShown() {
    world.folder.shell("PHRASE", "correct horse");
    world.install(web("", "command: serve ${PHRASE} one"));

    assertThat(Json.text(plan(web("", "command: serve ${PHRASE} two"))))
        .contains("serve *** *** two")
        .doesNotContain("horse");
  }

  @Test
  void aRunningModuleBecomesAnEnvironmentOnlyWithConsent() {
    world.install(web("V: live"));
    world.folder.compose(web("V: test"));

    assertThat(refusal(() -> upAs("staging", DryRunAndOverrides.PLAIN)).code())
        .isEqualTo("other-environment");
    world.folder.compose(web("V: live"));
    upAs("production", allowing("other-environment"));
    upAs("production", DryRunAndOverrides.PLAIN);
    assertThat(refusal(() -> upAs("staging", DryRunAndOverrides.PLAIN)).message())
        .contains("is the environment production");
  }

  private void upAs(String environment, DryRunAndOverrides consent) {
    LoadedModule module = world.folder.load();
    UpRequest request = World.request(module, "a", List.of("a"), consent);
    world
        .controller()
        .changes()
        .up(World.APP.org(), request.withTemplate(module.template().forEnvironment(environment)));
  }

  private ChangeResult plan(String compose) {
    return world.submit(
        world.folder.compose(compose), List.of("a"), DryRunAndOverrides.plain(true));
  }

  private static List<String> subjects(ChangeResult plan) {
    return plan.differences().stream().map(each -> each.subject()).toList();
  }
}
