package dev.muster.daemon.process;

import dev.muster.home.Home;
import dev.muster.home.LogFormat;
import dev.muster.model.ProblemException;
import java.io.IOException;
import java.util.logging.ConsoleHandler;
import java.util.logging.FileHandler;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;

/** Sends the process's own log to standard error, or to a file of bounded size. */
public final class LogSetup {
  private static final int MAX_BYTES = 4 * 1024 * 1024;

  /** A strong reference, since a logger that is garbage-collected loses its level. */
  private static final java.util.logging.Logger OWN =
      java.util.logging.Logger.getLogger("dev.muster");

  private LogSetup() {}

  public static void toFile(Home home) throws IOException {
    to(new FileHandler(home.log().toString().replace("%", "%%"), MAX_BYTES, 1, true), home);
  }

  /** For a command that uses the store, and prints only its own result. */
  public static void off() {
    LogManager.getLogManager().reset();
  }

  public static void toStandardError(Home home) {
    to(new ConsoleHandler(), home);
  }

  private static void to(Handler handler, Home home) {
    System.setProperty(
        "java.util.logging.SimpleFormatter.format", "%1$tFT%1$tT.%1$tL%1$tz %4$s %5$s%6$s%n");
    LogManager.getLogManager().reset();
    handler.setFormatter(
        LogFormat.of(home, System.getenv()) == LogFormat.JSON
            ? new JsonLogFormatter()
            : new SimpleFormatter());
    handler.setFilter(LogSetup::withoutExpectedTrace);
    java.util.logging.Logger root = java.util.logging.Logger.getLogger("");
    root.addHandler(handler);
    root.setLevel(Level.WARNING);
    OWN.setLevel(Level.INFO);
  }

  /** A stack trace is for a broken invariant. An expected error says all in its message. */
  static boolean withoutExpectedTrace(LogRecord entry) {
    if (entry.getThrown() instanceof ProblemException expected) {
      entry.setMessage(entry.getMessage() + ": " + expected.getMessage());
      entry.setThrown(null);
    }
    return true;
  }
}
