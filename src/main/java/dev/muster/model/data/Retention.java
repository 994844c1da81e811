package dev.muster.model.data;

import static dev.muster.model.ProblemCode.INVALID_SCHEDULE;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Which snapshots stay: the newest of each of the last so many hours, days, weeks, months and years
 * that have one, in UTC. So a time without backups removes none.
 *
 * @param text such as {@code 7d,4w,6m}; a bare number keeps that many of the newest
 */
public record Retention(String text) {
  public static final Retention USUAL = new Retention("7d,4w,6m");

  /** A snapshot that was asked for, or taken before a risky change, stays at least this long. */
  private static final Duration UNSCHEDULED = Duration.ofDays(7);

  private static final String PART = "[1-9][0-9]{0,3}[hdwmy]?";

  public Retention checked() {
    if (!text.matches(PART + "(," + PART + ")*")) {
      throw Problem.of(
              INVALID_SCHEDULE, Words.quoted(text) + " does not say which snapshots to keep")
          .withHint(
              "Write counts of hours, days, weeks, months and years, such as 24h,7d,4w,6m,2y.")
          .exception();
    }
    return this;
  }

  /** Those of one series, newest first, that are to go. The last verified one never does. */
  public List<Snapshot> expired(List<Snapshot> series) {
    Set<Snapshot> kept = new HashSet<>();
    List<Snapshot> sound =
        series.stream().filter(each -> each.check() != Snapshot.Check.FAILED).toList();
    for (String part : text.split(",", -1)) {
      int count = Integer.parseInt(part.replaceAll("\\D", ""));
      Set<Object> periods = new HashSet<>();
      sound.stream()
          .filter(each -> periods.add(period(each, part.charAt(part.length() - 1))))
          .limit(count)
          .forEach(kept::add);
    }
    series.stream().limit(1).forEach(kept::add);
    series.stream()
        .filter(each -> each.check() == Snapshot.Check.PASSED)
        .limit(1)
        .forEach(kept::add);
    return series.stream()
        .filter(not(kept::contains))
        .filter(each ->
            each.reason() == Snapshot.Reason.SCHEDULE
                || each.time().plus(UNSCHEDULED).isBefore(series.getFirst().time()))
        .toList();
  }

  private static Object period(Snapshot snapshot, char unit) {
    LocalDate day = LocalDate.ofInstant(snapshot.time(), ZoneOffset.UTC);
    return switch (unit) {
      case 'h' -> snapshot.time().truncatedTo(ChronoUnit.HOURS);
      case 'd' -> day;
      case 'w' -> day.with(DayOfWeek.MONDAY);
      case 'm' -> day.withDayOfMonth(1);
      case 'y' -> day.getYear();
      default -> snapshot.id();
    };
  }
}
