package dev.muster.world.jobs;

import static dev.muster.model.jobs.JobRun.Outcome.FAILED;
import static dev.muster.model.jobs.JobRun.Outcome.MISSED;
import static dev.muster.model.jobs.JobRun.Outcome.SUCCEEDED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.muster.engine.runtime.ExitStatus;
import dev.muster.model.Problem;
import dev.muster.model.jobs.JobDocuments;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Event;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.PlanStep;
import dev.muster.world.Audited;
import dev.muster.world.World;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobRunTest extends JobScenario {
  @ParameterizedTest
  @CsvSource({"0, done", "3, failed"})
  void theAuditFollowsARunToItsEnd(int code, String outcome) {
    install("app", module("every: 24h", "EXIT_AFTER: 1, EXIT_CODE: " + code), "a");
    Audited audit = new Audited(world);

    audit.change(
        "run", () -> jobs().start(World.APP, "tick", new JobDocuments.RunJob(null, false)));

    assertThat(audit.entries()).containsExactly("run: accepted");
    audit.await("run: " + outcome);
  }

  @Test
  void aModuleWhoseJobStillRunsIsNotStoppedByAScaleToZero() {
    install("app", module("every: 24h", SUCCEEDS), "a");

    world.run(new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 0))));

    assertThat(world.assignment().state()).isEqualTo(AssignmentView.State.HEALTHY);
  }

  @Test
  void upRunsNothingAndEachDueTimeThenRunsOnceOnOneNode() {
    ChangeResult up =
        submit("app", module("every: 20s", SUCCEEDS, "profiles: [cron]"), ASKED, "a", "b");
    passes(up);
    assertThat(up.plan())
        .filteredOn(step -> step.action() == PlanStep.Action.SCHEDULE)
        .flatExtracting(PlanStep::reasons)
        .containsExactly(
            "1970-01-01 00:00:20 UTC", "1970-01-01 00:00:40 UTC", "1970-01-01 00:01:00 UTC");
    assertThat(starts()).isEmpty();

    passTo(65);

    assertThat(dueSeconds(SUCCEEDED)).containsExactly(20L, 40L, 60L);
    assertThat(starts()).hasSize(3);
    assertThat(jobs().run(World.APP, "tick", null, null).output())
        .containsExactly("last words of tick");
    assertThat(world.conditions()).isEmpty();
    assertThat(world.status().assignments())
        .allMatch(each -> each.state() == AssignmentView.State.HEALTHY);
  }

  @Test
  void eachNodeRunsItsOwn() {
    install("app", module("every: 20s, each_node: true", SUCCEEDS), "a", "b");
    passTo(25);
    assertThat(runs()).extracting(JobRun::node).containsExactlyInAnyOrder("a", "b");
  }

  @ParameterizedTest
  @CsvSource({
    "skip, succeeded skipped skipped running",
    "queue, succeeded running skipped",
    "replace, failed failed failed running",
    "allow, succeeded running running running"
  })
  void overlap(String policy, String expected) {
    install("app", module("every: 20s, overlap: " + policy, "EXIT_AFTER: 50, EXIT_CODE: 0"), "a");
    passTo(85);
    assertThat(String.join(" ", outcomes())).isEqualTo(expected);
  }

  @Test
  void aFailureIsRetriedAndStaysLoudUntilASuccessButFailsNoDeployment() {
    install("app", module("every: 60s, retries: 2", "EXIT_AFTER: 1, EXIT_CODE: 3"), "a");
    passTo(75);
    assertThat(runs())
        .extracting(JobRun::outcome, JobRun::attempts, JobRun::exitCode)
        .containsExactly(tuple(FAILED, 3, 3));
    assertThat(condition("job.app.tick.failed").message()).contains("exited with code 3");
    passTo(125);
    assertThat(world.conditions())
        .containsExactlyInAnyOrder("job.app.tick.failed", "job.app.tick.overdue");
    assertThat(latest("app").state()).isEqualTo(DeploymentStage.DONE);

    install("app", module("every: 60s", SUCCEEDS), "a");
    passTo(185);
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aHangingRunTimesOutAlsoAcrossARestartOfTheEngine() {
    install("app", module("every: 60s, timeout: 10s", "V: 1"), "a");
    passTo(65);
    world.node("a").startEngine();
    passTo(69);
    assertThat(outcomes()).containsExactly("running");
    passTo(72);
    assertThat(outcomes()).containsExactly("timed-out");
    assertThat(docker.running()).containsExactly("web.1=w");
  }

  @Test
  void itRunsWithNoControllerWhichThenRaisesNothing() {
    install("app", module("every: 20s", SUCCEEDS), "a");
    world.stopController();
    passTo(130);
    world.startController();
    world.pass(seconds(8));
    assertThat(dueSeconds(SUCCEEDED)).containsExactly(20L, 40L, 60L, 80L, 100L, 120L);
    List<Event> events = world.store().query(tx -> tx.events().all(0, 100));
    assertThat(events).isNotEmpty().noneMatch(event -> event.message().contains("overdue"));
  }

  @Test
  void aClockThatJumpsAheadRunsOneAndOneThatIsPutBackGoesOn() {
    install("app", module("every: 20s", SUCCEEDS), "a");
    passTo(25);
    world.node("a").clockAhead = Duration.ofDays(3_650);
    passTo(30);
    assertThat(starts()).hasSize(2);
    assertThat(dueSeconds(MISSED)).hasSize(JobRun.KEPT - 1);

    world.node("a").clockAhead = Duration.ofSeconds(-25);
    passTo(60);
    assertThat(starts()).as("second 20 comes again").hasSize(2);
    passTo(70);
    assertThat(starts()).hasSize(3);
  }

  @Test
  void aMachineThatIsPutBackToAnOlderDiskRunsNoDueTimeAgain() throws IOException {
    install("app", module("every: 60s", SUCCEEDS), "a");
    passTo(70);
    replaceWithCopy(world.root().resolve("a"), world.root().resolve("snapshot"));
    passTo(200);

    replaceWithCopy(world.root().resolve("snapshot"), world.root().resolve("a"));
    world.node("a").startEngine();
    passTo(239);
    assertThat(starts()).hasSize(3);

    passTo(250);
    assertThat(starts()).hasSize(4);
    assertThat(outcomes()).containsOnly("succeeded").hasSize(4);
  }

  @Test
  void aLateRunWaitsOnlyHalfAMinuteForTheController() {
    install("app", module("every: 5m, catch_up: 25s", SUCCEEDS), "a");
    world.stopController();
    docker.reachable = false;
    passTo(315);
    docker.reachable = true;

    passTo(340);
    assertThat(starts()).isEmpty();
    passTo(355);
    assertThat(starts()).hasSize(1);
  }

  @Test
  void onlyARecentTimeIsCaughtUp() {
    install("app", module("every: 60s, catch_up: 20s", SUCCEEDS), "a");
    docker.reachable = false;
    passTo(150);
    docker.reachable = true;
    passTo(170);
    docker.reachable = false;
    passTo(250);
    docker.reachable = true;
    passTo(260);
    assertThat(outcomes()).containsExactly("missed", "missed", "missed", "succeeded");
  }

  @Test
  void aPausedOrStoppedJobSkipsAndIsNotOverdue() {
    install("app", module("every: 20s", SUCCEEDS), "a");
    jobs().pause(World.APP, "tick", new JobDocuments.PauseJob(true, false));
    passTo(45);
    jobs().start(World.APP, "tick", new JobDocuments.RunJob(null, false));
    passTo(50);
    jobs().pause(World.APP, "tick", new JobDocuments.PauseJob(false, false));
    passes(operate("app", new ModuleOperation.Stop(List.of()), ASKED));
    passTo(110);
    assertThat(world.conditions()).isEmpty();
    passes(operate("app", new ModuleOperation.Start(List.of(), false), ASKED));
    passTo(125);
    assertThat(outcomes())
        .containsExactly(
            "skipped", "skipped", "succeeded", "skipped", "skipped", "skipped", "succeeded");
  }

  @Test
  void aPauseAFailureAndTheRecordsOutliveAChangeToEachNodeAndADown() {
    install("app", module("every: 20s", "EXIT_AFTER: 1"), "a", "b");
    passTo(25);
    jobs().pause(World.APP, "tick", new JobDocuments.PauseJob(true, false));
    install("app", module("every: 20s, each_node: true", SUCCEEDS), "a", "b");
    passes(operate("app", new ModuleOperation.Down(false), ASKED));
    install("app", module("every: 20s, each_node: true", SUCCEEDS), "a", "b");
    passTo(70);
    assertThat(starts()).hasSize(1);
    assertThat(outcomes()).startsWith("failed");
    assertThat(world.conditions()).containsExactly("job.app.tick.failed");

    jobs().pause(World.APP, "tick", new JobDocuments.PauseJob(false, false));
    passTo(85);
    assertThat(dueSeconds(SUCCEEDED)).containsExactly(80L, 80L);
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aTextIsCronAndACountIsRefused() {
    install(
        "app",
        module("", SUCCEEDS).replace("{schedule: {}}", "{schedule: '0 0 * * sun-sat'}"),
        "a");
    assertThat(jobs().list(World.APP.org()).jobs().getFirst().next())
        .isEqualTo("1970-01-02T00:00:00Z");
    assertThat(
            refusal(() -> submit("app", module("every: 1m", SUCCEEDS, "scale: 0"), ASKED))
                .message())
        .contains("has no replicas");
  }

  @Test
  void aRunWhoseContainerWasPrunedWhileTheEngineWasAwayIsNotRepeated() {
    install("app", module("every: 60s", "V: 1"), "a");
    passTo(62);
    docker.end("tick.1", new ExitStatus(0, ExitStatus.Cause.UNKNOWN, false));
    docker.prune();
    world.node("a").startEngine();
    passTo(70);
    assertThat(outcomes()).containsExactly("unknown");
    assertThat(starts()).hasSize(1);
    assertThat(world.conditions()).containsExactly("job.app.tick.failed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cron: "61 * * * *"                          | cron     | not a cron expression
          cron: "0 0 * * * *"                         | cron     | five fields
          cron: "0 0 31 4 *"                          | cron     | never falls due
          cron: "@daily", timezone: Europe/Pariss     | timezone | not a time zone
          cron: "0 0 */2 * 1"                         | cron     | crons disagree
          every: 0s                                    | every    | out of range
          every: 1m, timeout: 0s                      | timeout  | out of range
          timeout: 1m                                 | schedule | either cron or every
          """)
  void aBadScheduleIsRefusedWithItsPlace(String schedule, String key, String why) {
    Problem refusal = refusal(() -> submit("app", module(schedule, SUCCEEDS), ASKED, "a"));
    assertThat(refusal.message()).contains(why);
    assertThat(refusal.key()).endsWith(key);
    assertThat(refusal.place().line()).isEqualTo(9);
  }
}
