package dev.muster.controller.query;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.SearchWords;
import dev.muster.model.state.Event;
import dev.muster.store.Store;
import java.time.Duration;
import java.util.List;

/** Reads events in order, for readers that must not miss any. */
public final class EventQueries {
  /**
   * The events after a sequence number.
   *
   * @param reached where to continue, possibly past events that the reader may not see
   * @param gap whether some events after that sequence number have been deleted
   */
  public record Page(List<Event> events, long reached, boolean gap) {}

  private static final Duration LONG_POLL = Duration.ofSeconds(5);
  private static final int PAGE_SIZE = 200;

  private final Store store;
  private final ChangeSignal signal;

  public EventQueries(Store store, ChangeSignal signal) {
    this.store = store;
    this.signal = signal;
  }

  /** The newest events, oldest first. */
  public List<Event> last(String org, boolean withMesh) {
    return store.query(tx -> {
      StoredModuleFinder.knownOrg(tx, org);
      return withMesh ? tx.events().last(org, PAGE_SIZE) : tx.events().own(org, null, PAGE_SIZE);
    });
  }

  /** Like {@link #last}, but only events that have these words and at least this level. */
  public List<Event> search(String org, boolean withMesh, SearchWords words, Event.Level least) {
    return BackwardSearch.last(
        PAGE_SIZE,
        end ->
            store.query(tx ->
                tx.events()
                    .before(
                        StoredModuleFinder.knownOrg(tx, org), withMesh, end, BackwardSearch.BATCH)),
        Event::sequence,
        each ->
            each.level().compareTo(least) >= 0
                && words.areIn(each.kind(), each.module(), each.node(), each.message()));
  }

  /** The events after a sequence number. Waits briefly if there are none. */
  public List<Event> next(String org, boolean withMesh, long sequence) {
    long cursor = signal.cursor();
    List<Event> events = after(org, withMesh, sequence, PAGE_SIZE).events();
    if (!events.isEmpty()) {
      return events;
    }
    signal.await(cursor, LONG_POLL);
    return after(org, withMesh, sequence, PAGE_SIZE).events();
  }

  public long newest(String org) {
    return store.query(tx -> {
      StoredModuleFinder.knownOrg(tx, org);
      return tx.events().newest();
    });
  }

  /** An org's own events and, if {@code withMesh}, those of the whole mesh. */
  public Page after(String org, boolean withMesh, long sequence, int limit) {
    return store.query(tx -> {
      StoredModuleFinder.knownOrg(tx, org);
      long newest = tx.events().newest();
      if (sequence >= newest) {
        // A reader can be ahead of a store that was restored from a backup.
        return new Page(List.of(), newest, sequence > newest);
      }
      List<Event> events =
          withMesh
              ? tx.events().after(org, sequence, limit)
              : tx.events().own(org, sequence, limit);
      return new Page(
          events,
          events.size() < limit ? newest : events.getLast().sequence(),
          tx.events().oldest() > sequence + 1);
    });
  }
}
