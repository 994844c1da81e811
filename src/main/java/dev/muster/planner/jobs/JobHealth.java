package dev.muster.planner.jobs;

import static java.util.function.Predicate.not;

import dev.muster.model.ModuleId;
import dev.muster.model.jobs.Job;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.jobs.NodeJobReport;
import dev.muster.model.state.Condition;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges a job by its records and the controller's own clock, so a dead node cannot hide. */
public final class JobHealth {
  private static final Duration LEAST_GRACE = Duration.ofSeconds(10);
  private static final Duration MOST_GRACE = Duration.ofMinutes(5);

  /** The longest pause before a retry, and the time to stop an attempt. */
  private static final Duration BETWEEN_ATTEMPTS = Duration.ofMinutes(2);

  private JobHealth() {}

  /** Whether a record tells more than the stored one of that run. */
  public static boolean supersedes(JobRun run, JobRun stored) {
    return stored.isOpen()
        ? run.hasBegun() && (!run.isOpen() || run.attempts() > stored.attempts())
        : run.hasBegun() && !stored.hasBegun();
  }

  public static Job after(Job job, JobRun run, Instant now) {
    Job next =
        job.withRunning(
                Stream.concat(
                        job.running().stream().filter(not(run.id()::equals)),
                        run.isOpen() ? Stream.of(run.id()) : Stream.empty())
                    .toList())
            .withRequests(job.requests().stream().filter(not(run.id()::equals)).toList())
            .withRecordedTo(
                run.manual() || run.due().isBefore(job.recordedTo())
                    ? job.recordedTo()
                    : run.due());
    if (run.isOpen() || !run.hasBegun()) {
      return next;
    }
    next = next.withLast(run.withOutput(List.of()));
    // A node whose clock is a little ahead reports a run before it is due here.
    Instant since =
        run.due().isAfter(now) && run.due().isBefore(now.plus(MOST_GRACE)) ? run.due() : now;
    return run.outcome() == JobRun.Outcome.SUCCEEDED
        ? expecting(next.withSucceededAt(now), since)
        : next;
  }

  /** {@code node} is the one that has the lease, if any does. */
  public static Job judged(Job before, Job job, @Nullable NodeState node, Instant now) {
    if (!job.state().expectsRuns()) {
      return job.withExpectedAt(null).withLateAt(null).withOverdue(false);
    }
    Instant lateAt = job.lateAt();
    if (lateAt == null || !before.schedule().text().equals(job.schedule().text())) {
      return expecting(job, now);
    }
    if (job.overdue() || now.isBefore(lateAt)) {
      return job;
    }
    boolean mayHaveNews =
        node != null
            && (node.reach() == NodeState.Reach.AWAITED
                || (node.isReady()
                    && node.lastReport().jobs().filter(NodeJobReport::more).isPresent()));
    Duration longestRun =
        job.schedule().timeout().plus(BETWEEN_ATTEMPTS).multipliedBy(job.schedule().retries() + 1L);
    boolean stillRunning =
        node != null
            && node.isReady()
            && !job.running().isEmpty()
            && now.isBefore(lateAt.plus(longestRun));
    return job.withOverdue(!mayHaveNews && !stillRunning);
  }

  /** A job that runs on each node has one condition of each kind for all of them. */
  public static List<Condition> conditions(List<Job> jobs, NodeStatesSnapshot fleet, Instant now) {
    SequencedMap<String, Condition> all = new LinkedHashMap<>();
    for (Job job : jobs) {
      List<Condition> own = new ArrayList<>();
      JobRun last = job.last();
      if (last != null
          && last.hasGoneWrong()
          && job.state() != Job.State.DOWN
          && !isMadeGood(job, last, jobs)) {
        own.add(
            condition(
                job,
                "failed",
                last.node(),
                failure(job, last),
                List.of(job.command("logs", last.id()), job.command("run")),
                now));
      }
      if (job.overdue()) {
        own.add(overdue(job, fleet, now));
      }
      own.forEach(each ->
          all.merge(
              each.org() + " " + each.id(),
              each,
              (first, other) ->
                  first
                      .withNode(null)
                      .withMessage(
                          first.node() == null
                              ? first.message()
                              : first.message() + "; the same on other nodes")));
    }
    return List.copyOf(all.values());
  }

  public static String failure(Job job, JobRun run) {
    return "the run %s of %s on %s %s: %s"
        .formatted(
            run.id(),
            job.service(),
            run.node(),
            run.outcome() == JobRun.Outcome.UNKNOWN
                ? "has no known result"
                : run.outcome() == JobRun.Outcome.TIMED_OUT ? "timed out" : "failed",
            run.detail());
  }

  /** A job that has left its node can succeed only on another. */
  private static boolean isMadeGood(Job job, JobRun failed, List<Job> all) {
    return job.state() == Job.State.LEFT
        && all.stream()
            .filter(other ->
                other.module().equals(job.module()) && other.service().equals(job.service()))
            .anyMatch(
                other -> other.succeededAt() != null && other.succeededAt().isAfter(failed.due()));
  }

  private static Condition overdue(Job job, NodeStatesSnapshot fleet, Instant now) {
    String node = job.node();
    boolean away = node != null && fleet.node(node).isAway();
    String why =
        node == null
            ? ", and no node can take it"
            : away
                ? ", and its node "
                    + node
                    + " is unreachable. It passes to another only once that is back or removed"
                : job.state() == Job.State.WAITING
                    ? ", and waits for a stopped service, its secret or its data"
                    : "";
    return condition(
        job,
        "overdue",
        node,
        job.service() + " was due at " + job.expectedAt() + " and has not succeeded" + why,
        away
            ? List.of("muster node rm " + node + " --force")
            : List.of(job.command("runs"), job.module().command("status")),
        now);
  }

  private static Condition condition(
      Job job,
      String kind,
      @Nullable String node,
      String message,
      List<String> fixes,
      Instant now) {
    ModuleId module = job.module();
    return new Condition(
        "job." + module.name() + "." + job.service() + "." + kind,
        module.org(),
        module.name(),
        node,
        message,
        fixes,
        now);
  }

  /**
   * A run is late one interval of the schedule after its due time, clamped to the least and most
   * grace.
   */
  private static Job expecting(Job job, Instant since) {
    List<Instant> next = job.schedule().dueTimes().next(since, 2);
    long grace =
        Math.clamp(
            Duration.between(next.getFirst(), next.getLast()).toSeconds(),
            LEAST_GRACE.toSeconds(),
            MOST_GRACE.toSeconds());
    return job.withExpectedAt(next.getFirst())
        .withLateAt(next.getFirst().plusSeconds(grace))
        .withOverdue(false);
  }
}
