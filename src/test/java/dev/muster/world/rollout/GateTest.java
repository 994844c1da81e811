package dev.muster.world.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.runtime.ExitStatus;
import dev.muster.link.Message;
import dev.muster.model.Problem;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.NodeReport;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.world.Scenario;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GateTest extends Scenario {
  @Test
  void aDeploymentPassesOnlyAfterMonitor() {
    DeploymentView done = world.up(web("V: 1"));

    assertThat(done.state()).isEqualTo(DeploymentStage.DONE);
    assertThat(took(done)).isBetween(seconds(10), seconds(11));
    assertThat(world.assignment().state()).isEqualTo(AssignmentView.State.HEALTHY);
  }

  @ParameterizedTest
  @ValueSource(strings = {"overflowing", "remote-overflowing"})
  void workThatEndsInAnErrorFailsTheDeploymentAndDoesNotHangIt(String image) {
    DeploymentView failed = world.up(web("V: 1", "image: " + image));

    assertThat(failed.state()).isEqualTo(DeploymentStage.FAILED);
    assertThat(failed.problems().getFirst().message()).contains("StackOverflowError");
  }

  @Test
  void aMonitorOfZeroPassesAtTheFirstHealthyStatement() {
    assertThat(took(world.up(web("V: 1", "deploy: {update_config: {monitor: 0s}}"))))
        .isLessThan(seconds(1));
  }

  @ParameterizedTest
  @CsvSource({
    "EXIT_AFTER: 0, replica-crashed",
    "EXIT_AFTER: 3, replica-crashed",
    "EXIT_AFTER: 9, replica-crashed",
    "CHECK: never, replica-unhealthy",
    "CHECK: starting, replica-too-slow"
  })
  void aBrokenVersionIsRolledBackWithItsLastLines(String behaviour, String code) {
    world.install(web("V: 1"));

    DeploymentView failed = world.up(web("V: 2, " + behaviour));

    assertThat(failed.state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(failed.problems().getFirst().code()).isEqualTo(code);
    assertThat(failed.problems().getFirst().logs()).containsExactly("last words of web");
    assertThat(docker.running()).containsExactly("web.1=1");
  }

  @Test
  void exitingZeroIsACrashForAServiceWithAPort() {
    assertThat(world.up(web("EXIT_AFTER: 1, EXIT_CODE: 0", "ports: ['80:80']")).state())
        .isEqualTo(DeploymentStage.FAILED);
  }

  @Test
  void theDeadlineIsFiveMinutesAfterTheStartPeriod() {
    DeploymentView failed =
        world.up(web("CHECK: starting", "healthcheck: {test: 'true', start_period: 2m}"));

    assertThat(took(failed)).isBetween(seconds(420), seconds(422));
  }

  @Test
  void whereSeveralServicesStartACrashInTheFirstMinuteOnlyStartsMonitorAgain() {
    ChangeResult accepted = world.submit(web("V: 1") + service("db", "V: 1"));
    world.pass(seconds(5));
    docker.end("web.1", new ExitStatus(1, ExitStatus.Cause.ITSELF, false));

    DeploymentView done = world.verdict(accepted);

    assertThat(done.state()).isEqualTo(DeploymentStage.DONE);
    assertThat(took(done)).isGreaterThanOrEqualTo(seconds(15));
  }

  @Test
  void aCrashLoopThatOutlastsTheFirstMinuteFails() {
    DeploymentView failed = world.up(web("EXIT_AFTER: 2") + service("db", "V: 1"));

    assertThat(failed.state()).isEqualTo(DeploymentStage.FAILED);
    assertThat(took(failed)).isBetween(seconds(60), seconds(70));
  }

  @Test
  void aNeighbourThatIsUnwellGetsTimeToRecoverFromTheChange() {
    world.install(web("V: 1") + service("db", "V: 1"));
    docker.sicken("web.1", true);
    ChangeResult accepted = world.submit(web("V: 1") + service("db", "V: 2"));
    world.pass(seconds(90));
    docker.sicken("web.1", false);

    assertThat(world.verdict(accepted).state()).isEqualTo(DeploymentStage.DONE);
  }

  @Test
  void aHealthyStatementFromBeforeTheSendPassesNoGate() {
    world.install(web("V: 1"));
    HealthStatement old = world.node("a").lastStatement();
    world.node("a").outgoing =
        message ->
            switch (message) {
              case Message.Stated(HealthStatement s) ->
                  new Message.Stated(new HealthStatement(1, s.stamp(), old.assignments()));
              case Message.Report(NodeReport r) ->
                  withHealth(r, new HealthStatement(1, r.stamp(), old.assignments()));
              default -> message;
            };

    ChangeResult accepted = world.submit(web("V: 1", "restart: always"));
    world.pass(seconds(120));

    assertThat(world.deployment(accepted).state()).isEqualTo(DeploymentStage.ROLLING);
  }

  @Test
  void silenceIsNoPass() {
    world.install(web("V: 1"));
    ChangeResult accepted = world.submit(web("V: 2"));
    world.node("a").outgoing = _ -> null;

    assertThat(world.verdict(accepted).outcome()).isEqualTo(ChangeOutcome.PAUSED);
    assertThat(docker.running()).containsExactly("web.1=2");
    assertThat(world.assignment().state()).isEqualTo(AssignmentView.State.UNKNOWN);
  }

  @Test
  void anEngineWithNoHealthContractIsJudgedByItsApplyReportAndTheResultSaysSo() {
    world.node("a").outgoing =
        message ->
            switch (message) {
              case Message.Stated _ -> null;
              case Message.Report(NodeReport report) -> withHealth(report, null);
              case Message.Heartbeat beat ->
                  new Message.Heartbeat(beat.lastReport(), beat.lastReport());
              default -> message;
            };

    DeploymentView done = world.up(web("V: 1"));

    assertThat(done.state()).isEqualTo(DeploymentStage.DONE);
    assertThat(done.warnings()).extracting(Problem::code).containsExactly("health-not-verified");
  }

  private static Message withHealth(NodeReport report, HealthStatement health) {
    return new Message.Report(
        new NodeReport(
            report.stamp(),
            report.position(),
            report.trouble(),
            report.assignments(),
            report.jobs(),
            report.tasks(),
            report.stock(),
            health,
            report.capacity(),
            List.of(),
            List.of(),
            null,
            null,
            null));
  }
}
