package dev.muster.compose.fuzz;

import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.muster.compose.Folder;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes sets of times as a crontab would, and checks that those are the times that fall due. */
class GeneratedCronTest {
  private static final int COMPARED = 40;
  private static final List<String> MONTHS =
      List.of(
          "", "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec");
  private static final List<String> DAYS =
      List.of("sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun");

  private record Field(String text, SortedSet<Integer> values) {
    boolean isAny() {
      return text.equals("*");
    }
  }

  @Test
  void anExpressionFallsDueAtTheTimesThatItNames(@TempDir Path path) {
    assertSoftly(softly -> {
      for (int seed = 0; seed < Integer.getInteger("seeds", 300); seed++) {
        Random random = new Random(seed * 7919L);
        Field minutes = field(random, 0, 59, List.of());
        Field hours = field(random, 0, 23, List.of());
        Field days = field(random, 1, 31, List.of());
        Field months = field(random, 1, 12, MONTHS);
        Field weekdays = field(random, 0, 7, DAYS);
        String cron =
            String.join(" ", minutes.text, hours.text, days.text, months.text, weekdays.text);
        LocalDate first = LocalDate.of(2027, 1, 1).plusDays(random.nextInt(730));
        List<Instant> expected =
            first
                .datesUntil(first.plusYears(200))
                .filter(day -> months.values.contains(day.getMonthValue()))
                .filter(day -> matches(day, days, weekdays))
                .flatMap(day -> hours.values.stream().map(hour -> day.atTime(hour, 0)))
                .flatMap(hour -> minutes.values.stream().map(hour::withMinute))
                .map(time -> time.toInstant(ZoneOffset.UTC))
                .limit(COMPARED)
                .toList();
        Folder folder = new Folder(path).web("x-muster: {schedule: \"" + cron + "\"}");
        if (expected.isEmpty()) {
          softly.assertThat(folder.problem().message()).as(cron).contains("never falls due");
        } else if (!days.isAny()
            && !weekdays.isAny()
            && (days.text.startsWith("*") || weekdays.text.startsWith("*"))) {
          softly.assertThat(folder.problem().message()).as(cron).contains("crons disagree");
        } else {
          Instant from = first.atStartOfDay().toInstant(ZoneOffset.UTC).minusSeconds(1);
          softly
              .assertThatCode(() ->
                  softly
                      .assertThat(
                          folder.service("web").schedule().dueTimes().next(from, expected.size()))
                      .as(cron)
                      .isEqualTo(expected))
              .as(cron)
              .doesNotThrowAnyException();
        }
      }
    });
  }

  private static boolean matches(LocalDate day, Field days, Field weekdays) {
    int weekday = day.getDayOfWeek().getValue();
    boolean byDate = days.values.contains(day.getDayOfMonth());
    boolean byWeekday = weekdays.values.contains(weekday) || weekdays.values.contains(weekday % 7);
    return days.isAny() || weekdays.isAny() ? byDate && byWeekday : byDate || byWeekday;
  }

  private static Field field(Random random, int least, int most, List<String> names) {
    SortedSet<Integer> values = new TreeSet<>();
    if (random.nextInt(3) == 0) {
      int step = random.nextBoolean() ? 1 : random.nextInt(2, most + 1);
      IntStream.iterate(least, value -> value <= most, value -> value + step).forEach(values::add);
      return new Field(step == 1 ? "*" : "*/" + step, values);
    }
    List<String> terms = new ArrayList<>();
    for (int left = random.nextInt(1, 4); left > 0; left--) {
      int from = random.nextInt(least, most + 1);
      int to = random.nextBoolean() ? from : random.nextInt(from, most + 1);
      int step = to == from || random.nextBoolean() ? 1 : random.nextInt(2, 6);
      IntStream.iterate(from, value -> value <= to, value -> value + step).forEach(values::add);
      terms.add(
          spell(random, from, names)
              + (to == from ? "" : "-" + spell(random, to, names))
              + (step == 1 ? "" : "/" + step));
    }
    return new Field(String.join(",", terms), values);
  }

  private static String spell(Random random, int value, List<String> names) {
    return switch (random.nextInt(names.isEmpty() ? 3 : 6)) {
      case 0 -> "%02d".formatted(value);
      case 3 -> names.get(value).toUpperCase(Locale.ROOT);
      case 4, 5 -> names.get(value);
      default -> Integer.toString(value);
    };
  }
}
