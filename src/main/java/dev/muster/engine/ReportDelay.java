package dev.muster.engine;

import dev.muster.engine.reconcile.ReconcileResult;
import dev.muster.model.ClockReading;
import java.util.List;

/** Delays a report while more information is about to arrive. */
final class ReportDelay {
  /** How long a new engine waits for its runtimes before it reports them unreachable. */
  private static final long STARTUP_MILLIS = 2_000;

  /** How long a statement waits for a fault's log lines, so that one fault makes one statement. */
  private static final long LOGS_MILLIS = 500;

  /** During work, changes within this time share one report. Failures are sent at once. */
  private static final long BATCH_MILLIS = 200;

  private final long startedAt;
  private long logsDueAt = ClockReading.NEVER;
  private long batchEnd = ClockReading.NEVER;

  ReportDelay(long startedAt) {
    this.startedAt = startedAt;
  }

  /** When to report. If that is now, the next change begins a new batch. */
  long dueAt(List<AssignmentRuntimeState> held, List<ReconcileResult> decisions, long now) {
    boolean reading = held.stream().anyMatch(AssignmentRuntimeState::isReadingLogs);
    logsDueAt = reading ? Math.min(logsDueAt, now + LOGS_MILLIS) : ClockReading.NEVER;
    boolean blind = decisions.stream().anyMatch(decision -> decision.health().unknown() != null);
    boolean batching =
        (held.stream().anyMatch(AssignmentRuntimeState::isBusy)
                || decisions.stream().anyMatch(decision -> decision.wakeAt() <= now + 1))
            && decisions.stream().noneMatch(decision -> decision.health().saysUnhealthy());
    batchEnd = batching ? Math.min(batchEnd, now + BATCH_MILLIS) : ClockReading.NEVER;
    long complete = Math.max(reading ? logsDueAt : now, batching ? batchEnd : now);
    long due = Math.max(complete, blind ? startedAt + STARTUP_MILLIS : now);
    if (due <= now) {
      batchEnd = ClockReading.NEVER;
    }
    return due;
  }
}
