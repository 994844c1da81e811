package dev.muster.engine.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.disk.JobJournal;
import dev.muster.engine.runtime.ExitStatus;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.ClockReading;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.HealthCheck;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.support.PolledTask;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes one run from its due time to its record. Its container is made first, then the attempt is
 * journalled, and only then is it started. So after a crash, a journalled attempt either shows in
 * its runtime, or has not started.
 */
final class RunInProgress {
  private static final long LONGEST_RETRY_SECONDS = 60;
  private static final long STOP_AGAIN_MILLIS = 1_000;

  private enum Step {
    CREATE,
    START,
    STOP,
    READ
  }

  private final ResourceOwner owner;
  private final String term;
  private final RunActions actions;
  private JobRun record;
  private JobJournal.@Nullable Attempt attempt;

  /** What is being made, or has been, for an attempt that is not journalled yet. */
  private @Nullable ServicePlan draft;

  private @Nullable PolledTask<RunActions.Result> work;
  private RunActions.@Nullable Result done;
  private Step step = Step.CREATE;
  private long restUntil = Long.MIN_VALUE;

  /** By this engine's clock; null until it has looked at the attempt. */
  private @Nullable Long began;

  private @Nullable Duration took;

  RunInProgress(ResourceOwner owner, JobJournal.OpenRun stored, RunActions actions) {
    this.owner = owner;
    this.actions = actions;
    term = stored.term();
    record = stored.record();
    attempt = stored.attempt();
  }

  JobJournal.OpenRun stored() {
    return new JobJournal.OpenRun(term, record, attempt);
  }

  JobRun record() {
    return record;
  }

  @Nullable ServicePlan plan() {
    return attempt == null ? draft : attempt.plan();
  }

  /** Whether it only waits for its turn. */
  boolean isQueued() {
    return !record.hasBegun() && draft == null;
  }

  /** Takes the result of its work, which has to come before the runtimes are looked at. */
  void collect() {
    if (work != null) {
      work.result()
          .ifPresent(result -> {
            done = result;
            work = null;
          });
    }
  }

  /** Has it end for this reason, unless it ends by itself first. */
  void cancel(String why) {
    if (attempt != null) {
      stopAs(JobRun.Outcome.FAILED, why);
    } else if (work == null) {
      record =
          record.hasBegun()
              ? record.ended(JobRun.Outcome.FAILED, record.detail() + "; " + why)
              : record.ended(JobRun.Outcome.SKIPPED, why);
    }
  }

  /**
   * Returns when it is next due.
   *
   * @param next the plan for a new attempt; null while none may start
   * @param journal stores the job, and says what went wrong if it could not
   */
  long step(JobView view, @Nullable ServicePlan next, Supplier<Optional<String>> journal) {
    if (work != null || !record.isOpen()) {
      return ClockReading.NEVER;
    }
    if (view.now().millis() < restUntil) {
      return restUntil;
    }
    if (attempt == null) {
      prepare(view, next, journal);
      return ClockReading.NEVER;
    }
    return view.canSee(attempt.plan()) ? follow(attempt, view, journal) : ClockReading.NEVER;
  }

  private void prepare(
      JobView view, @Nullable ServicePlan next, Supplier<Optional<String>> journal) {
    ServicePlan wanted = next == null ? null : named(next);
    RunActions.Result created = done;
    if (wanted == null) {
      return;
    }
    if (created == null || !wanted.equals(draft)) {
      draft = wanted;
      begin(Step.CREATE, actions.create(owner, wanted));
      return;
    }
    ClockReading now = view.now();
    draft = null;
    done = null;
    began = now.millis();
    record =
        record
            .with()
            .attempts(record.attempts() + 1)
            .revision(requireNonNull(next).revision())
            .startedAt(requireNonNullElse(record.startedAt(), now.wall()))
            .build();
    attempt = new JobJournal.Attempt(wanted, now.wall(), null);
    Optional.ofNullable(created.failure())
        .map(RunInProgress::told)
        .or(journal)
        .ifPresentOrElse(
            why -> end(JobRun.Outcome.FAILED, "it could not start: " + why, null, List.of(), now),
            () -> begin(Step.START, actions.start(owner, wanted)));
  }

  private long follow(
      JobJournal.Attempt current, JobView view, Supplier<Optional<String>> journal) {
    ClockReading now = view.now();
    ServicePlan plan = current.plan();
    Duration timeout = plan.schedule().timeout();
    boolean watched = began != null;
    if (began == null) {
      long elapsed = Duration.between(current.since(), now.wall()).toMillis();
      began = now.millis() - Math.clamp(elapsed, 0, timeout.toMillis());
    }
    long deadline = began + timeout.toMillis();
    RunActions.Result result = done;
    done = null;
    ReplicaInstance instance = view.instanceOf(plan);
    if (instance == null || instance.run().isEmpty()) {
      withoutRun(current, instance, result, now);
    } else if (instance.running()) {
      if (now.millis() >= deadline) {
        stopAs(JobRun.Outcome.TIMED_OUT, "it ran for longer than " + Words.duration(timeout));
      }
      if (requireNonNull(attempt).ending() == null) {
        return deadline;
      }
      if (result != null && step == Step.STOP) {
        restUntil = now.millis() + STOP_AGAIN_MILLIS;
        return restUntil;
      }
      // A full disk must not keep it running.
      Optional<String> _ = journal.get();
      begin(Step.STOP, actions.stop(instance, plan));
    } else if (result == null || step != Step.READ) {
      took = watched ? Duration.ofMillis(now.millis() - began) : null;
      begin(Step.READ, actions.readOutput(instance));
    } else {
      judge(current, instance.exit(), result.output(), now);
    }
    return attempt == null && record.isOpen() ? restUntil : ClockReading.NEVER;
  }

