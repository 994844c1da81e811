package dev.muster.engine.docker.watch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.docker.wire.DockerEvent;
import dev.muster.engine.runtime.ExitStatus;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExitClassifierTest {
  private static final int ENGINE_START = 50;
  private static final int LISTENING_SINCE = 100;

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a run that was heard to its end is its own, 110, die@120, 0, false, ITSELF",
    "so is one whose start the engine still remembered, 60, start@60 die@70, 1, false, ITSELF",
    "so is a fault of the program, 110, die@120, 134, true, ITSELF",
    "a kill of an earlier run does not count, 110, kill@105 die@106 die@120, 0, true, ITSELF",
    "a kill makes even exit 0 an outside cause, 110, kill@115 die@120, 0, true, OUTSIDE",
    "a death by signal needs no event, 60, '', 143, false, OUTSIDE",
    "a run that the engine's restart cut short, 10, '', 0, true, OUTSIDE",
    "a run that the engine found dead after a reboot, 10, '', 255, false, OUTSIDE",
    "a run that may have ended before the restart, 10, '', 0, false, UNKNOWN",
    "a run that began before the events, 60, die@120, 0, true, UNKNOWN",
    "a run whose end the events never told, 110, die@106, 0, true, UNKNOWN",
  })
  void anExitIsJudged(
      String rule,
      int started,
      String events,
      int code,
      boolean seenRunning,
      ExitStatus.Cause cause) {
    ExitClassifier classifier =
        new ExitClassifier(
            Instant.ofEpochSecond(LISTENING_SINCE), Instant.ofEpochSecond(ENGINE_START));
    Pattern.compile("(\\w+)@(\\d+)")
        .matcher(events)
        .results()
        .map(it ->
            new DockerEvent(
                it.group(1),
                new DockerEvent.Actor("id"),
                TimeUnit.SECONDS.toNanos(Long.parseLong(it.group(2)))))
        .forEach(classifier::onEvent);
    classifier.close();
    var state =
        new ContainerDetails.State(
            "exited",
            false,
            false,
            false,
            code,
            0,
            Instant.ofEpochSecond(started).toString(),
            null);
    assertThat(classifier.classify("id", state, seenRunning).cause()).as(rule).isEqualTo(cause);
  }
}
