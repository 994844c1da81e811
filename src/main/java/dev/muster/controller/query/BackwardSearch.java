package dev.muster.controller.query;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Searches a log from its end. Its rows are encrypted, so the database cannot do that. */
public final class BackwardSearch {
  /** How many rows one query may read, so that a long search holds up no other reader. */
  public static final int BATCH = 500;

  private BackwardSearch() {}

  /**
   * The last rows that are wanted, oldest first.
   *
   * @param before gives the batch before a sequence, newest first
   */
  public static <T> List<T> last(
      int count, LongFunction<List<T>> before, ToLongFunction<T> sequence, Predicate<T> wanted) {
    List<T> found = new ArrayList<>();
    long end = Long.MAX_VALUE;
    while (found.size() < count) {
      List<T> batch = before.apply(end);
      batch.stream().filter(wanted).limit(count - found.size()).forEach(found::add);
      if (batch.size() < BATCH) {
        break;
      }
      end = sequence.applyAsLong(batch.getLast());
    }
    return List.copyOf(found.reversed());
  }
}
