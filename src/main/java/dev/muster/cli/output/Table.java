package dev.muster.cli.output;

import dev.muster.cli.output.TextPrinter.Span;
import dev.muster.cli.output.TextPrinter.Tone;
import dev.muster.model.Words;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Rows, in columns as wide as their content. */
public final class Table {
  private final List<List<Span>> rows = new ArrayList<>();
  private final String indent;

  /** With no headings, it is indented instead. */
  public Table(String... headings) {
    indent = headings.length == 0 ? "  " : "";
    if (headings.length > 0) {
      rows.add(Stream.of(headings).map(heading -> new Span(Tone.FAINT, heading)).toList());
    }
  }

  /** Each cell is a {@link Span}, or anything that prints as itself. */
  public void add(Object... cells) {
    rows.add(
        Stream.of(cells).map(cell -> cell instanceof Span span ? span : Span.plain(cell)).toList());
  }

  public void print(TextPrinter screen) {
    lines().forEach(screen::line);
  }

  /** Prints a table with headings, or {@code ifEmpty} if it has no other row. */
  public void print(TextPrinter screen, String ifEmpty) {
    if (rows.size() == 1) {
      screen.line(ifEmpty);
    } else {
      print(screen);
    }
  }

  public List<List<Span>> lines() {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<Span> row : rows) {
      for (int column = 0; column < row.size(); column++) {
        widths[column] = Math.max(widths[column], row.get(column).text().length());
      }
    }
    return rows.stream().map(row -> padded(row, widths)).toList();
  }

  private List<Span> padded(List<Span> row, int[] widths) {
    List<Span> line = new ArrayList<>(List.of(Span.plain(indent)));
    for (int column = 0; column < row.size(); column++) {
      if (widths[column] > 0) {
        line.add(row.get(column));
        line.add(Span.plain(" ".repeat(widths[column] - row.get(column).text().length() + 2)));
      }
    }
    return line;
  }

  /** A state's name, coloured by whether it is good or bad. */
  public static Span state(Enum<?> state) {
    String word = Words.of(state);
    Tone tone =
        switch (word) {
          case "healthy",
              "completed",
              "ready",
              "leader",
              "standby",
              "done",
              "ok",
              "create",
              "start",
              "bind",
              "granted",
              "updated",
              "passed",
              "scheduled",
              "succeeded",
              "moved" ->
              Tone.GOOD;
          case "unhealthy",
              "failing",
              "failed",
              "unreachable",
              "refused",
              "rolled-back",
              "error",
              "remove",
              "purge",
              "stuck",
              "timed-out" ->
              Tone.BAD;
          case "stopped", "keep", "unchanged", "info", "skipped", "waiting" -> Tone.FAINT;
          default -> Tone.WARY;
        };
    return new Span(tone, word);
  }

  public static String time(Instant time) {
    return DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT)
        .format(time.atZone(ZoneId.systemDefault()));
  }
}
