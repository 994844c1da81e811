package dev.muster.model.jobs;

import dev.muster.model.ExternalName;
import dev.muster.model.GenerateWithMethods;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The record of one due time, or of one {@code job run}.
 *
 * @param due for a manual run, when its node took it up
 * @param attempts 0 if it never began
 * @param detail why it did not succeed
 * @param output the last lines of its last attempt; none in a list
 */
@GenerateWithMethods
public record JobRun(
    String id,
    Instant due,
    boolean manual,
    String node,
    Outcome outcome,
    int attempts,
    @Nullable String revision,
    @Nullable Instant startedAt,
    @Nullable Duration duration,
    @Nullable Integer exitCode,
    @Nullable String detail,
    List<String> output)
    implements JobRunBuilder.With {
  /** How many of a job's runs are kept, and how many of its due times that had none. */
  public static final int KEPT = 100;

  /** How a run stands. */
  @ExternalName("RunOutcome")
  public enum Outcome {
    RUNNING,
    SUCCEEDED,
    FAILED,
    TIMED_OUT,
    /** It was left out on purpose. */
    SKIPPED,
    /** It could not start in time. */
    MISSED,
    /** It may have run. */
    UNKNOWN
  }

  public static JobRun scheduled(Instant due, String node) {
    return begin(due.toString().replaceAll("[-:]", ""), due, false, node);
  }

  public static JobRun manual(String id, Instant now, String node) {
    return begin(id, now, true, node);
  }

  public JobRun ended(Outcome how, @Nullable String why) {
    return withOutcome(how).withDetail(why);
  }

  public boolean isOpen() {
    return outcome == Outcome.RUNNING;
  }

  public boolean hasBegun() {
    return attempts > 0;
  }

  public boolean hasGoneWrong() {
    return outcome == Outcome.FAILED
        || outcome == Outcome.TIMED_OUT
        || (outcome == Outcome.UNKNOWN && hasBegun());
  }

  private static JobRun begin(String id, Instant due, boolean manual, String node) {
    return new JobRun(
        id, due, manual, node, Outcome.RUNNING, 0, null, null, null, null, null, List.of());
  }
}
