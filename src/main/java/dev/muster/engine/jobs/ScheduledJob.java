package dev.muster.engine.jobs;

import static java.util.Objects.requireNonNull;

import dev.muster.engine.disk.EngineDisk;
import dev.muster.engine.disk.JobJournal;
import dev.muster.engine.reconcile.JobReadiness;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.ClockReading;
import dev.muster.model.jobs.DueCursor;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.jobs.NodeJobReport;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.DueTimes;
import dev.muster.model.spec.Schedule;
import dev.muster.support.Failures;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One job on the node that has its lease: decides what becomes of each due time. */
final class ScheduledJob {
  private static final Logger LOG = LoggerFactory.getLogger(ScheduledJob.class);

  /** A start this late is still on time, whatever {@code catch_up} says. */
  private static final Duration ON_TIME = Duration.ofSeconds(5);

  private static final int MOST_AT_ONCE = 10;
  private static final int REQUESTS_REMEMBERED = 50;

  private final EngineDisk disk;
  private final RunActions actions;
  private final List<RunInProgress> runs = new ArrayList<>();
  private final UnconfirmedRuns unconfirmed;
  private final List<String> requests;
  private JobLease lease;
  private @Nullable ServicePlan plan;
  private @Nullable DueCursor cursor;
  private @Nullable CatchUpCheck check;
  private boolean lostJournal;
  private boolean unsaved;

  /** The first due time after the cursor; null while that has to be worked out. */
  private @Nullable Instant nextDue;

  ScheduledJob(JobJournal stored, EngineDisk disk, RunActions actions) {
    this.disk = disk;
    this.actions = actions;
    lease = stored.lease();
    plan = stored.plan();
    cursor = stored.cursor();
    unconfirmed = new UnconfirmedRuns(stored.unconfirmed());
    requests = new ArrayList<>(stored.requests());
    stored.runs().forEach(run -> runs.add(new RunInProgress(lease.owner(), run, actions)));
  }

  static ScheduledJob of(JobLease lease, EngineDisk disk, RunActions actions) {
    ScheduledJob job =
        new ScheduledJob(
            new JobJournal(lease, null, lease.from(), List.of(), List.of(), List.of()),
            disk,
            actions);
    job.lostJournal = lease.used();
    job.unsaved = true;
    return job;
  }

  JobLease lease() {
    return lease;
  }

  /**
   * Takes a new lease. A release is final within its term, since another node may have the job by
   * now.
   */
  void take(JobLease next) throws IOException {
    boolean renewed = !next.term().equals(lease.term());
    if (renewed) {
      cursor = next.from();
      nextDue = null;
    }
    JobLease taken = next.withReleasing(next.releasing() || (lease.releasing() && !renewed));
    unsaved |= !taken.equals(lease);
    lease = taken;
    if (unsaved && lease.releasing()) {
      save();
    }
  }

  void confirm(Set<String> receipts, Set<String> missing) {
    unconfirmed.confirm(receipts);
    if (check != null) {
      check.answer(receipts, missing);
    }
  }

  Stream<NodeJobReport.Late> lateRuns() {
    return Optional.ofNullable(check).map(CatchUpCheck::question).stream();
  }

  List<NodeJobReport.Entry> unconfirmed() {
    return unconfirmed.entries();
  }

  Optional<NodeJobReport.Released> released() {
    return lease.releasing() && runs.isEmpty() && unconfirmed.entries().isEmpty() && !unsaved
        ? Optional.of(new NodeJobReport.Released(lease.term(), cursor))
        : Optional.empty();
  }

  Stream<String> openRuns() {
    return runs.stream().map(run -> NodeJobReport.open(lease, run.record().id()));
  }

  /** Whether a run is of another revision than the order's, and so may have another login. */
  boolean hasRunBefore(Order order) {
    ServicePlan ordered = order.services().get(lease.service());
    return runs.stream()
        .anyMatch(run ->
            run.stored().attempt() != null
                && (ordered == null || !ordered.revision().equals(run.record().revision())));
  }

  boolean hasRuns() {
    return !runs.isEmpty();
  }

  /** The plans whose networks and files have to stay. */
  Stream<ServicePlan> plans() {
    return Stream.concat(
        Stream.ofNullable(plan), runs.stream().flatMap(run -> Stream.ofNullable(run.plan())));
  }

  void collect() {
    runs.forEach(RunInProgress::collect);
  }

