package dev.muster.engine.usage;

import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.model.ModuleId;
import dev.muster.model.report.UsageMinute;
import dev.muster.model.traffic.RequestCounts;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a reading each minute, off the loop, and more while somebody looks. The history stays in
 * this engine's memory, so it costs the controller nothing until it is asked for.
 */
public final class UsageRecorder {
  private static final Logger LOG = LoggerFactory.getLogger(UsageRecorder.class);
  private static final long MINUTE = 60_000;

  /** Longer than the time between two heartbeats, so that some pass falls into it. */
  private static final long END_OF_MINUTE = 6_000;

  private static final long WHILE_WATCHED = 5_000;

  private final NodeRuntimes runtimes;
  private final Executor executor;
  private final UsageHistory history;
  private volatile long minute;
  private volatile boolean watched;
  private volatile boolean reading;
  private long readAt;

  public UsageRecorder(NodeRuntimes runtimes, Executor executor, long now) {
    this.runtimes = runtimes;
    this.executor = executor;
    minute = Math.floorDiv(now, MINUTE);
    history = new UsageHistory(minute);
    readAt = now;
  }

  /** Starts a reading if one is due. It asks for no pass, since the heartbeats cause enough. */
  public void step(long now) {
    long current = Math.floorDiv(now, MINUTE);
    minute = current;
    boolean due = endsBy(now) != endsBy(readAt) || (watched && now - readAt >= WHILE_WATCHED);
    if (due) {
      history.forgetOld(current);
    }
    if (due && !reading) {
      reading = true;
      watched = false;
      readAt = now;
      executor.execute(() -> read(current));
    }
  }

  public void count(ModuleId module, RequestCounts counts) {
    history.addRequests(minute, module, counts);
  }

  /** {@code module} is null for the machine. It never blocks. */
  public List<UsageMinute> lastHour(String org, @Nullable String module) {
    watched = true;
    return module == null
        ? history.ofMachine(minute, org)
        : history.ofModule(minute, new ModuleId(org, module));
  }

  private static long endsBy(long time) {
    return Math.floorDiv(time + END_OF_MINUTE, MINUTE);
  }

  private void read(long into) {
    try {
      history.addReplicas(into, UsageMeter.read(runtimes, null));
      history.addMachine(into, runtimes.upkeep().usage());
    } catch (RuntimeException e) {
      // The charts show the gap.
      LOG.debug("cannot measure this node", e);
    } finally {
      reading = false;
    }
  }
}
