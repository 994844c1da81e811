package dev.muster.model.jobs;

import static java.util.function.Predicate.not;

import dev.muster.model.spec.DueTimes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * How far a job's due times have been dealt with. It goes from node to node with the job.
 *
 * @param at the time of day up to which they have been looked at. It follows a clock that is put
 *     back, so that one which was far ahead does not stop the job for good
 * @param done has every due time that may have run, so that none runs twice. It leaves out those
 *     that were missed
 */
public record DueCursor(Instant at, List<Span> done) {
  private static final int MOST_SPANS = 8;

  /** Both ends belong to it. */
  public record Span(Instant from, Instant to) {}

  /** For a job that has never run. */
  public static DueCursor startingAt(Instant time) {
    return new DueCursor(time, List.of(new Span(time, time)));
  }

  /** For one of which any time up to this may have run. */
  public static DueCursor after(Instant time) {
    return new DueCursor(time, List.of(new Span(Instant.EPOCH, time)));
  }

  public DueCursor movedTo(Instant time) {
    return new DueCursor(time, done);
  }

  /** The last due times that have come since {@link #at} and are not done, oldest first. */
  public List<Instant> open(DueTimes times, Instant now) {
    return times.last(at, now, JobRun.KEPT).stream().filter(not(this::isDone)).toList();
  }

  /** With {@code afterGap}, times before this one were missed. */
  public DueCursor finishing(Instant due, boolean afterGap) {
    List<Span> spans = new ArrayList<>(done);
    int place = (int) spans.stream().filter(span -> span.from().isBefore(due)).count();
    if (afterGap || place == 0) {
      spans.add(place, new Span(due, due));
    } else {
      spans.set(place - 1, new Span(spans.get(place - 1).from(), due));
    }
    if (spans.size() > MOST_SPANS) {
      spans.set(0, new Span(spans.getFirst().from(), spans.remove(1).to()));
    }
    return new DueCursor(at, List.copyOf(spans));
  }

  private boolean isDone(Instant due) {
    return done.stream().anyMatch(span -> !due.isBefore(span.from()) && !due.isAfter(span.to()));
  }
}