  long step(JobView view) {
    usePlan(view);
    ServicePlan next = startable(view);
    if (next == null || lease.releasing()) {
      check = null;
    }
    long due = lease.releasing() ? ClockReading.NEVER : takeUp(view, next != null);
    for (RunInProgress run : List.copyOf(runs)) {
      JobJournal.OpenRun before = run.stored();
      if (view.isStopped()) {
        run.cancel("the service was stopped");
      } else if (view.order() != null && view.ordered() == null && before.attempt() == null) {
        run.cancel("the job has left this node");
      } else if (before.attempt() == null
          && ((lease.held() && before.record().hasBegun())
              || (lease.releasing() && next == null))) {
        // A deployment may be waiting for this run, which would be waiting for the deployment.
        run.cancel("a change to its module came before its next attempt");
      }
      boolean hasTurn =
          !run.isQueued() || run == runs.getFirst() || overlap() == Schedule.Overlap.ALLOW;
      due = Math.min(due, run.step(view, hasTurn ? next : null, () -> trySave(run)));
      if (!run.stored().equals(before)) {
        note(run.stored().term(), run.record());
      }
      if (!run.record().isOpen()) {
        runs.remove(run);
      }
    }
    if (unsaved) {
      trySave(null).ifPresent(why -> LOG.debug("{}", why));
    }
    return due;
  }

  /** Takes over a run that is going on with no entry in the journal, so that it has a timeout. */
  boolean adopt(ReplicaInstance stray, Instant now) {
    if (plan != null) {
      JobRun record =
          JobRun.manual(stray.revision(), now, lease.node()).withAttempts(1).withStartedAt(now);
      JobJournal.Attempt attempt =
          new JobJournal.Attempt(plan.withRevision(stray.revision()), now, null);
      runs.addFirst(
          new RunInProgress(
              lease.owner(), new JobJournal.OpenRun(lease.term(), record, attempt), actions));
      note(lease.term(), record);
    }
    return plan != null;
  }

  private void usePlan(JobView view) {
    ServicePlan ordered = view.ordered();
    JobReadiness readiness = view.readiness();
    if (readiness == null || (ordered != null && !readiness.current().contains(lease.service()))) {
      return;
    }
    Instant now = view.now().wall();
    if (!Objects.equals(plan, ordered)) {
      if (plan != null
          && cursor != null
          && ordered != null
          && !ordered.schedule().text().equals(plan.schedule().text())) {
        cursor
            .open(plan.schedule().dueTimes(), now)
            .forEach(due -> leaveOut(due, JobRun.Outcome.MISSED, "the schedule was changed"));
        cursor = cursor.finishing(now, true).movedTo(now);
      }
      nextDue = null;
      unsaved = true;
    }
    plan = ordered;
    if (plan != null && lostJournal) {
      plan.schedule()
          .dueTimes()
          .last(Instant.EPOCH, now, JobRun.KEPT)
          .forEach(due -> leaveOut(due, JobRun.Outcome.UNKNOWN, "the node has lost its journal"));
      lostJournal = false;
      cursor = DueCursor.after(now);
    }
    if (plan != null && cursor == null) {
      cursor = DueCursor.startingAt(now);
      unsaved = true;
    }
  }

  /** The plan for an attempt that starts now, with the newest secrets; null if none may. */
  private @Nullable ServicePlan startable(JobView view) {
    ServicePlan ordered = view.ordered();
    JobReadiness readiness = view.readiness();
    if (plan == null
        || ordered == null
        || readiness == null
        || ordered.stopped()
        || lease.held()
        || !view.canSee(plan)
        || readiness.waiting().contains(lease.service())) {
      return null;
    }
    if (plan.secrets().equals(ordered.secrets())) {
      return plan;
    }
    SortedMap<String, SecretValue> secrets = new TreeMap<>(plan.secrets());
    ordered.secrets().forEach(secrets::replace);
    return plan.withSecrets(secrets);
  }

