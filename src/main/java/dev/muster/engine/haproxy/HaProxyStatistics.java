package dev.muster.engine.haproxy;

import static java.util.function.Predicate.not;

import dev.muster.engine.runtime.ProxyCounters;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Reads what HAProxy prints of its servers and of its table of failed pages. */
final class HaProxyStatistics {
  private static final Pattern PAGE =
      Pattern.compile("key=(\\w+)/(\\d+) .*gpc0=(\\d+) gpc1=(\\d+)");

  private HaProxyStatistics() {}

  /** The rows of {@code show stat}, by column. */
  static List<Map<String, String>> rows(String text) throws IOException {
    List<String> lines = text.lines().filter(line -> !line.isBlank()).toList();
    if (lines.isEmpty() || !lines.getFirst().startsWith("# ")) {
      throw new IOException("HAProxy gave no statistics");
    }
    String[] columns = lines.getFirst().substring(2).split(",", -1);
    return lines.stream()
        .skip(1)
        .map(line -> line.split(",", -1))
        .map(fields ->
            IntStream.range(0, Math.min(columns.length, fields.length))
                .boxed()
                .collect(
                    Collectors.toMap(
                        index -> columns[index], index -> fields[index], (one, _) -> one)))
        .toList();
  }

  static String text(Map<String, String> row, String column) {
    return row.getOrDefault(column, "");
  }

  static long sum(Map<String, String> row, String... columns) {
    return Stream.of(columns)
        .map(column -> text(row, column))
        .filter(not(String::isEmpty))
        .mapToLong(Long::parseLong)
        .sum();
  }

  /**
   * HAProxy's columns overlap. A retry after an empty answer counts twice, 1xx holds both an
   * upgrade and an interim answer, and no column has just the tries that a client gave up on.
   */
  static ProxyCounters.Server counters(Map<String, String> row) {
    long tries = sum(row, "stot");
    long open = sum(row, "scur");
    long serverErrors = sum(row, "hrsp_5xx");
    long below500 = sum(row, "hrsp_2xx", "hrsp_3xx", "hrsp_4xx");
    long interim = sum(row, "hrsp_1xx");
    long cutOff = Math.min(sum(row, "srv_abrt"), below500);
    long withoutAnswer = tries - serverErrors - below500;
    long failed = Math.max(0, sum(row, "econ", "eresp", "wretr", "wredis") - cutOff);
    long unanswered =
        Math.max(Math.clamp(withoutAnswer, 0, failed), withoutAnswer - interim - open);
    long errors = serverErrors + cutOff + unanswered;
    long good = Math.min(below500 + interim - cutOff, tries - errors);
    return new ProxyCounters.Server(
        text(row, "svname"), tries, open, good, errors, unanswered, sum(row, "rtime"));
  }

  static List<ProxyCounters.Page> pages(String table) {
    return PAGE.matcher(table)
        .results()
        .map(found ->
            new ProxyCounters.Page(
                found.group(1),
                Long.parseLong(found.group(2)),
                Long.parseLong(found.group(3)),
                Long.parseLong(found.group(4))))
        .toList();
  }
}
