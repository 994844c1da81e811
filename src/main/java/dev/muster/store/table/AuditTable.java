package dev.muster.store.table;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.access.AuditEntry;
import dev.muster.support.Json;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The audit log. The {@code book} column splits it into one log per org and one for the mesh. */
public record AuditTable(Sql sql) {
  private static final String MESH = "";
  private static final int TRIMMED_AT_A_TIME = 20;

  public long nextSequence() {
    return sql.number("SELECT max(sequence) FROM audit") + 1;
  }

  /** An entry for an org that does not exist goes into the mesh's log. */
  public void add(AuditEntry entry) {
    sql.run(
        "INSERT INTO audit (sequence, book, sealed) VALUES (?, coalesce((SELECT name FROM orgs"
            + " WHERE name = ?), ''), ?)",
        entry.sequence(),
        requireNonNullElse(entry.org(), MESH),
        sql.seal(entry));
  }

  public void update(AuditEntry entry) {
    sql.run("UPDATE audit SET sealed = ? WHERE sequence = ?", sql.seal(entry), entry.sequence());
  }

  public void delete(AuditEntry entry) {
    sql.run("DELETE FROM audit WHERE sequence = ?", entry.sequence());
  }

  /** The last entries of an org or, for null, of all logs. Oldest first. */
  public List<AuditEntry> last(@Nullable String org, int limit) {
    String select = "SELECT sealed FROM audit";
    String last = " ORDER BY sequence DESC LIMIT ?";
    return org == null
        ? sql.unsealed(AuditEntry.class, select + last, limit).reversed()
        : sql.unsealed(AuditEntry.class, select + " WHERE book = ?" + last, org, limit).reversed();
  }

  /**
   * The last entries before a sequence, newest first.
   *
   * @param org null for all logs
   * @param withMesh whether an org's entries come with the mesh's
   */
  public List<AuditEntry> before(@Nullable String org, boolean withMesh, long sequence, int limit) {
    String select = "SELECT sealed FROM audit WHERE sequence < ?";
    String last = " ORDER BY sequence DESC LIMIT ?";
    return org == null
        ? sql.unsealed(AuditEntry.class, select + last, sequence, limit)
        : sql.unsealed(
            AuditEntry.class,
            select + " AND book IN (?, ?)" + last,
            sequence,
            org,
            withMesh ? MESH : org,
            limit);
  }

  public Optional<AuditEntry> find(long sequence) {
    return sql.firstUnsealed(
        AuditEntry.class, "SELECT sealed FROM audit WHERE sequence = ?", sequence);
  }

  public List<AuditEntry.Awaited> awaited() {
    return sql.parsed(AuditEntry.Awaited.class, "SELECT body FROM audit_awaited ORDER BY sequence");
  }

  public void await(AuditEntry.Awaited entry) {
    sql.run(
        "INSERT INTO audit_awaited (sequence, body) VALUES (?, ?) ON CONFLICT (sequence) DO UPDATE SET body = excluded.body",
        entry.sequence(),
        Json.text(entry));
  }

  public void stopAwaiting(long sequence) {
    sql.run("DELETE FROM audit_awaited WHERE sequence = ?", sequence);
  }

  /** The first entries after a sequence, of an org or, for null, of all logs. */
  public List<AuditEntry> after(@Nullable String org, long sequence, int limit) {
    String select = "SELECT sealed FROM audit WHERE sequence > ?";
    String first = " ORDER BY sequence LIMIT ?";
    return org == null
        ? sql.unsealed(AuditEntry.class, select + first, sequence, limit)
        : sql.unsealed(AuditEntry.class, select + " AND book = ?" + first, sequence, org, limit);
  }

  /** Deletes a few entries that are older than {@code before} and not in the last {@code count}. */
  public void trim(@Nullable String org, int count, Instant before) {
    String book = requireNonNullElse(org, MESH);
    sql
        .unsealed(
            AuditEntry.class,
            "SELECT sealed FROM audit WHERE book = ? AND sequence <= (SELECT sequence FROM audit WHERE book = ? ORDER BY sequence DESC LIMIT 1 OFFSET ?) ORDER BY sequence LIMIT ?",
            book,
            book,
            count,
            TRIMMED_AT_A_TIME)
        .stream()
        .filter(entry -> entry.time().isBefore(before))
        .forEach(this::delete);
  }

  /** For a removed org, so that a later org of the same name cannot see its entries. */
  void moveToMesh(String org) {
    sql.run("UPDATE audit SET book = ? WHERE book = ?", MESH, org);
  }
}
