package dev.muster.store;

import static dev.muster.model.ProblemCode.*;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.state.Mesh;
import dev.muster.store.database.Database;
import dev.muster.store.database.LeadershipTerm;
import dev.muster.store.database.Lease;
import dev.muster.store.database.Sqlite;
import dev.muster.store.table.DecodedCache;
import dev.muster.store.table.MeshAndOrgTable;
import dev.muster.store.table.Sql;
import dev.muster.store.table.StatementCache;
import dev.muster.store.table.Unsealer;
import dev.muster.support.AgeKey;
import dev.muster.support.DataKey;
import dev.muster.support.Failures;
import dev.muster.support.Randoms;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The database that holds all of a mesh's state. Transactions run one at a time, so none may wait
 * on anything. Queries run beside them.
 *
 * <p>A store that was opened for a term works only while that term holds the lease. It also ends as
 * soon as it cannot tell how a transaction ended, since state cached in memory could then be wrong.
 * It never connects again: the next term has a new store, and a new controller on it.
 */
public final class Store implements AutoCloseable {

  private static final Logger LOG = LoggerFactory.getLogger(Store.class);

  private static final ScopedValue<BiConsumer<Tx, Object>> WRITE_HOOK = ScopedValue.newInstance();

  /** Reads a consistent snapshot. */
  @FunctionalInterface
  public interface Reader<T> {
    T read(Connection connection, AgeKey storeKey) throws IOException, SQLException;
  }

  private final Database database;
  private final @Nullable LeadershipTerm term;
  private final Connection connection;
  private final Handle handle;
  private final StatementCache statements;
  private final StoreKeys keys;
  private final Mesh mesh;
  private final ReentrantLock lock = new ReentrantLock(true);

  private final ReentrantLock queryLock = new ReentrantLock(true);
  private volatile @Nullable ReadConnection reader;
  private final DecodedCache cache = new DecodedCache();
  private final Unsealer unsealer = new Unsealer(cache);
  private AgeKey storeKey;
  private DataKey dataKey;
  private volatile boolean over;
  private boolean closed;
  private volatile Consumer<Tx> repair = _ -> {};

  private Store(
      Path folder, Database database, @Nullable LeadershipTerm term, Connection connection)
      throws IOException, SQLException {
    this.database = database;
    this.term = term;
    this.connection = connection;
    this.handle = Jdbi.open(connection);
    this.statements = new StatementCache(connection);
    checkTerm();
    this.keys = new StoreKeys(folder, database);
    this.storeKey = keys.settle(handle);
    MeshAndOrgTable.Identity identity = MeshAndOrgTable.loadOrCreate(handle, storeKey);
    this.dataKey = identity.dataKey();
    this.mesh = identity.mesh();
  }

  /** Opens the store in a folder, making or migrating it as needed. */
  public static Store open(Path folder) {
    return open(folder, Sqlite.in(folder), null);
  }

  /**
   * Opens a store whose keys are in the folder, and whose tables are in {@code shared}.
   *
   * @param term null where no other controller can use the database
   */
  public static Store open(Path folder, Database shared, @Nullable LeadershipTerm term) {
    try {
      SafeFiles.privateDirectory(folder);
      Database database = term == null ? shared : shared.takeOver(term);
      Connection connection = database.connect();
      try {
        StoreBackups.beforeMigrating(folder, database, connection);
        // The backup may have taken long, and a migration needs the lease like any other write.
        if (term != null && !holds(term, new StatementCache(connection))) {
          throw notLeader();
        }
        database.migrate();
        return new Store(folder, database, term, connection);
      } catch (IOException | SQLException | RuntimeException e) {
        connection.close();
        throw e;
      }
    } catch (IOException | SQLException | JdbiException e) {
      throw Failures.cannot("open the store in " + shared, e);
    }
  }

  public Mesh mesh() {
    return mesh;
  }

  /** Whether it refuses every transaction from now on. */
  public boolean isOver() {
    return over;
  }

  /** Sets the work that repairs damaged rows. */
  public void repairWith(Consumer<Tx> work) {
    repair = work;
  }

