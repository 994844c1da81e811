package dev.muster.engine.serve;

import static dev.muster.model.ProblemCode.BAD_REQUEST;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.muster.model.Problem;
import dev.muster.model.SearchWords;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.report.LogLine;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Applies the parts of a query that a runtime's own log cannot. */
final class LogFilter {
  private final LogQuery query;
  private final @Nullable Pattern pattern;
  private final SearchWords words;

  /** RE2 takes linear time, so no pattern can tie the engine up. */
  LogFilter(LogQuery query) {
    this.query = query;
    this.words = SearchWords.of(query.search());
    try {
      pattern = query.grep() == null ? null : Pattern.compile(query.grep());
    } catch (PatternSyntaxException e) {
      throw Problem.of(BAD_REQUEST, "--grep is not a regular expression: " + e.getDescription())
          .exception(e);
    }
  }

  boolean hasRevision(String service, String revision) {
    return query.revisions().isEmpty() || query.revisions().contains(service + "@" + revision);
  }

  /** {@code replica} is its node and its name. */
  boolean matches(String replica, LogLine line) {
    Instant time = line.time();
    return (time == null
            || ((query.since() == null || !time.isBefore(query.since()))
                && (query.until() == null || !time.isAfter(query.until()))))
        && (pattern == null || pattern.matcher(line.text()).find())
        && words.areIn(replica, line.text());
  }
}
