package dev.muster.world.jobs;

import static dev.muster.model.jobs.JobRun.Outcome.FAILED;
import static dev.muster.model.jobs.JobRun.Outcome.RUNNING;
import static dev.muster.model.jobs.JobRun.Outcome.SUCCEEDED;
import static dev.muster.model.jobs.JobRun.Outcome.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.muster.link.Message;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ModuleOperation;
import dev.muster.support.Json;
import dev.muster.world.World;
import java.util.List;
import org.junit.jupiter.api.Test;

class JobDeploymentTest extends JobScenario {
  private static final String SLOW = "EXIT_AFTER: 30, EXIT_CODE: 0, V: ";

  @Test
  void aRunFinishesOnItsRevisionAndTheUpdateDoesNotWait() {
    install("app", module("every: 60s", SLOW + 1), "a");
    passTo(62);
    install("app", module("every: 60s", SLOW + 2), "a");
    assertThat(docker.running()).contains("tick.1=1");
    passTo(155);
    assertThat(starts()).containsExactly("start tick.1=1", "start tick.1=2");
    assertThat(outcomes()).containsExactly("succeeded", "succeeded");
  }

  @Test
  void theJobOfAVersionThatFailsItsGateNeverRuns() {
    install("app", module("every: 2s", SUCCEEDS + ", V: good"), "a");
    String bad =
        module("every: 2s", SUCCEEDS + ", V: bad")
            .replace("V: w", "EXIT_AFTER: 6")
            .replace("monitor: 1s", "monitor: 10s");
    assertThat(world.verdict(submit("app", bad, ASKED, "a")).state())
        .isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(starts()).hasSizeGreaterThan(2).containsOnly("start tick.1=good");
  }

  @Test
  void aDrainWaitsForTheRunAndTheNextNodeGoesOn() {
    upAny("app", module("every: 60s", SLOW + 1), 1);
    passTo(62);
    String first = owner();
    assertThat(drain(first).outcome()).isEqualTo(ChangeOutcome.DONE);
    passTo(155);
    assertThat(dueSeconds(SUCCEEDED)).containsExactly(60L, 120L);
    assertThat(runs())
        .extracting(JobRun::node)
        .containsExactly(first, owner())
        .doesNotHaveDuplicates();
  }

