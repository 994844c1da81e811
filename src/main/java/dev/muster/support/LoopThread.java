package dev.muster.support;

import static java.util.Objects.requireNonNull;

import dev.muster.model.ClockReading;
import dev.muster.model.ProblemException;
import java.time.Instant;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls a {@code step(now)} repeatedly on its own thread. Events only make it run sooner. */
public final class LoopThread implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LoopThread.class);
  private static final long ORIGIN = System.nanoTime();
  private static final long LONGEST_SLEEP_MILLIS = 5_000;
  private static final long RETRY_MILLIS = 1_000;

  /** One pass over the current state. */
  @FunctionalInterface
  public interface Step {
    /** Returns the time at which the next pass is due, if nothing happens before. */
    long step(ClockReading now);
  }

  private final String name;
  private final ThreadFactory threads;
  private final AtomicBoolean woken = new AtomicBoolean();
  private volatile @Nullable Thread thread;
  private volatile boolean closed;

  public LoopThread(String name) {
    this(name, Thread.ofPlatform().name(name).daemon().factory());
  }

  public LoopThread(String name, ThreadFactory threads) {
    this.name = name;
    this.threads = threads;
  }

  public static ClockReading now() {
    return new ClockReading((System.nanoTime() - ORIGIN) / 1_000_000, Instant.now());
  }

  public void start(Step step) {
    Thread runner = requireNonNull(threads.newThread(() -> run(step)));
    thread = runner;
    runner.start();
  }

  public void wake() {
    woken.set(true);
    LockSupport.unpark(thread);
  }

  private void run(Step step) {
    while (!closed) {
      woken.set(false);
      ClockReading now = now();
      long due;
      try {
        due = Math.min(step.step(now), now.millis() + LONGEST_SLEEP_MILLIS);
      } catch (ProblemException e) {
        LOG.warn("a pass of the {} loop failed: {}", name, e.getMessage());
        due = now.millis() + RETRY_MILLIS;
      } catch (RuntimeException | StackOverflowError | LinkageError e) {
        // Keep going: a process with a dead loop still answers, so nothing would restart it.
        LOG.error("a pass of the {} loop failed", name, e);
        due = now.millis() + RETRY_MILLIS;
      }
      while (!woken.get() && !closed && now().millis() < due) {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(due - now().millis()));
      }
    }
  }

  /** Lets the current pass end, and starts no other. */
  @Override
  public void close() {
    closed = true;
    wake();
    Thread runner = thread;
    try {
      if (runner != null) {
        runner.join(LONGEST_SLEEP_MILLIS);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
