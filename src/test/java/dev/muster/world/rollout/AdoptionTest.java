package dev.muster.world.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.load.LoadedModule;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.Words;
import dev.muster.model.adoption.Adoption;
import dev.muster.model.adoption.ComposeProject;
import dev.muster.model.adoption.VolumeIdentity;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.UpRequest;
import dev.muster.world.orgs.OrgScenario;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * When a Compose project is taken over, when it is handed back, and when a module may not start
 * beside it.
 */
class AdoptionTest extends OrgScenario {
  private static final VolumeIdentity BIRTH = new VolumeIdentity("labels", null, null);
  private static final String APP = stateful("app", "V: 1");
  private static final String BROKEN = stateful("app", "V: 1, EXIT_AFTER: 3");

  @BeforeEach
  void runTheProject() {
    docker.projects =
        List.of(
            project(
                "legacy", world.root().resolve("app").toString(), container("web", "legacy_data")));
  }

  @Test
  void thePlanSaysWhatIsTakenAndWhatRestartsAndAPassMakesItFinal() {
    ChangeResult accepted = adopt(APP);

    assertThat(accepted.plan())
        .map(step ->
            Words.of(step.action())
                + " "
                + step.service()
                + ": "
                + String.join(", ", step.reasons()))
        .containsExactly(
            "adopt data: the volume legacy_data, in place", "restart web: replaces legacy-web-1");
    world.pass(seconds(5));
    assertThat(docker.adoption.pending()).isTrue();
    passes(accepted);
    assertThat(docker.adoption.pending()).isFalse();
    assertThat(docker.journal).containsExactly("start web.1");
    assertThat(adopt(APP).outcome()).isEqualTo(ChangeOutcome.UNCHANGED);
  }

  @Test
  void restartPoliciesAreNotTakenAwayWhereMusterDoesNotStartAtBoot() {
    world.node("core").host.notAtBoot =
        Problem.of(ProblemCode.NOT_INSTALLED, "no").withFixes("muster install");

    Problem refusal = refusal(() -> adopt(APP));
    assertThat(refusal.message()).contains("nothing would restart the module");
    assertThat(refusal.fixes()).containsExactly("muster install");
    assertThat(docker.journal).isEmpty();

    world.node("core").host.notAtBoot = null;
    passes(adopt(APP));
  }

  @Test
  void theVolumeStaysTheModulesThroughUpdatesRollbacksAndDownUntilAPurge() {
    passes(adopt(APP));

    install("app", stateful("app", "V: 2"));
    passes(operate("app", new ModuleOperation.Rollback(null), ASKED));
    passes(operate("app", new ModuleOperation.Down(false), ASKED));
    install("app", APP, "core", "edge");
    assertThat(docker.mounted()).containsExactly("legacy_data");
    assertThat(world.node("edge").runtime.mounted())
        .singleElement()
        .asString()
        .startsWith("app-data-");
    assertThat(
            refusal(() -> submit("app", APP.replace("{data: }", "{data: {driver: nfs}}"), ASKED))
                .code())
        .isEqualTo("volume-changed");

    passes(operate("app", new ModuleOperation.Down(true), ASKED));
    docker.projects = List.of();
    install("app", APP, "core");
    assertThat(docker.mounted()).singleElement().asString().startsWith("app-data-");
  }

  @Test
  void aVolumeThatTheFileCallsExternalIsNoLongerAdopted() {
    passes(adopt(APP));

    install("app", APP.replace("{data: }", "{data: {external: true, name: legacy_data}}"));

    assertThat(docker.adoption.volumes()).isEmpty();
  }

