package dev.muster.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.spec.DueTimes;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The expected times come from the law's dates and offsets, and from no time zone library. */
class DueTimesTest {
  /**
   * @param onAt when summer time begins
   * @param offAt when it ends
   */
  record Zone(String name, int winterMinutes, int summerMinutes, Instant onAt, Instant offAt) {
    int offsetAt(Instant time) {
      boolean on = !time.isBefore(onAt);
      boolean off = !time.isBefore(offAt);
      return (onAt.isBefore(offAt) ? on && !off : on || !off) ? summerMinutes : winterMinutes;
    }
  }

  static final Instant NEW_YEAR = Instant.parse("2027-01-01T00:00:00Z");
  static final Instant YEARS_END = Instant.parse("2028-01-01T00:00:00Z");

  static Stream<Zone> zones() {
    return Stream.of(
        zone("Europe/Paris", 60, 120, "03-28T01:00", "10-31T01:00"),
        zone("America/New_York", -300, -240, "03-14T07:00", "11-07T06:00"),
        zone("Australia/Lord_Howe", 630, 660, "10-02T15:30", "04-03T15:00"),
        zone("America/Santiago", -240, -180, "09-05T04:00", "04-04T03:00"));
  }

  /** Watches a wall clock minute by minute. Each face counts once, when it is reached or passed. */
  static List<Instant> table(Zone zone, Predicate<LocalDateTime> matches) {
    List<Instant> due = new ArrayList<>();
    long shown = NEW_YEAR.getEpochSecond() / 60 + zone.offsetAt(NEW_YEAR);
    for (Instant now = NEW_YEAR; now.isBefore(YEARS_END); now = now.plusSeconds(60)) {
      boolean hit = false;
      for (long face = now.getEpochSecond() / 60 + zone.offsetAt(now); shown < face; ) {
        hit |= matches.test(LocalDateTime.ofEpochSecond(++shown * 60, 0, ZoneOffset.UTC));
      }
      if (hit) {
        due.add(now);
      }
    }
    return due;
  }

  @ParameterizedTest
  @MethodSource("zones")
  void aYearMatchesAWatchedClock(Zone zone) {
    Map<String, Predicate<LocalDateTime>> rules =
        Map.of(
            "30 2 * * *", t -> t.getHour() == 2 && t.getMinute() == 30,
            "0 0 * * *", t -> t.getHour() == 0 && t.getMinute() == 0,
            "*/20 0-3,23 * * sat,SUN",
                t ->
                    t.getMinute() % 20 == 0
                        && (t.getHour() <= 3 || t.getHour() == 23)
                        && t.getDayOfWeek().getValue() >= 6,
            "45 1 * * 7",
                t ->
                    t.getHour() == 1 && t.getMinute() == 45 && t.getDayOfWeek() == DayOfWeek.SUNDAY,
            "0 6 * * 5-7",
                t -> t.getHour() == 6 && t.getMinute() == 0 && t.getDayOfWeek().getValue() >= 5,
            "0 6 * * 0-2",
                t -> t.getHour() == 6 && t.getMinute() == 0 && t.getDayOfWeek().getValue() % 7 <= 2,
            "0 6 * * */2",
                t ->
                    t.getHour() == 6
                        && t.getMinute() == 0
                        && t.getDayOfWeek().getValue() % 7 % 2 == 0,
            "5 4 */10 */3 *",
                t ->
                    t.getHour() == 4
                        && t.getMinute() == 5
                        && t.getDayOfMonth() % 10 == 1
                        && t.getMonthValue() % 3 == 1,
            "0 9 31 * *", t -> t.getHour() == 9 && t.getMinute() == 0 && t.getDayOfMonth() == 31,
            "0 12 13 jan-jun 5",
                t ->
                    t.getHour() == 12
                        && t.getMinute() == 0
                        && t.getMonthValue() <= 6
                        && (t.getDayOfMonth() == 13 || t.getDayOfWeek() == DayOfWeek.FRIDAY));
    SoftAssertions.assertSoftly(softly ->
        rules.forEach((cron, matches) -> {
          DueTimes times = DueTimes.cron(cron, ZoneId.of(zone.name()));
          softly
              .assertThat(
                  Stream.iterate(times.after(NEW_YEAR), YEARS_END::isAfter, times::after).toList())
              .as(cron)
              .isNotEmpty()
              .isEqualTo(table(zone, matches));
        }));
  }

  @Test
  void aLeapDayComesAndAThirtiethOfFebruaryNever() {
    assertThat(DueTimes.cron("0 0 29 2 *", ZoneOffset.UTC).next(NEW_YEAR, 2))
        .containsExactly(
            Instant.parse("2028-02-29T00:00:00Z"), Instant.parse("2032-02-29T00:00:00Z"));
    assertThat(DueTimes.cron("0 0 30 2 *", ZoneOffset.UTC).after(NEW_YEAR)).isEqualTo(Instant.MAX);
  }

  private static Zone zone(String name, int winter, int summer, String on, String off) {
    return new Zone(
        name,
        winter,
        summer,
        Instant.parse("2027-" + on + ":00Z"),
        Instant.parse("2027-" + off + ":00Z"));
  }
}