  @Test
  void aSilentNodeKeepsTheJobUntilItIsRemoved() {
    upAny("app", module("every: 20s", SUCCEEDS), 1);
    passTo(25);
    String first = owner();
    lose(first);
    passTo(110);
    assertThat(placed("app")).doesNotContain(first);
    assertThat(owner()).isEqualTo(first);
    assertThat(condition("job.app.tick.overdue").fixes())
        .containsExactly("muster node rm " + first + " --force");

    remove(first);
    passTo(125);
    assertThat(dueSeconds(UNKNOWN)).containsExactly(40L, 60L, 80L, 100L);
    assertThat(dueSeconds(SUCCEEDED)).containsExactly(20L, 120L);
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void downEndsTheRunAndALaterUpCatchesNothingUp() {
    install("app", module("every: 60s", SLOW + 1), "a");
    passTo(62);
    passes(operate("app", new ModuleOperation.Down(false), ASKED));
    assertThat(docker.running()).isEmpty();
    passTo(190);
    assertThat(world.conditions()).isEmpty();
    install("app", module("every: 60s", SLOW + 1), "a");
    passTo(230);
    assertThat(outcomes()).containsExactly("failed");
  }

  @Test
  void aRunWaitsForWhatItDependsOn() {
    install(
        "app",
        module("every: 60s", SUCCEEDS, "depends_on: {web: {condition: service_healthy}}"),
        "a");
    passTo(55);
    docker.sicken("web.1", true);
    passTo(70);
    assertThat(starts()).isEmpty();
    docker.sicken("web.1", false);
    passTo(80);
    assertThat(dueSeconds(SUCCEEDED)).containsExactly(60L);
  }

  @Test
  void aMoveWaitsForTheRunAndNoneStartsUntilTheDataHasArrived() {
    install(
        "app",
        module("every: 20s", SLOW + 1, "volumes: [data:/data]") + "volumes: {data: }\n",
        "a");
    passTo(22);
    passes(
        world
            .controller()
            .backups()
            .transfers()
            .move(World.APP, new DataDocuments.MoveData(null, null, "b", ASKED)));
    world.pass(seconds(2));
    assertThat(runs())
        .extracting(JobRun::node, JobRun::outcome)
        .containsExactly(tuple("a", SUCCEEDED), tuple("b", RUNNING));
  }

  @Test
  void aMoveDoesNotWaitForARetryThatWaitsForIt() {
    install(
        "app",
        module("every: 60s, retries: 5", "EXIT_AFTER: 4", "volumes: [data:/data]")
            + "volumes: {data: }\n",
        "a");
    passTo(62);
    passes(
        world
            .controller()
            .backups()
            .transfers()
            .move(World.APP, new DataDocuments.MoveData(null, null, "b", ASKED)));
    assertThat(runs())
        .extracting(JobRun::outcome, JobRun::attempts)
        .containsExactly(tuple(FAILED, 1));
  }

  @Test
  void stopEndsTheRunOfAJobThatWasRenamed() {
    install("app", module("every: 60s", "V: 1"), "a");
    passTo(62);
    install("app", module("every: 60s", "V: 1").replace("tick:", "tock:"), "a");
    assertThat(docker.running()).contains("tick.1=1");
    passes(operate("app", new ModuleOperation.Stop(List.of()), ASKED));
    assertThat(docker.running()).isEmpty();
  }

  @Test
  void aRunWaitsForAStoppedDependency() {
    install("app", module("every: 60s", SUCCEEDS, "depends_on: [web]"), "a");
    passes(operate("app", new ModuleOperation.Stop(List.of("web")), ASKED));
    passTo(70);
    assertThat(starts()).isEmpty();
    passes(operate("app", new ModuleOperation.Start(List.of(), false), ASKED));
    passTo(80);
    assertThat(dueSeconds(SUCCEEDED)).containsExactly(60L);
  }

  @Test
  void aPausedUpdatesScheduleIsNotInForce() {
    install("app", module("every: 20s", SUCCEEDS), "a");
    String bad =
        module("every: 1h", SUCCEEDS)
            .replace("V: w", "EXIT_AFTER: 0")
            .replace("monitor: 1s", "failure_action: pause");
    assertThat(world.verdict(submit("app", bad, ASKED)).state()).isEqualTo(DeploymentStage.PAUSED);
    passTo(65);
    assertThat(jobs().list(World.APP.org()).jobs().getFirst().schedule()).isEqualTo("every 20s");
    assertThat(dueSeconds(SUCCEEDED)).contains(60L);
  }

  @Test
  void aSpreadJobRunsOnceAndOneForEachNodeOnAll() {
    String compose =
        module("every: 20s", SUCCEEDS)
            + service("sweep", SUCCEEDS, "x-muster: {schedule: {every: 20s, each_node: true}}");
    usePrivateNetwork();
    passes(submit("app", compose, null, true, ASKED));
    passTo(25);
    assertThat(outcomes()).containsExactly("succeeded");
    assertThat(jobs().runs(World.APP, "sweep").runs())
        .extracting(JobRun::node)
        .containsExactlyInAnyOrder(nodes());
  }

  @Test
  void aNodeThatKnowsNoSchedulesIsRefused() {
    world.node("b").outgoing =
        message ->
            Json.read(
                Json.text(message).replaceFirst("\"schedules\":", "\"later\":"), Message.class);
    world.node("b").startEngine();
    world.pass(seconds(2));
    assertThat(refusal(() -> submit("app", module("every: 20s", SUCCEEDS), ASKED, "b")).message())
        .contains("too old for scheduled jobs");
  }
}
