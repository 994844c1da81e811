package dev.muster.store.database;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** A database in one file, for one controller. */
public record Sqlite(Path file) implements Database {
  // Left to itself, the driver copies its library to /tmp at each start: that may be mounted
  // noexec, and a process that is killed leaves its copy there.
  static {
    Path jar = Path.of(System.getProperty("java.class.path").split(File.pathSeparator, 2)[0]);
    Path library = jar.resolveSibling("libsqlitejdbc.so");
    if (Files.isRegularFile(library)) {
      System.setProperty("org.sqlite.lib.path", String.valueOf(library.getParent()));
    }
  }

  private static final long WORTH_SHRINKING_BYTES = 16L * 1024 * 1024;

  /** All else waits for the copy. */
  private static final long MOST_COPIED_BYTES = 128L * 1024 * 1024;

  /** The one in a store's folder. */
  public static Sqlite in(Path folder) {
    return new Sqlite(folder.resolve("muster.db"));
  }

  @Override
  public SQLiteDataSource source() {
    SQLiteConfig config = new SQLiteConfig();
    config.setJournalMode(SQLiteConfig.JournalMode.WAL);
    config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
    // In KiB. It holds the indexes that each pass reads, at 100,000 assignments.
    config.setCacheSize(-16_384);
    config.enforceForeignKeys(true);
    // Otherwise each INSERT leaves a query open for as long as it is kept prepared, and VACUUM
    // fails.
    config.setGetGeneratedKeys(false);
    SQLiteDataSource source = new SQLiteDataSource(config);
    source.setUrl("jdbc:sqlite:" + file.toUri());
    return source;
  }

  @Override
  public void scrub(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("VACUUM");
      statement.execute("PRAGMA wal_checkpoint(TRUNCATE)");
    }
  }

  /**
   * SQLite only reuses the pages of deleted rows. Copying the rest pays once most of the file is
   * free.
   */
  @Override
  public void shrink(Connection connection) throws SQLException {
    boolean sparse;
    try (Statement statement = connection.createStatement();
        ResultSet row =
            statement.executeQuery(
                "SELECT freelist_count * page_size, page_count * page_size FROM pragma_freelist_count, pragma_page_count, pragma_page_size")) {
      sparse =
          row.next()
              && row.getLong(1) > Math.max(WORTH_SHRINKING_BYTES, row.getLong(2) / 2)
              && row.getLong(2) - row.getLong(1) < MOST_COPIED_BYTES;
    }
    if (sparse) {
      scrub(connection);
    }
  }

  @Override
  public String toString() {
    return String.valueOf(file.getParent());
  }
}
