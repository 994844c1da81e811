package dev.muster.store;

import dev.muster.store.database.Database;
import dev.muster.store.table.DecodedCache;
import dev.muster.store.table.StatementCache;
import dev.muster.store.table.Unsealer;
import java.sql.Connection;
import java.sql.SQLException;

/** A second connection, on which queries see the last commit and wait for no transaction. */
final class ReadConnection implements AutoCloseable {
  private final Connection connection;
  final StatementCache statements;
  final Unsealer unsealer;

  ReadConnection(Database database, DecodedCache cache) throws SQLException {
    unsealer = new Unsealer(cache);
    connection = database.connect();
    statements = new StatementCache(connection);
  }

  @Override
  public void close() {
    try {
      connection.abort(Runnable::run);
      connection.close();
    } catch (SQLException alreadyLost) {
      // It never writes, so nothing is lost.
    }
  }
}
