package dev.muster.testbed;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestInstanceFactoryContext;
import org.junit.jupiter.api.extension.TestInstancePreConstructCallback;
import org.junit.jupiter.api.parallel.Execution;

/**
 * Lets another system test begin only while the cores have time to spare. Health checks, load and
 * polling cost by the second, so tests that queue for a core also make more work.
 */
public final class Turns
    implements TestInstancePreConstructCallback, BeforeAllCallback, BeforeEachCallback {
  /**
   * The tag of a long story on a whole fleet. Six at once leave no time for anything but their
   * checks.
   */
  public static final String HEAVY = "heavy";

  private static final int MOST_AT_ONCE = 6;
  private static final int ALWAYS_AT_ONCE = Runtime.getRuntime().availableProcessors();
  private static final double SPARE_SHARE = 0.2;
  private static final Duration LOOK = Duration.ofMillis(1_500);
  private static final Lock DOOR = new ReentrantLock(true);
  private static final Semaphore HEAVY_TURNS = new Semaphore(ALWAYS_AT_ONCE, true);
  private static final AtomicInteger RUNNING = new AtomicInteger();

  /** The kernel's counts for all cores. What runs niced gives way, and so counts as spare. */
  private record Ticks(long spare, long all) {
    static Ticks now() {
      try (Stream<String> lines = Files.lines(Path.of("/proc/stat"))) {
        long[] ticks =
            Stream.of(lines.findFirst().orElseThrow().split(" +"))
                .skip(1)
                .mapToLong(Long::parseLong)
                .toArray();
        return new Ticks(ticks[1] + ticks[3] + ticks[4], LongStream.of(ticks).sum());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    double spareShareSince(Ticks before) {
      return (double) (spare - before.spare) / (all - before.all);
    }
  }

  /** A class with one instance makes that before its {@code beforeAll}. */
  @Override
  public void preConstructTestInstance(
      TestInstanceFactoryContext factory, ExtensionContext context) {
    beforeAll(context);
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    if (!runsMethodsSideBySide(context)) {
      takeTurn(context);
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    if (runsMethodsSideBySide(context)) {
      takeTurn(context);
    }
  }

  private static boolean runsMethodsSideBySide(ExtensionContext context) {
    return context.getRequiredTestClass().isAnnotationPresent(Execution.class);
  }

  /** The turn ends when the context does. A context within one that has a turn shares that. */
  private static void takeTurn(ExtensionContext context) {
    if (context.getRequiredTestClass().getName().endsWith("IT")) {
      context
          .getStore(ExtensionContext.Namespace.create(Turns.class))
          .computeIfAbsent(
              Turns.class, _ -> context.getTags().contains(HEAVY) ? awaitHeavyTurn() : awaitTurn());
    }
  }

  /** These take longest, so they do not queue behind the others. */
  private static AutoCloseable awaitHeavyTurn() {
    HEAVY_TURNS.acquireUninterruptibly();
    RUNNING.incrementAndGet();
    return () -> {
      RUNNING.decrementAndGet();
      HEAVY_TURNS.release();
    };
  }

  private static AutoCloseable awaitTurn() {
    DOOR.lock();
    try {
      Ticks[] last = {Ticks.now()};
      if (RUNNING.get() >= ALWAYS_AT_ONCE) {
        await()
            .forever()
            .pollInSameThread()
            .pollInterval(LOOK)
            .until(() -> {
              Ticks before = last[0];
              last[0] = Ticks.now();
              return RUNNING.get() < ALWAYS_AT_ONCE
                  || (RUNNING.get() < MOST_AT_ONCE
                      && last[0].spareShareSince(before) >= SPARE_SHARE);
            });
      }
      RUNNING.incrementAndGet();
      return RUNNING::decrementAndGet;
    } finally {
      DOOR.unlock();
    }
  }
}
