package dev.muster.store.table;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.SECRET_MISSING;
import static dev.muster.model.ProblemCode.UNREADABLE_STATE;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.secrets.Rotation;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.secrets.SecretVersionReadiness;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.support.AgeKey;
import dev.muster.support.Randoms;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Secrets and their versions, each of which is an age file. */
public final class SecretTable {
  static final String OF_SECRET = " WHERE org = ? AND module = ? AND name = ?";

  private final Sql sql;
  private final AgeKey storeKey;

  public SecretTable(Sql sql, AgeKey storeKey) {
    this.sql = sql;
    this.storeKey = storeKey;
  }

  public RotationTable rotations() {
    return new RotationTable(sql);
  }

  public SecretDriverTable drivers() {
    return new SecretDriverTable(sql);
  }

  /** The age recipients that can open every version, beside the store key. */
  public List<String> breakGlass() {
    return sql.texts("SELECT recipient FROM break_glass ORDER BY recipient");
  }

  public int versionCount() {
    return (int) sql.number("SELECT count(*) FROM secret_versions");
  }

  public Optional<Secret> find(SecretId id) {
    return sql.firstUnsealed(Secret.class, "SELECT sealed FROM secrets" + OF_SECRET, id);
  }

  /** Those of the org's store, then those of its modules. */
  public List<Secret> all(String org) {
    return sql.unsealed(
        Secret.class, "SELECT sealed FROM secrets WHERE org = ? ORDER BY module, name", org);
  }

  /** Those that a driver supplies. */
  public List<Secret> withDriver() {
    return sql.unsealed(
        Secret.class, "SELECT sealed FROM secrets WHERE is_fed = ? ORDER BY org, name", true);
  }

  /** Those for which some hook may hold a version other than the current one. */
  public List<Secret> split() {
    return sql.unsealed(
        Secret.class,
        "SELECT sealed FROM secrets WHERE is_split = ? ORDER BY org, module, name",
        true);
  }

  /** Whether no rotation is open, no module awaits a version, and no hook holds another. */
  public boolean isAtRest() {
    return sql.texts(
            "SELECT org FROM rotations WHERE is_open = ? UNION ALL SELECT org FROM secret_debts"
                + " UNION ALL SELECT org FROM secrets WHERE is_split = ? LIMIT 1",
            true,
            true)
        .isEmpty();
  }

  public void save(Secret secret) {
    sql.run(
        "INSERT INTO secrets (org, module, name, is_fed, is_split, sealed) VALUES (?, ?, ?, ?, ?,"
            + " ?) ON CONFLICT (org, module, name) DO UPDATE SET is_fed = excluded.is_fed, is_split"
            + " = excluded.is_split, sealed = excluded.sealed",
        secret.id(),
        secret.feed() != null,
        !secret.holders().isEmpty(),
        sql.seal(secret));
  }

  /** Stores a value as the secret's next version, which does not make it the current one. */
  public SecretVersionRef add(SecretId id, Bytes value) {
    return insert(id, ref(id, nextNumber(id), Randoms.id()), value);
  }

  /** Stores a node's version that is newer than the backup, keeping its number if that is free. */
  public SecretVersionRef keep(SecretId id, SecretValue found) {
    if (withId(found.id()).isPresent()) {
      return add(id, found.value());
    }
    int number = version(id, found.number()).isEmpty() ? found.number() : nextNumber(id);
    return insert(id, ref(id, number, found.id()), found.value());
  }

  /** The number of the version that has this id. */
  public Optional<Integer> withId(String version) {
    return sql.first(
        row -> row.getInt(1), "SELECT number FROM secret_versions WHERE id = ?", version);
  }

  /** The version of this id, then those of the same secret that are nearest to it. */
  public List<SecretVersionRef> around(String version, int most) {
    return sql.list(
        row -> new SecretVersionRef(row.getInt(1), row.getString(2), null),
        """
        SELECT other.number, other.id FROM secret_versions named JOIN secret_versions other
          ON other.org = named.org AND other.module = named.module AND other.name = named.name
        WHERE named.id = ? ORDER BY abs(other.number - named.number), other.number LIMIT ?
        """,
        version,
        most);
  }

