package dev.muster.model.spec;

import static java.util.Objects.requireNonNull;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Words;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * When a scheduled job runs, and how.
 *
 * @param cron null if it has {@code every}
 * @param timeout for each attempt
 * @param catchUp how late a run may start
 * @param startsPaused whether it waits for {@code job resume}
 */
@GenerateWithMethods
public record Schedule(
    @Nullable String cron,
    @Nullable Duration every,
    String timezone,
    Duration timeout,
    Overlap overlap,
    int retries,
    Duration catchUp,
    boolean eachNode,
    boolean startsPaused)
    implements ScheduleBuilder.With {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofHours(1);
  public static final Duration DEFAULT_CATCH_UP = Duration.ofHours(1);

  /** What a due time does while the last run goes on. */
  public enum Overlap {
    SKIP,
    QUEUE,
    REPLACE,
    ALLOW
  }

  public DueTimes dueTimes() {
    return cron == null
        ? DueTimes.every(requireNonNull(every))
        : DueTimes.cron(cron, ZoneId.of(timezone));
  }

  /** Says when it is due. Schedules with the same text have the same times. */
  public String text() {
    return cron == null ? "every " + Words.duration(requireNonNull(every)) : cron + " " + timezone;
  }
}
