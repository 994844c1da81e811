package dev.muster.model.spec;

import com.cronutils.model.CronType;
import com.cronutils.model.definition.CronDefinitionBuilder;
import com.cronutils.model.time.ExecutionTime;
import com.cronutils.parser.CronParser;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.stream.Stream;

/** The times at which a schedule falls due. */
@FunctionalInterface
public interface DueTimes {
  /** The first that is later than {@code time}; {@link Instant#MAX} if there is none. */
  Instant after(Instant time);

  /** Counted from 1970, so that every node finds the same times. */
  static DueTimes every(Duration interval) {
    long step = interval.toMillis();
    return time -> Instant.ofEpochMilli((Math.floorDiv(time.toEpochMilli(), step) + 1) * step);
  }

  /**
   * A time that the zone's clocks skip falls due at the end of the gap, and one that they repeat
   * only the first time.
   *
   * @throws IllegalArgumentException if the expression is not valid
   */
  static DueTimes cron(String expression, ZoneId zone) {
    ExecutionTime matches =
        ExecutionTime.forCron(
            new CronParser(CronDefinitionBuilder.instanceDefinitionFor(CronType.UNIX))
                .parse(expression));
    return time -> {
      // The library only ever sees UTC, which has no gaps or repeats.
      ZonedDateTime face =
          LocalDateTime.ofInstant(time, zone)
              .truncatedTo(ChronoUnit.MINUTES)
              .atZone(ZoneOffset.UTC);
      while (true) {
        face = matches.nextExecution(face).orElse(null);
        if (face == null) {
          return Instant.MAX;
        }
        LocalDateTime local = face.toLocalDateTime();
        ZoneOffsetTransition change = zone.getRules().getTransition(local);
        Instant due =
            change != null && change.isGap() ? change.getInstant() : local.atZone(zone).toInstant();
        if (due.isAfter(time)) {
          return due;
        }
      }
    };
  }

  /** The next few after {@code time}. */
  default List<Instant> next(Instant time, int count) {
    return Stream.iterate(after(time), this::after).limit(count).toList();
  }

  /** The last few in {@code (from, to]}, oldest first. It is quick however far apart those are. */
  default List<Instant> last(Instant from, Instant to, int count) {
    for (Duration span = Duration.ofSeconds(count); true; span = span.multipliedBy(4)) {
      boolean whole = !to.minus(span).isAfter(from);
      List<Instant> found =
          Stream.iterate(after(whole ? from : to.minus(span)), due -> !due.isAfter(to), this::after)
              .toList();
      if (whole || found.size() >= count) {
        return found.subList(Math.max(0, found.size() - count), found.size());
      }
    }
  }
}
