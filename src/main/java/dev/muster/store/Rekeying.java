package dev.muster.store;

import dev.muster.model.Bytes;
import dev.muster.model.ProblemException;
import dev.muster.store.dump.Schema;
import dev.muster.store.table.ControllerTable;
import dev.muster.store.table.DecodedCache;
import dev.muster.store.table.Sql;
import dev.muster.store.table.Unsealer;
import dev.muster.support.AgeKey;
import dev.muster.support.DataKey;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Moves the store to a new store key and a new data key, within one transaction. */
public final class Rekeying {
  /**
   * What was re-encrypted.
   *
   * @param damaged how many values the old keys could not decrypt; they are left as they were
   */
  public record Count(int versions, int damaged) {}

  private final Sql sql;
  private final AgeKey oldKey;
  private int damaged;

  Rekeying(Sql sql, AgeKey oldKey) {
    this.sql = sql;
    this.oldKey = oldKey;
  }

  Count run(AgeKey newKey, byte[] fresh, List<String> breakGlass) {
    DataKey dataKey = new DataKey(fresh);
    List<String> recipients =
        Stream.concat(Stream.of(newKey.recipient()), breakGlass.stream()).toList();
    int versions = 0;
    for (Schema.Table table : Schema.tablesOf(sql.connection())) {
      for (String column : table.binaryColumns()) {
        switch (column) {
          case "data_key" ->
              rewrite(table, column, _ -> AgeKey.seal(newKey.recipient(), fresh).toArray());
          case "age" ->
              versions +=
                  rewrite(
                      table,
                      column,
                      file -> AgeKey.seal(recipients, oldKey.open(Bytes.of(file))).toArray());
          default -> rewrite(table, column, stored -> dataKey.encrypt(sql.key().decrypt(stored)));
        }
      }
    }
    ControllerTable controllers =
        new ControllerTable(
            new Sql(sql.statements(), dataKey, new Unsealer(new DecodedCache())), newKey);
    controllers.keys().forEach(controllers::save);
    sql.run("DELETE FROM break_glass");
    breakGlass.forEach(
        recipient -> sql.run("INSERT INTO break_glass (recipient) VALUES (?)", recipient));
    return new Count(versions, damaged);
  }

  /** A row at a time, since bundles are large. The names come from the schema. */
  private int rewrite(Schema.Table table, String column, UnaryOperator<byte[]> change) {
    String ofRow =
        table.key().stream()
            .map(name -> name + " = ?")
            .collect(Collectors.joining(" AND ", " WHERE ", ""));
    int count = 0;
    for (List<Object> key : keys(table, column)) {
      byte[] stored =
          sql.list(
                  row -> row.getBytes(1),
                  "SELECT " + column + " FROM " + table.name() + ofRow,
                  key.toArray())
              .getFirst();
      try {
        sql.run(
            "UPDATE " + table.name() + " SET " + column + " = ?" + ofRow,
            Stream.concat(Stream.of((Object) change.apply(stored)), key.stream()).toArray());
        count++;
      } catch (ProblemException e) {
        damaged++;
      }
    }
    return count;
  }

  private List<List<Object>> keys(Schema.Table table, String column) {
    return sql.list(
        row -> {
          List<Object> key = new ArrayList<>();
          for (int place = 1; place <= table.key().size(); place++) {
            key.add(row.getObject(place));
          }
          return key;
        },
        "SELECT %s FROM %s WHERE %s IS NOT NULL"
            .formatted(String.join(", ", table.key()), table.name(), column));
  }
}