  /** Takes up the due times that have come, and manual runs. Returns when the next comes. */
  private long takeUp(JobView view, boolean mayStart) {
    if (plan == null || cursor == null) {
      return ClockReading.NEVER;
    }
    Instant now = view.now().wall();
    // A held lease means that a move stopped the service, so its due times are caught up, not
    // skipped.
    String excuse =
        lease.paused()
            ? "the job is paused"
            : view.isStopped() && !lease.held() ? "the service is stopped" : null;
    if (now.isBefore(cursor.at().minus(ON_TIME))) {
      cursor = cursor.movedTo(now);
      nextDue = null;
    }
    if (nextDue == null) {
      nextDue = plan.schedule().dueTimes().after(cursor.at());
    }
    if (!now.isBefore(nextDue) && (mayStart || excuse != null)) {
      DueTimes times = plan.schedule().dueTimes();
      List<Instant> open = cursor.open(times, now);
      check = open.isEmpty() || excuse != null ? null : checkOf(open.getLast(), view.now());
      if (check == null || view.now().millis() >= check.waitsUntil()) {
        cursor = decide(cursor, open, now, excuse).movedTo(now);
        nextDue = times.after(now);
        check = null;
        unsaved = true;
      }
    } else {
      check = null;
    }
    for (String id : lease.requests()) {
      if (!requests.contains(id) && (mayStart || view.isStopped())) {
        requests.add(id);
        requests.subList(0, Math.max(0, requests.size() - REQUESTS_REMEMBERED)).clear();
        admit(JobRun.manual(id, now, lease.node()));
      }
    }
    Instant next = check == null ? nextDue : plan.schedule().dueTimes().after(now);
    return Math.min(
        check == null ? ClockReading.NEVER : check.waitsUntil(),
        now.isBefore(next)
            ? view.now().millis() + Duration.between(now, next).toMillis() + 1
            : ClockReading.NEVER);
  }

  /** Null unless that due time is to be caught up. */
  private @Nullable CatchUpCheck checkOf(Instant due, ClockReading now) {
    NodeJobReport.Late question =
        new NodeJobReport.Late(
            lease.owner(), lease.service(), JobRun.scheduled(due, lease.node()).id());
    if (check != null && check.question().equals(question)) {
      return check;
    }
    Duration late = Duration.between(due, now.wall());
    return late.compareTo(ON_TIME) > 0
            && late.compareTo(requireNonNull(plan).schedule().catchUp()) <= 0
        ? new CatchUpCheck(question, now)
        : null;
  }

  /** Of several open due times only the last runs, so that an outage causes no burst of runs. */
  private DueCursor decide(
      DueCursor from, List<Instant> open, Instant now, @Nullable String excuse) {
    if (open.isEmpty()) {
      return from;
    }
    Instant last = open.getLast();
    boolean onTime = Duration.between(last, now).compareTo(ON_TIME) <= 0;
    for (Instant due : open) {
      if (excuse != null) {
        leaveOut(due, JobRun.Outcome.SKIPPED, excuse);
      } else if (due.equals(last) && (onTime || check != null)) {
        if (check == null || !check.isRecorded()) {
          admit(JobRun.scheduled(due, lease.node()));
        }
      } else {
        leaveOut(
            due,
            JobRun.Outcome.MISSED,
            "it could not start until " + now.truncatedTo(ChronoUnit.SECONDS));
      }
    }
    return from.finishing(last, open.size() > 1 || !onTime);
  }

  private void admit(JobRun record) {
    boolean full =
        switch (overlap()) {
          case SKIP -> !runs.isEmpty();
          case QUEUE -> runs.size() > 1;
          case REPLACE -> false;
          case ALLOW -> runs.size() >= MOST_AT_ONCE;
        };
    if (full) {
      note(lease.term(), record.ended(JobRun.Outcome.SKIPPED, "an earlier run has not ended"));
      return;
    }
    if (overlap() == Schedule.Overlap.REPLACE) {
      for (RunInProgress earlier : runs) {
        earlier.cancel("a later run replaced it");
        note(earlier.stored().term(), earlier.record());
      }
    }
    runs.add(
        new RunInProgress(
            lease.owner(), new JobJournal.OpenRun(lease.term(), record, null), actions));
    unsaved = true;
  }

  private Schedule.Overlap overlap() {
    return plan == null ? Schedule.Overlap.SKIP : plan.schedule().overlap();
  }

  private void leaveOut(Instant due, JobRun.Outcome outcome, String why) {
    note(lease.term(), JobRun.scheduled(due, lease.node()).ended(outcome, why));
  }

  /** Queues a record for the controller, unless the run has yet to begin. */
  private void note(String term, JobRun record) {
    unsaved = true;
    if (!record.isOpen() || record.hasBegun()) {
      unconfirmed.add(new NodeJobReport.Entry(lease.owner(), lease.service(), term, record));
    }
  }

  private Optional<String> trySave(@Nullable RunInProgress changed) {
    if (changed != null) {
      note(changed.stored().term(), changed.record());
    }
    try {
      save();
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of("the node cannot write its journal: " + Failures.reason(e));
    }
  }

  private void save() throws IOException {
    disk.save(
        new JobJournal(
            lease,
            plan,
            cursor,
            runs.stream().map(RunInProgress::stored).toList(),
            unconfirmed.entries(),
            List.copyOf(requests)));
    unsaved = false;
  }

  /** Whether the journal shows all that has ended, so that its containers are no longer needed. */
  boolean isSaved() {
    return !unsaved;
  }
}