  /** Gives the space of deleted rows back, if there is much of it. */
  public void shrink() {
    lock.lock();
    try {
      database.shrink(connection);
    } catch (SQLException e) {
      LOG.warn("cannot shrink the store: {}", Failures.reason(e));
    } finally {
      lock.unlock();
    }
  }

  /** Finds and repairs damaged rows. */
  public void repair() {
    transactOnce(
        tx -> {
          repair.accept(tx);
          return tx;
        },
        true);
  }

  /** Runs {@code work}, which must not write, on the last commit. It waits for no transaction. */
  public <T> T query(Function<Tx, T> work) {
    queryLock.lock();
    try {
      if (!over && !closed) {
        return querySnapshot(work);
      }
    } catch (SQLException | JdbiException e) {
      LOG.debug("a query failed, and is run as a transaction: {}", Failures.reason(e));
      closeReader();
    } catch (ProblemException e) {
      if (reader == null || !reader.unsealer.takeNewDamage()) {
        throw e;
      }
      reader.unsealer.forgetDamage();
    } finally {
      queryLock.unlock();
    }
    // Only a transaction repairs damage, and ends the term if the database is lost.
    return read(work);
  }

  public DecodedCache cache() {
    return cache;
  }

  private <T> T querySnapshot(Function<Tx, T> work) throws SQLException {
    ReadConnection open = reader == null ? new ReadConnection(database, cache) : reader;
    reader = open;
    open.statements.run(database.beginSnapshot());
    try {
      if (term != null && !holds(term, open.statements)) {
        throw new SQLException("the term is over");
      }
      open.unsealer.beginTransaction();
      return open.unsealer.unlessNewDamage(
          work.apply(new Tx(new Sql(open.statements, dataKey, open.unsealer), mesh, storeKey)));
    } finally {
      open.statements.run("ROLLBACK");
    }
  }

  private void closeReader() {
    Optional.ofNullable(reader).ifPresent(ReadConnection::close);
    reader = null;
  }

  /** Runs {@code work} in a transaction that is rolled back: for dry runs and the loops' reads. */
  public <T> T read(Function<Tx, T> work) {
    return transact(work, false);
  }

  public <T> T write(Function<Tx, T> work) {
    return transact(
        tx -> {
          T result = work.apply(tx);
          if (WRITE_HOOK.isBound()) {
            WRITE_HOOK.get().accept(tx, result);
          }
          return result;
        },
        true);
  }

  /** Ends each write that {@code work} makes on this thread by passing its result to the hook. */
  public <T> T withEachWrite(BiConsumer<Tx, Object> hook, Supplier<T> work) {
    return ScopedValue.where(WRITE_HOOK, hook).call(work::get);
  }

  public void update(Consumer<Tx> work) {
    write(tx -> {
      work.accept(tx);
      return tx;
    });
  }

  /** Reads on a connection of its own, so that transactions go on meanwhile. */
  public <T> T snapshot(Reader<T> reader) {
    try (Connection second = database.connect()) {
      second.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
      second.setAutoCommit(false);
      // The first read starts the snapshot. The lock keeps the key from changing meanwhile.
      AgeKey key =
          read(_ -> {
            try (Statement first = second.createStatement()) {
              first.executeQuery("SELECT id FROM mesh").close();
              return storeKey;
            } catch (SQLException e) {
              throw Failures.cannot("read the store", e);
            }
          });
      return reader.read(second, key);
    } catch (IOException | SQLException e) {
      throw Failures.cannot("read the store", e);
    }
  }

  /** Re-encrypts everything with new keys, and secret versions also to {@code breakGlass}. */
  public Rekeying.Count rekey(List<String> breakGlass) {
    lock.lock();
    // No query may read new rows with the old keys.
    queryLock.lock();
    try {
      checkTerm();
      AgeKey next = keys.next(handle);
      // This bypasses write(), whose hook would write under the old key.
      byte[] nextDataKey = Randoms.bytes(DataKey.BYTES);
      Rekeying.Count count =
          transactOnce(_ -> new Rekeying(sql(), storeKey).run(next, nextDataKey, breakGlass), true);
      // Switch to the new keys right after the commit, before anything can fail.
      storeKey = next;
      dataKey = new DataKey(nextDataKey);
      keys.settle(handle);
      return count;
    } catch (IOException | SQLException | JdbiException e) {
      over |= term != null;
      throw Failures.cannot("change the store's key", e);
    } finally {
      queryLock.unlock();
      lock.unlock();
    }
  }

