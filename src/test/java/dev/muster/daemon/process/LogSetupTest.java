package dev.muster.daemon.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.junit.jupiter.api.Test;

class LogSetupTest {
  @Test
  void onlyAnUnexpectedErrorKeepsItsStackTrace() {
    LogRecord expected = new LogRecord(Level.SEVERE, "cannot advance");
    expected.setThrown(Problem.of(ProblemCode.OUTCOME_UNKNOWN, "no answer").exception());
    LogRecord bug = new LogRecord(Level.SEVERE, "cannot advance");
    bug.setThrown(new IllegalStateException());

    assertThat(List.of(expected, bug)).allMatch(LogSetup::withoutExpectedTrace);

    assertThat(expected.getMessage()).isEqualTo("cannot advance: no answer");
    assertThat(expected.getThrown()).isNull();
    assertThat(bug.getThrown()).isNotNull();
  }
}
