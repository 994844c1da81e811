package dev.muster.bus;

import dev.muster.model.ClockReading;
import dev.muster.model.access.HostPort;
import dev.muster.support.Failures;
import dev.muster.support.LoopThread;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one {@code nats-server} running with the configuration that is wanted now. */
public final class NatsServer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(NatsServer.class);
  private static final long RETRY_MILLIS = 1_000;

  private final Path program;
  private final Path folder;
  private final Supplier<NatsConfig> wanted;
  private final LoopThread loop = new LoopThread("bus keeper");

  /** A reload checks every user and connection again, so nodes that join together share one. */
  private final CoalescedRuns refreshes = new CoalescedRuns(this::tryConverge);

  private @Nullable NatsProcess process;
  private @Nullable NatsConfig applied;
  private volatile @Nullable String trouble;
  private long retryAt;
  private boolean closed;

  public NatsServer(Path program, Path folder, Supplier<NatsConfig> wanted) {
    this.program = program;
    this.folder = folder;
    this.wanted = wanted;
  }

  /** Ends the server that a killed {@code serve} left in this folder, if there is one. */
  public static void stopLeftover(Path folder) throws IOException {
    NatsProcess.stopLeftover(folder);
  }

  /** Whether {@link #start} may keep the server that a killed {@code serve} left here. */
  public static boolean isLeftOn(Path folder, HostPort listen) throws IOException {
    return NatsProcess.isLeftOn(folder, listen);
  }

  /**
   * Returns once it accepts connections. From then on it is started again whenever it ends. A
   * server that a killed {@code serve} left is kept, so that no node has to connect again.
   */
  public synchronized void start() {
    try {
      process =
          NatsProcess.adopt(program, SafeFiles.privateDirectory(folder), loop::wake).orElse(null);
      if (process == null) {
        stopLeftover(folder);
      }
      converge();
    } catch (IOException e) {
      throw Failures.cannot("start the bus", e);
    }
    loop.start(this::step);
  }

  /** Returns once no server runs with an earlier configuration. */
  public void refresh() {
    refreshes.await();
  }

  private synchronized void tryConverge() {
    try {
      converge();
      trouble = null;
    } catch (IOException e) {
      if (!Failures.reason(e).equals(trouble)) {
        LOG.error("cannot start the bus, retrying: {}", Failures.reason(e));
      }
      trouble = Failures.reason(e);
    }
  }

  /** Why the last attempt to start it failed; empty if it succeeded. */
  public Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  private synchronized long step(ClockReading now) {
    if (now.millis() < retryAt) {
      return retryAt;
    }
    retryAt = now.millis() + RETRY_MILLIS;
    tryConverge();
    return trouble == null ? ClockReading.NEVER : retryAt;
  }

  private void converge() throws IOException {
    if (closed) {
      return;
    }
    NatsConfig config = wanted.get();
    if (process != null && !process.isAlive()) {
      LOG.warn("nats-server has ended, and is started again");
      process = null;
    }
    if (process != null && !config.equals(applied)) {
      try {
        config.writeTo(folder);
        process.reload();
      } catch (IOException e) {
        // With the old configuration it may still accept a node that has been removed.
        LOG.warn("the bus did not reload, and is started again: {}", Failures.reason(e));
        process.stop();
        process = null;
      }
    }
    if (process == null) {
      config.writeTo(folder);
      process = NatsProcess.start(program, folder, config, loop::wake);
    }
    applied = config;
  }

  @Override
  public void close() {
    loop.close();
    synchronized (this) {
      closed = true;
      if (process != null) {
        process.stop();
      }
    }
  }
}