  private void withoutRun(
      JobJournal.Attempt current,
      @Nullable ReplicaInstance instance,
      RunActions.@Nullable Result result,
      ClockReading now) {
    JobJournal.Ending ending = current.ending();
    if (result != null && step == Step.START && result.failure() != null) {
      end(
          JobRun.Outcome.FAILED,
          "it could not start: " + told(result.failure()),
          null,
          List.of(),
          now);
    } else if (instance == null
        && (step != Step.CREATE || current.plan().shape().has(RuntimeKind.Ability.CREATES_AHEAD))) {
      end(
          JobRun.Outcome.UNKNOWN,
          "it was removed before it gave its exit code",
          null,
          List.of(),
          now);
    } else if (ending != null) {
      end(ending.outcome(), ending.detail(), null, List.of(), now);
    } else {
      begin(Step.START, actions.start(owner, current.plan()));
    }
  }

  private void judge(
      JobJournal.Attempt current,
      @Nullable ExitStatus exit,
      List<String> output,
      ClockReading now) {
    Integer code = exit == null || exit.code() < 0 ? null : exit.code();
    boolean interrupted = exit != null && exit.interruption() != ExitStatus.Interruption.NONE;
    JobJournal.Ending ending = current.ending();
    if (ending != null) {
      end(ending.outcome(), ending.detail(), code, output, now);
    } else if (code == null
        || (interrupted && code == 0 && requireNonNull(exit).cause() == ExitStatus.Cause.UNKNOWN)) {
      end(
          JobRun.Outcome.UNKNOWN,
          "its machine or Docker has restarted, and may have cut it short",
          code,
          output,
          now);
    } else if (interrupted
        || (code == 0 && requireNonNull(exit).cause() == ExitStatus.Cause.OUTSIDE)) {
      end(JobRun.Outcome.FAILED, "it was stopped from outside", code, output, now);
    } else if (code == 0) {
      end(JobRun.Outcome.SUCCEEDED, null, code, output, now);
    } else {
      String why = requireNonNull(exit).outOfMemory() ? ", out of memory" : "";
      end(JobRun.Outcome.FAILED, "it exited with code " + code + why, code, output, now);
    }
  }

  /** Ends the attempt, and with it the run unless another is to follow. */
  private void end(
      JobRun.Outcome outcome,
      @Nullable String detail,
      @Nullable Integer code,
      List<String> output,
      ClockReading now) {
    JobJournal.Attempt last = requireNonNull(attempt);
    boolean again =
        (outcome == JobRun.Outcome.TIMED_OUT
                || (outcome == JobRun.Outcome.FAILED && last.ending() == null))
            && record.attempts() <= last.plan().schedule().retries();
    record =
        record
            .ended(again ? JobRun.Outcome.RUNNING : outcome, detail)
            .with()
            .exitCode(code)
            .duration(took)
            .output(output)
            .build();
    attempt = null;
    took = null;
    restUntil =
        now.millis()
            + 1_000 * Math.min(1L << Math.min(record.attempts(), 6), LONGEST_RETRY_SECONDS);
  }

  private static String told(Problem why) {
    return why.message() + (why.hint() == null ? "" : ". " + why.hint().replaceFirst("\\.$", ""));
  }

  private void stopAs(JobRun.Outcome outcome, String why) {
    if (attempt != null && attempt.ending() == null && step != Step.READ) {
      attempt =
          new JobJournal.Attempt(
              attempt.plan(), attempt.since(), new JobJournal.Ending(outcome, why));
    }
  }

  private void begin(Step next, PolledTask<RunActions.Result> task) {
    step = next;
    work = task;
    done = null;
  }

  /** The same attempt always gets the same name, so a container from before a crash is used. */
  private ServicePlan named(ServicePlan plan) {
    String hash = Digests.ofParts(term, record.id(), "" + record.attempts(), plan.run());
    SortedMap<String, String> variables = new TreeMap<>(plan.shape().environment());
    variables.put("MUSTER_RUN", record.id());
    variables.put("MUSTER_RUN_DUE", record.due().truncatedTo(ChronoUnit.SECONDS).toString());
    variables.put("MUSTER_RUN_ATTEMPT", Integer.toString(record.attempts() + 1));
    return plan.withRevision(ReplicaInstance.JOB_RUN + hash.substring(0, 7))
        .with(plan.shape().withEnvironment(variables).withHealthCheck(HealthCheck.DISABLED));
  }
}
