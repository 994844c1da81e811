package dev.muster.world.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.runtime.ExitStatus;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.ModuleOperation;
import dev.muster.world.Scenario;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecoveryTest extends Scenario {
  private static final String AFTER_MIGRATION =
      "depends_on: {migrate: {condition: service_completed_successfully}}";
  private static final String SECRET = "secrets: {key: {environment: KEY}}\n";

  @Test
  void aStatefulServiceThatRanANewImageIsPausedAndBothWaysOnAreNamed() {
    world.install(stateful("db:1", "V: 1"));

    DeploymentView paused = world.up(stateful("db:2", "V: 2, EXIT_AFTER: 3"));

    assertThat(paused.state()).isEqualTo(DeploymentStage.PAUSED);
    assertThat(paused.problems().getLast().fixes())
        .containsExactly("muster resume app", "muster rollback app");
    assertThat(world.assignment().state()).isEqualTo(AssignmentView.State.PAUSED);
    assertThat(world.conditions()).contains("module.app.paused");

    assertThat(world.run(new ModuleOperation.Rollback(null)).state())
        .isEqualTo(DeploymentStage.DONE);
    assertThat(docker.running()).containsExactly("web.1=1");
    assertThat(world.conditions()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "db:1 | EXIT_AFTER: 3 |                                                     | ROLLED_BACK",
        "db:2 | START: fails  |                                                     | ROLLED_BACK",
        "db:2 | EXIT_AFTER: 3 | deploy: {update_config: {failure_action: rollback}} | ROLLED_BACK",
        "db:1 | EXIT_AFTER: 3 | deploy: {update_config: {failure_action: pause}}    | PAUSED",
        "db:1 | EXIT_AFTER: 3 | command: [migrate]                                  | PAUSED"
      })
  void aStatefulServiceRollsBackUnlessNewCodeRan(
      String image, String behaviour, String key, DeploymentStage end) {
    world.install(stateful("db:1", "V: 1"));

    assertThat(world.up(stateful(image, behaviour, key == null ? "" : key)).state()).isEqualTo(end);
  }

  @Test
  void aFailureAfterAOneShotServiceRanIsPaused() {
    world.install(
        web("V: 1", AFTER_MIGRATION) + service("migrate", "V: 1, EXIT_AFTER: 1, EXIT_CODE: 0"));

    DeploymentView paused =
        world.up(
            web("EXIT_AFTER: 1", AFTER_MIGRATION)
                + service("migrate", "V: 2, EXIT_AFTER: 1, EXIT_CODE: 0"));

    assertThat(paused.state()).isEqualTo(DeploymentStage.PAUSED);
    assertThat(paused.problems().getLast().message())
        .contains(
            "one-shot service migrate",
            "`deploy.update_config.failure_action: rollback` on migrate");

    docker.journal.clear();
    assertThat(world.run(new ModuleOperation.Rollback(null)).state())
        .isEqualTo(DeploymentStage.DONE);
    assertThat(docker.journal).doesNotContain("start migrate.1");
  }

  @Test
  void aFailedMigrationLeavesTheOldVersionServingAndIsNotRunOnAndOn() {
    world.install(web("V: 1", AFTER_MIGRATION) + service("migrate", "EXIT_AFTER: 1, EXIT_CODE: 0"));

    assertThat(world.up(web("V: 2", AFTER_MIGRATION) + service("migrate", "EXIT_AFTER: 1")).state())
        .isEqualTo(DeploymentStage.PAUSED);
    docker.journal.clear();
    world.pass(seconds(120));

    assertThat(docker.journal).isEmpty();
    assertThat(docker.running()).containsExactly("web.1=1");
  }

  @Test
  void aSecretThatFailsPausesAndLeavesUntouchedReplicasRunning() {
    String compose = web("V: 1", "secrets: [key]", "deploy: {replicas: 3}") + SECRET;
    world.folder.shell("KEY", "old");
    world.install(compose);

    world.folder.shell("KEY", "new");
    ChangeResult accepted = world.submit(compose);
    world.pass(seconds(2));
    docker.sicken("web.1", true);

    assertThat(world.verdict(accepted).problems().getLast().message())
        .contains("a secret was the change");
    world.pass(seconds(60));
    assertThat(docker.journal).containsExactly("stop web.1", "start web.1");
    assertThat(world.assignment().replicas())
        .extracting(replica -> replica.secrets().get("key"))
        .containsExactly(
            new AssignmentView.SecretVersions(2, 2),
            new AssignmentView.SecretVersions(1, 2),
            new AssignmentView.SecretVersions(1, 2));
  }

  @Test
  void anOldReplicaIsStillRestartedWhileTheModuleIsPaused() {
    String three = "deploy: {replicas: 3}";
    world.install(stateful("db:1", "V: 1", three));
    world.up(stateful("db:2", "V: 2, CHECK: never", three));

    docker.end("web.3", new ExitStatus(137, ExitStatus.Cause.OUTSIDE, false));
    world.pass(seconds(2));

    assertThat(docker.running()).containsExactly("web.1=2", "web.2=1", "web.3=1");
  }

  @Test
  void aKillForLackOfMemoryIsCounted() {
    world.install(web("V: 1"));

    docker.end("web.1", new ExitStatus(137, ExitStatus.Cause.OUTSIDE, true));
    world.pass(seconds(10));

    assertThat(world.status().assignments().getFirst().replicas())
        .extracting(AssignmentView.ReplicaView::outOfMemory)
        .containsExactly(1);
  }

  @Test
  void aPausedModuleCanBeStoppedWithoutRollingAnythingOut() {
    world.install(stateful("db:1", "V: 1"));
    world.up(stateful("db:2", "V: 2, CHECK: never"));

    assertThat(
            refusal(() -> world.submit(new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 2)))))
                .code())
        .isEqualTo("module-held");
    assertThat(world.run(new ModuleOperation.Stop(List.of())).state())
        .isEqualTo(DeploymentStage.DONE);
    assertThat(docker.running()).isEmpty();
    assertThat(world.assignment().state()).isEqualTo(AssignmentView.State.PAUSED);
  }

  @Test
  void aFailureAfterAPauseDoesNotQuietlyGoBackPastIt() {
    world.install(stateful("db:1", "V: 1"));
    world.up(stateful("db:2", "CHECK: never"));

    assertThat(world.up(stateful("db:3", "START: fails")).state())
        .isEqualTo(DeploymentStage.PAUSED);
  }

  @Test
  void resumeTriesTheSameInputsAgain() {
    ChangeResult accepted = world.submit(web("V: 1", "restart: 'no'"));
    world.pass(seconds(2));
    docker.end("web.1", new ExitStatus(1, ExitStatus.Cause.ITSELF, false));
    assertThat(world.verdict(accepted).state()).isEqualTo(DeploymentStage.FAILED);

    assertThat(world.run(new ModuleOperation.Resume()).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(world.submit(new ModuleOperation.Resume()).outcome())
        .isEqualTo(ChangeOutcome.UNCHANGED);
  }

  @Test
  void aRollbackIsNeverRolledBack() {
    world.install(web("V: 1"));
    ChangeResult accepted = world.submit(web("V: 2, EXIT_AFTER: 1"));
    world.passUntil(() ->
        world.deployment(accepted).state() == DeploymentStage.ROLLING_BACK
            && docker.running().contains("web.1=1"));
    docker.sicken("web.1", true);

    assertThat(world.verdict(accepted).state()).isEqualTo(DeploymentStage.FAILED);
    assertThat(docker.running()).containsExactly("web.1=1");
  }

  @Test
  void aMissingImageFailsAtItsLineBeforeAnythingIsStopped() {
    world.install(web("V: 1"));

    DeploymentView failed = world.up(web("V: 2", "image: missing"));

    assertThat(failed.state()).isEqualTo(DeploymentStage.FAILED);
    assertThat(failed.problems().getFirst().place().line()).isEqualTo(4);
    assertThat(docker.journal).isEmpty();
    assertThat(world.submit(web("V: 1")).outcome()).isEqualTo(ChangeOutcome.UNCHANGED);
  }

  @Test
  void aChangeThatArrivesMeanwhileDoesNotCarryFailedInputsAlong() {
    world.install(web("V: 1"));
    ChangeResult broken = world.submit(web("V: 2, EXIT_AFTER: 3"));
    ChangeResult scale = world.submit(new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 2))));
    ChangeResult again = world.submit(new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 3))));

    assertThat(again.deployment()).isEqualTo(scale.deployment());
    assertThat(world.verdict(scale).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(world.deployment(broken).state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(docker.running()).containsExactly("web.1=1", "web.2=1", "web.3=1");
  }

  @Test
  void askingAgainForWhatIsUnderWayJoinsIt() {
    ChangeResult first = world.submit(web("V: 1"));
    world.pass(seconds(2));

    assertThat(world.submit(web("V: 1")).deployment()).isEqualTo(first.deployment());
  }

  @Test
  void cancelRollsBackWhatHasBegun() {
    world.install(web("V: 1"));
    world.submit(web("V: 2, CHECK: starting"));
    world.pass(seconds(5));

    assertThat(world.run(new ModuleOperation.Cancel()).state())
        .isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(docker.running()).containsExactly("web.1=1");
  }

  @Test
  void downDoesNotWaitForADeploymentThatHangs() {
    ChangeResult hanging = world.submit(web("CHECK: starting"));
    world.pass(seconds(5));

    assertThat(took(world.run(new ModuleOperation.Down(false)))).isLessThan(seconds(1));
    assertThat(world.deployment(hanging).state()).isEqualTo(DeploymentStage.SUPERSEDED);
    assertThat(docker.running()).isEmpty();
  }

  @Test
  void rollbackGoesToTheLastOtherVersionOrToTheOneNamed() {
    world.install(web("V: 1"));
    world.install(web("V: 2"));
    world.install(web("V: 3"));
    world.run(new ModuleOperation.Restart(List.of()));

    world.run(new ModuleOperation.Rollback(null));
    assertThat(docker.running()).containsExactly("web.1=2");
    world.run(new ModuleOperation.Rollback(1));
    assertThat(docker.running()).containsExactly("web.1=1");
    assertThat(refusal(() -> world.submit(new ModuleOperation.Rollback(99))).code())
        .isEqualTo("nothing-to-roll-back-to");
  }
}
