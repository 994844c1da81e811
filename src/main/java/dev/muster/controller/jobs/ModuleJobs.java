package dev.muster.controller.jobs;

import static java.util.Objects.requireNonNull;

import dev.muster.model.Words;
import dev.muster.model.jobs.DueCursor;
import dev.muster.model.jobs.Job;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.jobs.NodeJobReport;
import dev.muster.model.secrets.SecretVersionReadiness;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.state.Event;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.ServiceOverrides;
import dev.muster.planner.jobs.JobHealth;
import dev.muster.planner.jobs.JobLeases;
import dev.muster.planner.jobs.JobSite;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.store.Tx;
import dev.muster.support.Randoms;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Brings one module's jobs up to date, and adds what has to be stored to {@code writes}. */
record ModuleJobs(
    Tx tx,
    ModuleState state,
    List<JobSite> sites,
    NodeStatesSnapshot fleet,
    Instant now,
    List<Runnable> writes) {
  /** A failure this long after the last gets an event, though its condition holds already. */
  private static final Duration REMIND_AFTER = Duration.ofHours(1);

  List<Job> update(List<Job> stored, List<NodeJobReport.Entry> reported) {
    Map<String, List<JobSite>> byService =
        sites.stream().collect(Collectors.groupingBy(JobSite::service));
    Map<String, List<Job>> known =
        stored.stream()
            .collect(
                Collectors.groupingBy(
                    Job::service, HashMap::new, Collectors.toCollection(ArrayList::new)));
    List<Job> all = new ArrayList<>();
    for (Job job : stored) {
      update(
              job,
              job,
              byService.getOrDefault(job.service(), List.of()),
              requireNonNull(known.get(job.service())),
              reported)
          .ifPresent(all::add);
    }
    for (JobSite site : sites) {
      List<Job> siblings = known.computeIfAbsent(site.service(), _ -> new ArrayList<>());
      if (site.passed() && siblings.stream().noneMatch(site::isOf)) {
        Job added = Job.of(site.owner(), site.service(), site.schedule(), now);
        added = siblings.isEmpty() ? added : added.withPaused(siblings.getFirst().paused());
        siblings.add(added);
        update(null, added, requireNonNull(byService.get(site.service())), siblings, List.of())
            .ifPresent(all::add);
      }
    }
    return all;
  }

  private Optional<Job> update(
      @Nullable Job stored,
      Job before,
      List<JobSite> ofService,
      List<Job> siblings,
      List<NodeJobReport.Entry> reported) {
    Job recorded = afterRemoval(withoutLostRuns(record(before, reported)));
    List<JobSite> own = ofService.stream().filter(site -> site.isOf(before)).toList();
    JobLeases leases =
        new JobLeases(
            state,
            own,
            own.size() < ofService.size(),
            siblings.stream()
                .anyMatch(other ->
                    other.lease() != null && other.site().isEmpty() != before.site().isEmpty()),
            fleet);
    // A restored store may be wrong about where the module runs.
    Job leased =
        tx.restore().isWithheld(state.id())
            ? recorded
            : leases.next(recorded, this::isHeld, Randoms::id);
    if (leases.isGone(leased)) {
      writes.add(() -> tx.jobs().delete(before));
      return Optional.empty();
    }
    Job job =
        JobHealth.judged(
            before, leased, leased.node() == null ? null : fleet.node(leased.node()), now);
    if (!job.equals(stored)) {
      writes.add(() -> tx.jobs().save(stored, job));
    }
    return Optional.of(job);
  }

  /** Only the node that has the lease is heard. */
  private Job record(Job before, List<NodeJobReport.Entry> reported) {
    JobLease lease = before.lease();
    List<JobRun> runs =
        reported.stream()
            .filter(entry ->
                lease != null
                    && entry.owner().equals(lease.owner())
                    && entry.service().equals(lease.service()))
            .map(NodeJobReport.Entry::run)
            .filter(run ->
                run.outcome() != JobRun.Outcome.UNKNOWN
                    || run.hasBegun()
                    || run.due().isAfter(before.recordedTo()))
            .toList();
    return lease == null || runs.isEmpty()
        ? before
        : store(before.withLease(lease.withUsed(true)), runs);
  }

  /** A node whose files were damaged or put back never ends the runs that it has forgotten. */
  private Job withoutLostRuns(Job job) {
    JobLease lease = job.lease();
    NodeJobReport report =
        lease == null ? null : fleet.node(lease.node()).lastReport().jobs().orElse(null);
    return lease == null || report == null || report.more()
        ? job
        : store(
            job,
            job.running().stream()
                .filter(id -> !report.open().contains(NodeJobReport.open(lease, id)))
                .flatMap(id -> tx.jobs().run(job, id).stream())
                .map(run -> run.ended(JobRun.Outcome.UNKNOWN, "its node has lost track of it"))
                .toList());
  }

  /** Nothing more will be heard of what a removed node has done. */
  private Job afterRemoval(Job job) {
    String node = job.node();
    if (node == null || fleet.nodes().containsKey(node)) {
      return job;
    }
    List<JobRun> open = new ArrayList<>();
    job.schedule()
        .dueTimes()
        .last(job.recordedTo(), now, JobRun.KEPT)
        .forEach(due -> open.add(JobRun.scheduled(due, node)));
    job.requests().forEach(id -> open.add(JobRun.manual(id, now, node)));
    job.running().forEach(id -> tx.jobs().run(job, id).ifPresent(open::add));
    Job told =
        store(
            job,
            open.stream()
                .map(run -> run.ended(JobRun.Outcome.UNKNOWN, "its node was removed"))
                .toList());
    return told.withLease(null)
        .withRunning(List.of())
        .withCursor(DueCursor.after(told.recordedTo().isAfter(now) ? told.recordedTo() : now));
  }

  private Job store(Job before, List<JobRun> runs) {
    Job job = before;
    int missed = 0;
    for (JobRun run : runs) {
      if (tx.jobs()
          .run(before, run.id())
          .filter(stored -> !JobHealth.supersedes(run, stored))
          .isPresent()) {
        continue;
      }
      writes.add(() -> tx.jobs().save(before, run));
      JobRun last = job.last();
      if (run.hasGoneWrong()
          && last != null
          && last.hasGoneWrong()
          && run.due().isAfter(last.due().plus(REMIND_AFTER).minusSeconds(1))) {
        tell("job.failed", Event.Level.ERROR, JobHealth.failure(job, run));
      }
      missed += run.outcome() == JobRun.Outcome.MISSED ? 1 : 0;
      job = JobHealth.after(job, run, now);
    }
    if (missed > 0) {
      tell(
          "job.missed",
          Event.Level.WARNING,
          job.service() + " in " + job.module() + " has missed " + Words.count(missed, "due time"));
    }
    return job;
  }

  private void tell(String kind, Event.Level level, String message) {
    writes.add(() -> tx.events().add(Event.about(state.id(), kind, level, message, now)));
  }

  /**
   * Whether a service that it needs is stopped, its data or its provider's is on its way, or a new
   * secret has yet to reach it.
   */
  private boolean isHeld(JobSite site) {
    ServiceOverrides controls = InputsUpdater.projected(state).controls();
    return (!site.stopped()
            && !controls.isStopped(site.service())
            && site.needs().stream().anyMatch(controls::isStopped))
        || state.transfer().isPresent()
        || site.secrets().entrySet().stream()
            .anyMatch(each -> isChanging(each.getKey(), each.getValue()))
        || tx.deployments().busyModules().stream()
            .filter(busy ->
                tx.wiring().grantsOf(state.id()).stream()
                    .anyMatch(grant -> grant.provider().module().equals(busy)))
            .flatMap(provider -> tx.modules().installation(provider).stream())
            .anyMatch(provider -> tx.modules().outline(provider).transfer().isPresent());
  }

  private boolean isChanging(String name, String ordered) {
    SecretVersionRef used = state.installation().inputs().secrets().get(name);
    if (used == null) {
      return false;
    }
    SecretVersionReadiness status = tx.secrets().status(state.id(), name, used);
    return status.unsettled()
        || (!status.current().id().equals(ordered)
            && (!state.isIdle()
                || tx.secrets().rotations().pendingDeliveries().contains(state.id())));
  }
}