  public Optional<SecretVersionRef> newest(SecretId id) {
    return version(id, nextNumber(id) - 1);
  }

  private int nextNumber(SecretId id) {
    return 1 + (int) sql.number("SELECT max(number) FROM secret_versions" + OF_SECRET, id);
  }

  private SecretVersionRef insert(SecretId id, SecretVersionRef version, Bytes value) {
    List<String> recipients =
        Stream.concat(Stream.of(storeKey.recipient()), breakGlass().stream()).toList();
    sql.run(
        "INSERT INTO secret_versions (org, module, name, number, id, age) VALUES (?, ?, ?, ?, ?,"
            + " ?)",
        id,
        version.number(),
        version.id(),
        AgeKey.seal(recipients, id.checkSize(value).toArray()).toArray());
    return version;
  }

  public Optional<SecretVersionRef> version(SecretId id, int number) {
    return sql.firstText(
            "SELECT id FROM secret_versions" + OF_SECRET + " AND number = ?", id, number)
        .map(found -> ref(id, number, found));
  }

  public Bytes value(SecretVersionRef version) {
    Bytes file = ageFile(version);
    try {
      return Bytes.of(storeKey.open(file));
    } catch (ProblemException e) {
      SecretId id =
          sql.list(
                  SecretTable::readId,
                  "SELECT org, module, name FROM secret_versions WHERE id = ?",
                  version.id())
              .getFirst();
      throw Problem.of(
              UNREADABLE_STATE,
              "version " + version.number() + " of secret " + id + " is damaged in the store")
          .withHint(
              id.module() == null
                  ? "Set it again with `" + id.command("set") + "`."
                  : "Run `muster up` on the module's folder.")
          .exception(e);
    }
  }

  public Bytes ageFile(SecretVersionRef version) {
    return sql.first(
            row -> Bytes.of(row.getBytes(1)),
            "SELECT age FROM secret_versions WHERE id = ?",
            version.id())
        .orElseThrow(() ->
            Problem.of(
                    SECRET_MISSING,
                    requireNonNullElse(version.external(), "one of the module's own")
                        + " is a secret that has been removed")
                .withHint("Set it again, and run `muster up` on the module's folder.")
                .exception());
  }

  /** The current version of the secret that {@code module} calls {@code key}. */
  public SecretVersionRef current(ModuleId module, String key, SecretVersionRef version) {
    return find(SecretId.of(module, key, version)).map(Secret::current).orElse(version);
  }

  /** The status of a version of the secret that {@code module} calls {@code key}. */
  public SecretVersionReadiness status(ModuleId module, String key, SecretVersionRef version) {
    SecretId id = SecretId.of(module, key, version);
    SecretVersionRef current = current(module, key, version);
    boolean unsettled =
        rotations().open(id).stream()
            .anyMatch(each ->
                each.phase() != Rotation.Phase.WAITING
                    || (each.to().equals(version) && !each.restores()));
    List<Problem> rejection =
        version.equals(current)
            ? List.of()
            : rotations()
                .firstTo(version)
                .filter(each -> each.phase() == Rotation.Phase.REJECTED)
                .map(Rotation::problems)
                .orElse(List.of());
    return new SecretVersionReadiness(current, unsettled, rejection);
  }

  public void delete(SecretId id) {
    for (String table : List.of("secrets", "secret_versions", "rotations")) {
      sql.run("DELETE FROM " + table + OF_SECRET, id);
    }
  }

  static SecretId readId(ResultSet row) throws SQLException {
    String module = row.getString(2);
    return new SecretId(row.getString(1), module.isEmpty() ? null : module, row.getString(3));
  }

  private static SecretVersionRef ref(SecretId secret, int number, String id) {
    return new SecretVersionRef(number, id, secret.module() == null ? secret.name() : null);
  }
}
