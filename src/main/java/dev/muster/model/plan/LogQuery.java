package dev.muster.model.plan;

import dev.muster.model.GenerateWithMethods;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which log lines to read.
 *
 * @param tail how many of the last lines; null for all that are kept
 * @param follow whether to go on until the replica exits
 * @param grep a regular expression in RE2's syntax
 * @param revisions as {@code SERVICE@REVISION}; none for all
 * @param search words that a line has to hold, in any case, in its text or its replica's name
 */
@GenerateWithMethods
public record LogQuery(
    @Nullable Integer tail,
    @Nullable Instant since,
    boolean follow,
    @Nullable Instant until,
    @Nullable String grep,
    List<String> revisions,
    @Nullable String search)
    implements LogQueryBuilder.With {
  public LogQuery(@Nullable Integer tail, @Nullable Instant since, boolean follow) {
    this(tail, since, follow, null, null, List.of(), null);
  }

  /** Whether it has a part that the engine applies, and not the replica's runtime. */
  public boolean filters() {
    return until != null || grep != null || search != null || !revisions.isEmpty();
  }
}
