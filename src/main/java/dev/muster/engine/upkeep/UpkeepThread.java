package dev.muster.engine.upkeep;

import static java.util.function.Predicate.not;

import dev.muster.engine.docker.image.ImagePruner;
import dev.muster.engine.runtime.DiskUpkeep;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.report.DiskUsage;
import dev.muster.model.report.NodeUsage;
import dev.muster.model.report.PrunedItem;
import dev.muster.support.Failures;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the disks and prunes images, on a thread of its own. */
public final class UpkeepThread implements DiskUpkeep, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(UpkeepThread.class);
  private static final Duration LOOK_EVERY = Duration.ofSeconds(10);
  private static final Duration PRUNE_EVERY = Duration.ofMinutes(10);

  private final Path home;
  private final ImagePruner images;
  private final LogArchive logs;
  private final Runnable wake;
  private final Semaphore changed = new Semaphore(0);
  private final Queue<ModuleWorkload> passed = new ConcurrentLinkedQueue<>();
  private final Thread thread = Thread.ofPlatform().daemon().name("upkeep").unstarted(this::run);

  /** Null until the engine has said what it runs. */
  private volatile @Nullable Map<ModuleWorkload, Boolean> assignments;

  private volatile List<String> shortages = List.of();

  public UpkeepThread(Path home, ImagePruner images, LogArchive logs, Runnable wake) {
    this.home = home;
    this.images = images;
    this.logs = logs;
    this.wake = wake;
  }

  public void start() {
    thread.start();
  }

  @Override
  public List<String> shortages() {
    return shortages;
  }

  @Override
  public void follow(Map<ModuleWorkload, Boolean> now) {
    now.entrySet().stream()
        .filter(Map.Entry::getValue)
        .map(Map.Entry::getKey)
        .filter(not(passed::contains))
        .forEach(passed::add);
    assignments = now;
    // Pruning waits until every order has passed, so that it does not slow a deployment.
    if (!now.containsValue(false)) {
      changed.release();
    }
  }

  @Override
  public NodeUsage usage() {
    try {
      return MachineMeter.usage(disks());
    } catch (IOException e) {
      throw Failures.cannot("measure this machine", e);
    }
  }

  @Override
  public List<PrunedItem> prune(boolean dryRun) {
    return prune(ImagePruner.KEPT_WHEN_SHORT, dryRun);
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private synchronized List<PrunedItem> prune(int kept, boolean dryRun) {
    Map<ModuleWorkload, Boolean> known = assignments;
    for (ModuleWorkload next = passed.peek(); next != null; next = passed.peek()) {
      images.notePassed(next);
      passed.remove();
    }
    return known == null ? List.of() : images.prune(known.keySet(), kept, dryRun);
  }

  private void run() {
    long pruneAt = System.nanoTime() + PRUNE_EVERY.toNanos();
    try {
      for (boolean due = false;
          true;
          due = changed.tryAcquire(LOOK_EVERY.toMillis(), TimeUnit.MILLISECONDS)) {
        changed.drainPermits();
        try {
          if (look() || due || System.nanoTime() - pruneAt > 0) {
            pruneAt = System.nanoTime() + PRUNE_EVERY.toNanos();
            logs.trimAll();
            prune(shortages.isEmpty() ? ImagePruner.KEPT : ImagePruner.KEPT_WHEN_SHORT, false);
          }
        } catch (IOException | RuntimeException e) {
          LOG.warn("cannot remove old images and logs: {}", Failures.reason(e));
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns whether a disk has just become short. */
  private boolean look() throws IOException {
    List<String> before = shortages;
    shortages = disks().stream().flatMap(disk -> disk.shortage().stream()).toList();
    if (!shortages.equals(before)) {
      wake.run();
    }
    return before.isEmpty() && !shortages.isEmpty();
  }

  private List<DiskUsage> disks() throws IOException {
    return MachineMeter.disks(Stream.concat(images.storage().stream(), Stream.of(home)).toList());
  }
}
