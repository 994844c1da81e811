package dev.muster.store.table;

import dev.muster.model.ModuleId;
import dev.muster.support.DataKey;
import dev.muster.support.Json;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Runs statements with positional values. See {@link StatementCache#execute} for the values. */
public record Sql(StatementCache statements, DataKey key, Unsealer unsealer) {
  /** Matches the rows of one module. */
  static final String OF_MODULE = " WHERE org = ? AND module = ?";

  /** Reads the current row of a result. */
  public interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  public Connection connection() {
    return statements.connection();
  }

  public int run(String statement, @Nullable Object... values) {
    return execute(PreparedStatement::executeUpdate, statement, values);
  }

  public <T> List<T> list(Row<T> reader, String query, @Nullable Object... values) {
    return execute(
        prepared -> {
          List<T> found = new ArrayList<>();
          try (ResultSet row = prepared.executeQuery()) {
            while (row.next()) {
              found.add(reader.read(row));
            }
          }
          return found;
        },
        query,
        values);
  }

  <T> Optional<T> first(Row<T> reader, String query, @Nullable Object... values) {
    return list(reader, query, values).stream().findFirst();
  }

  /** The rows by their first column. */
  <T> SortedMap<String, T> map(Row<T> reader, String query, @Nullable Object... values) {
    SortedMap<String, T> all = new TreeMap<>();
    list(row -> Map.entry(row.getString(1), reader.read(row)), query, values)
        .forEach(entry -> all.put(entry.getKey(), entry.getValue()));
    return all;
  }

  List<String> texts(String query, @Nullable Object... values) {
    return list(row -> row.getString(1), query, values);
  }

  Optional<String> firstText(String query, @Nullable Object... values) {
    return texts(query, values).stream().findFirst();
  }

  List<ModuleId> modules(String query, @Nullable Object... values) {
    return list(row -> new ModuleId(row.getString(1), row.getString(2)), query, values);
  }

  /** The first column of each row, read as JSON. */
  <T> List<T> parsed(Class<T> type, String query, @Nullable Object... values) {
    return texts(query, values).stream().map(body -> Json.read(body, type)).toList();
  }

  <T> Optional<T> firstParsed(Class<T> type, String query, @Nullable Object... values) {
    return parsed(type, query, values).stream().findFirst();
  }

  /** The first column of the first row; 0 if there is none, or it is null. */
  long number(String query, @Nullable Object... values) {
    return first(row -> row.getLong(1), query, values).orElse(0L);
  }

  /** The first column of each row, decrypted. */
  <T> List<T> unsealed(Class<T> type, String query, @Nullable Object... values) {
    return list(row -> unseal(row.getBytes(1), type), query, values);
  }

  <T> Optional<T> firstUnsealed(Class<T> type, String query, @Nullable Object... values) {
    return unsealed(type, query, values).stream().findFirst();
  }

  <T> T unseal(byte[] sealed, Class<T> type) {
    return unsealer.of(sealed, type, key);
  }

  byte[] seal(Object value) {
    return key.encryptJson(value);
  }

  private <T> T execute(StatementCache.Use<T> use, String text, @Nullable Object[] values) {
    try {
      return statements.execute(use, text, values);
    } catch (SQLException e) {
      throw new StatementCache.Failed(e);
    }
  }
}