  private Sql sql() {
    return new Sql(statements, dataKey, unsealer);
  }

  /** If the work meets a damaged row, undoes it, repairs the row and runs the work once more. */
  private <T> T transact(Function<Tx, T> work, boolean keep) {
    lock.lock();
    try {
      return transactOnce(work.andThen(unsealer::unlessNewDamage), keep);
    } catch (RuntimeException e) {
      if (!repairNewDamage()) {
        throw e;
      }
      return transactOnce(work, keep);
    } finally {
      repairNewDamage();
      lock.unlock();
    }
  }

  private boolean repairNewDamage() {
    try {
      if (unsealer.takeNewDamage()) {
        repair();
        return true;
      }
    } catch (RuntimeException e) {
      LOG.error("cannot repair the store", e);
      unsealer.takeNewDamage();
      unsealer.forgetDamage();
    }
    return false;
  }

  private <T> T transactOnce(Function<Tx, T> work, boolean keep) {
    lock.lock();
    boolean open = false;
    try {
      if (over) {
        throw notLeader();
      }
      open = true;
      statements.run("BEGIN");
      unsealer.beginTransaction();
      checkTerm();
      T result = work.apply(new Tx(sql(), mesh, storeKey));
      if (keep) {
        commit();
      } else {
        statements.run("ROLLBACK");
      }
      open = false;
      return result;
    } catch (JdbiException | SQLException e) {
      abandon();
      open = false;
      throw over ? notLeader() : Failures.cannot(keep ? "write to the store" : "read the store", e);
    } finally {
      if (open) {
        abandon();
      }
      lock.unlock();
    }
  }

  /** Fences writes. If the term ends after this check, the next leader ends the transaction. */
  private void checkTerm() throws SQLException {
    if (term != null && (over || !holds(term, statements))) {
      over = true;
      throw notLeader();
    }
  }

  private static boolean holds(LeadershipTerm term, StatementCache statements) throws SQLException {
    return statements.execute(
        query -> {
          try (ResultSet row = query.executeQuery()) {
            return Lease.isHeld(row, term);
          }
        },
        Lease.QUERY);
  }

  private void commit() throws SQLException {
    try {
      database.commit(connection);
    } catch (SQLException e) {
      if (term == null) {
        throw e;
      }
      over = true;
      throw Problem.of(
              OUTCOME_UNKNOWN,
              "the database did not confirm the change, so it may or may not be stored: "
                  + Failures.reason(e))
          .withHint(
              "Look at `muster status` once a controller leads again. Workloads keep running.")
          .exception(e);
    }
  }

  /**
   * Every loop and request gets this when the leader changes. It has no stack trace, since its
   * message names the cause.
   */
  private static ProblemException notLeader() {
    ProblemException over =
        Problem.of(NOT_LEADER, "this controller has lost its database or the lead")
            .withHint("Try again in a few seconds. Workloads keep running.")
            .exception();
    over.setStackTrace(new StackTraceElement[0]);
    return over;
  }

  private void abandon() {
    try {
      statements.run("ROLLBACK");
    } catch (SQLException e) {
      // The connection is lost, or SQLite has rolled back by itself, as it does on a full disk.
      over |= term != null;
    }
  }

  /** Ends the store now, even while a transaction waits for a database that does not answer. */
  public void abort() {
    over = true;
    closeReader();
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      throw Failures.cannot("close the store", e);
    }
  }

  @Override
  public void close() {
    queryLock.lock();
    try {
      closeReader();
      closed = true;
    } finally {
      queryLock.unlock();
    }
    lock.lock();
    try {
      connection.close();
    } catch (SQLException e) {
      throw Failures.cannot("close the store", e);
    } finally {
      lock.unlock();
    }
  }
}