  @Test
  void aFailedGateHandsItBackAndLeavesNoTwinToStart() {
    DeploymentView failed = world.verdict(adopt(BROKEN));

    assertThat(failed.state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(failed.problems())
        .extracting(Problem::code)
        .containsExactly("replica-crashed", "handed-back");
    assertThat(docker.journal).endsWith("hand back legacy");
    assertThat(docker.running()).isEmpty();
    assertThat(world.conditions()).isEmpty();
    assertThat(refusal(() -> submit("app", APP, ASKED, "core")).code())
        .isEqualTo("compose-project-found");
    assertThat(refusal(() -> operate("app", new ModuleOperation.Assign("core"), ASKED)).code())
        .isEqualTo("compose-project-found");
    passes(adopt(APP));
    assertThat(docker.mounted()).containsExactly("legacy_data");
  }

  @Test
  void cancellingOrPurgingBeforeTheVerdictHandsItBackToo() {
    for (ModuleOperation ending :
        List.of(new ModuleOperation.Cancel(), new ModuleOperation.Down(true))) {
      docker.journal.clear();
      adopt(APP);
      world.pass(seconds(3));

      world.verdict(operate("app", ending, ASKED));

      assertThat(docker.journal).endsWith("hand back legacy").doesNotContain("purge data");
    }
  }

  @Test
  void anUpThatWaitsBehindAFailingAdoptionAdoptsToo() {
    adopt(BROKEN);
    world.pass(seconds(1));

    passes(submit("app", APP, ASKED));

    assertThat(docker.mounted()).containsExactly("legacy_data");
  }

  @Test
  void aProjectIsSeenByItsFolderOrItsNameEvenWithOnlyItsVolumesLeft() {
    assertThat(refusal(() -> submit("app", APP, ASKED, "core")).fixes())
        .containsExactly("muster it --adopt legacy", "muster it --allow compose-project-found");
    docker.projects = List.of(project("app", null));
    assertThat(refusal(() -> submit("app", APP, ASKED, "core")).message())
        .contains("0 containers and 1 volume");

    install("other", APP, "core");
    passes(up(ACME, folder("app", APP), "core"));
    passes(submit("app", APP, FORCE, "core"));
    install("app", stateful("app", "V: 2"));
  }

  @Test
  void dataThatTheModuleWouldNotSeeIsRefusedAndAStrangeServiceIsLeftAlone() {
    assertThat(
            refusal(() -> adopt(APP.replace("data:/", "files:/").replace("{data:", "{files:")))
                .message())
        .contains("legacy_data, which the module would not mount");
    docker.projects =
        List.of(
            project(
                "legacy",
                "/first",
                container("web", "/first/data"),
                container("backup", "legacy_data")));
    assertThat(refusal(() -> adopt(web("V: 1", "volumes: [./data:/data]"))).message())
        .startsWith("web writes to /first/data, and would now write to ");

    ChangeResult accepted = adopt(web("V: 1"));

    assertThat(accepted.warnings()).extracting(Problem::code).contains("not-adopted");
    passes(accepted);
    assertThat(docker.adoption.containers())
        .extracting(Adoption.Container::service)
        .containsExactly("web");
  }

  @Test
  void whatCannotBeAdoptedSafelyIsRefused() {
    assertThat(refusal(() -> adopt(NameValidator.DEFAULT_ORG, APP, "legaci", "core")).hint())
        .isEqualTo("Did you mean legacy?");
    assertThat(
            refusal(() -> adopt(NameValidator.DEFAULT_ORG, APP, "legacy", "core", "edge")).code())
        .isEqualTo("adopt-on-one-node");
    assertThat(refusal(() -> adopt(ACME, APP, "legacy", "core")).code())
        .isEqualTo("host-not-allowed");
    assertThat(refusal(() -> adopt("services:\n" + service("other", ""))).code())
        .isEqualTo("nothing-to-adopt");
    passes(submit("app", APP, FORCE, "core"));
    assertThat(refusal(() -> adopt(APP)).message()).startsWith("app runs already");
    passes(operate("app", new ModuleOperation.Down(false), ASKED));
    assertThat(refusal(() -> adopt(APP)).message()).startsWith("app has a volume data of its own");
  }

  private ChangeResult adopt(String compose) {
    return adopt(NameValidator.DEFAULT_ORG, compose, "legacy", "core");
  }

  private ChangeResult adopt(String org, String compose, String project, String... on) {
    LoadedModule module = folder("app", compose).load();
    return world
        .controller()
        .changes()
        .up(
            org,
            new UpRequest(
                module.template(),
                module.secrets(),
                module.logins(),
                "core",
                List.of(on),
                null,
                false,
                false,
                false,
                false,
                false,
                project,
                null,
                false,
                ASKED));
  }

  private static ComposeProject project(
      String name, String directory, ComposeProject.Container... containers) {
    return new ComposeProject(
        name,
        directory,
        List.of(containers),
        List.of(new ComposeProject.Volume(name + "_data", "data", BIRTH)),
        List.of());
  }

  private static ComposeProject.Container container(String service, String source) {
    return new ComposeProject.Container(
        service + "-id",
        "legacy-" + service + "-1",
        service,
        true,
        true,
        "app",
        List.of(new ComposeProject.Mounted(source, "/data", true)));
  }
}
