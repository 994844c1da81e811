package dev.muster.store.table;

import dev.muster.model.state.Event;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What happened, in order. */
public record EventTable(Sql sql) {
  private static final String VISIBLE = "SELECT sealed FROM events WHERE (org = ? OR org IS NULL)";
  private static final String OWN = "SELECT sealed FROM events WHERE org = ?";

  public void add(Event event) {
    addAfter(0, event);
  }

  /** For a change that deletes events, so that a sequence a reader has seen is not reused. */
  public void addAfter(long newestBefore, Event event) {
    long sequence = Math.max(newestBefore, newest()) + 1;
    sql.run(
        "INSERT INTO events (sequence, org, sealed) VALUES (?, ?, ?)",
        sequence,
        event.org(),
        sql.seal(event.withSequence(sequence)));
  }

  public List<Event> after(String org, long sequence, int limit) {
    return sql.unsealed(
        Event.class, VISIBLE + " AND sequence > ? ORDER BY sequence LIMIT ?", org, sequence, limit);
  }

  /** Those of every org, and of the mesh. */
  public List<Event> all(long after, int limit) {
    return sql.unsealed(
        Event.class,
        "SELECT sealed FROM events WHERE sequence > ? ORDER BY sequence LIMIT ?",
        after,
        limit);
  }

  /** The last ones, oldest first. */
  public List<Event> last(String org, int limit) {
    return sql.unsealed(Event.class, VISIBLE + " ORDER BY sequence DESC LIMIT ?", org, limit)
        .reversed();
  }

  /** The last ones before a sequence, newest first. */
  public List<Event> before(String org, boolean withMesh, long sequence, int limit) {
    return sql.unsealed(
        Event.class,
        (withMesh ? VISIBLE : OWN) + " AND sequence < ? ORDER BY sequence DESC LIMIT ?",
        org,
        sequence,
        limit);
  }

  /** Without those of the mesh: the last ones or, given a sequence, the first after it. */
  public List<Event> own(String org, @Nullable Long after, int limit) {
    return after == null
        ? sql.unsealed(Event.class, OWN + " ORDER BY sequence DESC LIMIT ?", org, limit).reversed()
        : sql.unsealed(
            Event.class, OWN + " AND sequence > ? ORDER BY sequence LIMIT ?", org, after, limit);
  }

  public void keepLast(int count) {
    sql.run("DELETE FROM events WHERE sequence <= ?", newest() - count);
  }

  public long oldest() {
    return sql.number("SELECT min(sequence) FROM events");
  }

  public long newest() {
    return sql.number("SELECT max(sequence) FROM events");
  }
}
