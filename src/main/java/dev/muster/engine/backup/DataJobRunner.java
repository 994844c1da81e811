package dev.muster.engine.backup;

import static dev.muster.model.ProblemCode.DATA_MISSING;

import dev.muster.engine.disk.EngineDisk;
import dev.muster.engine.runtime.RuntimeSnapshot;
import dev.muster.model.ClockReading;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.NodeDataPlan;
import dev.muster.model.data.NodeDataReport;
import dev.muster.model.report.DataReport;
import dev.muster.support.Failures;
import dev.muster.support.PolledTask;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a node's data jobs and its scheduled backups, one at a time for each module. A job comes
 * before a schedule, and of the schedules only one runs at a time.
 */
public final class DataJobRunner {
  private static final Logger LOG = LoggerFactory.getLogger(DataJobRunner.class);
  private static final String SCHEDULED = "scheduled";
  private static final long RETRY_MILLIS = 1_000;
  private static final long TIDY_RETRY_MILLIS = 60_000;

  /** A dump that hangs must not keep the node's other modules from their backups for good. */
  private static final long LONGEST_SCHEDULED_MILLIS = 12 * 60 * 60_000;

  /** {@code generation} is that of the module's order when the work began. */
  private record Running(
      DataJob job, PolledTask<NodeDataReport.Result> work, long generation, long deadline) {
    boolean isScheduled() {
      return job.id().equals(SCHEDULED);
    }
  }

  private final EngineDisk disk;
  private final DataJobWorker worker;
  private final Executor executor;
  private final Runnable wake;
  private final BackupSchedules schedules;
  private final SortedMap<String, NodeDataReport.Result> results = new TreeMap<>();
  private final SequencedMap<ResourceOwner, Running> running = new LinkedHashMap<>();
  private final Set<ResourceOwner> calledOff = new HashSet<>();
  private final Map<String, Long> retryAt = new HashMap<>();
  private NodeDataPlan plan;
  private @Nullable PolledTask<Boolean> tidying;
  private long tidyAt;

  public DataJobRunner(EngineDisk disk, DataJobWorker worker, Executor executor, Runnable wake) {
    this.disk = disk;
    this.worker = worker;
    this.executor = executor;
    this.wake = wake;
    Optional<EngineDisk.DataJournal> stored = disk.dataJournal();
    plan = stored.map(EngineDisk.DataJournal::plan).orElse(NodeDataPlan.NONE);
    NodeDataReport report = stored.map(EngineDisk.DataJournal::report).orElse(NodeDataReport.NONE);
    schedules = new BackupSchedules(report.backups());
    report.results().forEach(each -> results.put(each.job(), each));
    tidyAt = stored.isPresent() ? Long.MIN_VALUE : ClockReading.NEVER;
  }

  public void take(NodeDataPlan next) throws IOException {
    if (next.equals(plan)) {
      return;
    }
    List<String> ids = next.jobs().stream().map(DataJob::id).toList();
    disk.save(new EngineDisk.DataJournal(next, report()));
    if (!next.copies().containsAll(plan.copies())) {
      tidyAt = Long.MIN_VALUE;
    }
    plan = next;
    results.keySet().retainAll(ids);
    retryAt.keySet().retainAll(ids);
    schedules.keepOnly(next.schedules());
  }

  /**
   * A restored controller knows nothing of the jobs, and has yet to say what is to be backed up.
   */
  public void keepOnlySchedules() throws IOException {
    take(new NodeDataPlan(plan.schedules(), List.of(), List.of()));
  }

  /** {@code settled} says whether a module's replicas have started or stopped, as they are to. */
  public long step(RuntimeSnapshot snapshot, Predicate<ResourceOwner> settled, ClockReading now) {
    schedules.keepOnly(plan.schedules());
    List.copyOf(running.values()).forEach(each -> watch(each, now));
    tidy(snapshot, now.millis());
    long due = ClockReading.NEVER;
    for (DataJob job : plan.jobs()) {
      long at = retryAt.getOrDefault(job.id(), Long.MIN_VALUE);
      if (at > now.millis()) {
        due = Math.min(due, at);
      } else if (isOpen(job) && !running.containsKey(job.owner()) && canSee(job, snapshot)) {
        start(job, ClockReading.NEVER);
      }
    }
    for (NodeDataPlan.Schedule schedule : plan.schedules()) {
      ResourceOwner owner = schedule.owner();
      if (!schedule.paused()
          && !running.containsKey(owner)
          && settled.test(owner)
          && running.values().stream().noneMatch(Running::isScheduled)) {
        worker
            .orders()
            .apply(owner)
            .flatMap(held -> schedules.due(schedule, held.current().workload(), now))
            .ifPresent(work ->
                start(
                    new DataJob(SCHEDULED, owner, work), now.millis() + LONGEST_SCHEDULED_MILLIS));
      }
    }
    // Each heartbeat brings a pass, which is often enough for the schedules.
    return due;
  }

  public NodeDataReport report() {
    return new NodeDataReport(schedules.statuses(), List.copyOf(results.values()));
  }

  /** Offers a restore first for data that is missing, if there is a snapshot. */
  public DataReport withRestoreFixes(ResourceOwner owner, DataReport data) {
    if (data.troubles().isEmpty()
        || plan.schedules().stream()
            .noneMatch(each ->
                each.owner().equals(owner) && schedules.hasSnapshot(owner, each.repository()))) {
      return data;
    }
    return new DataReport(
        data.copies(),
        data.mounts(),
        data.troubles().stream()
            .map(each ->
                each.is(DATA_MISSING)
                    ? each.offeringFirst(owner.module().command("data restore"))
                    : each)
            .toList());
  }

  private boolean isOpen(DataJob job) {
    NodeDataReport.Result result = results.get(job.id());
    return result == null || !result.ended();
  }

  /** An engine that has just started has yet to hear from Docker. */
  private boolean canSee(DataJob job, RuntimeSnapshot snapshot) {
    return job
        .copy()
        .map(DataJob.Copy::draft)
        .or(() -> worker.orders().apply(job.owner()).map(held -> held.current().workload()))
        .stream()
        .flatMap(workload -> workload.services().values().stream())
        .flatMap(service -> Stream.ofNullable(snapshot.blind().get(service.shape().runtime())))
        .findFirst()
        .map(why -> {
          results.put(job.id(), new NodeDataReport.Result(job.id(), false, why, null));
          return false;
        })
        .orElse(true);
  }

  private void start(DataJob job, long deadline) {
    boolean first =
        job.repository()
            .filter(repository -> schedules.hasSnapshot(job.owner(), repository))
            .isEmpty();
    running.put(
        job.owner(),
        new Running(
            job,
            PolledTask.start(executor, () -> worker.perform(job, first), wake),
            generationOf(job.owner()),
            deadline));
  }

  private void watch(Running task, ClockReading now) {
    DataJob job = task.job();
    NodeDataReport.Result result = task.work().result().orElse(null);
    Optional<NodeDataPlan.Schedule> schedule =
        plan.schedules().stream().filter(each -> each.owner().equals(job.owner())).findFirst();
    boolean wanted =
        task.isScheduled()
            ? schedule.filter(each -> !each.paused()).isPresent()
                && plan.jobs().stream()
                    .noneMatch(each -> each.owner().equals(job.owner()) && isOpen(each))
            : plan.jobs().stream().anyMatch(each -> each.id().equals(job.id()));
    if (result == null) {
      if (!wanted ? calledOff.add(job.owner()) : now.millis() >= task.deadline()) {
        task.work().interrupt();
      }
      return;
    }
    running.remove(job.owner());
    // Work that was called off, or that a deployment has got in the way of, has not failed.
    boolean disturbed =
        calledOff.remove(job.owner())
            || (task.isScheduled() && generationOf(job.owner()) != task.generation());
    if (!result.ended()) {
      retryAt.put(job.id(), now.millis() + RETRY_MILLIS);
    } else if (result.succeeded() || !disturbed) {
      schedule.ifPresent(each -> schedules.record(job, result, each.policy().every(), now));
    }
    if (wanted && !task.isScheduled()) {
      results.put(job.id(), result);
    }
    try {
      disk.save(new EngineDisk.DataJournal(plan, report()));
    } catch (IOException e) {
      LOG.warn("cannot store how work on data has ended: {}", Failures.reason(e));
    }
  }

  /** Never beside a copy that is no longer wanted, which may still be writing. */
  private void tidy(RuntimeSnapshot snapshot, long now) {
    if (tidying != null) {
      if (tidying.result().isEmpty()) {
        return;
      }
      tidyAt = tidying.result().orElseThrow() ? tidyAt : Math.min(tidyAt, now + TIDY_RETRY_MILLIS);
      tidying = null;
    }
    List<ResourceOwner> scratch =
        snapshot.instances().keySet().stream()
            .filter(owner -> owner.isScratch() && running.isEmpty())
            .toList();
    if (calledOff.isEmpty()
        && (now >= tidyAt || (!scratch.isEmpty() && tidyAt == ClockReading.NEVER))) {
      List<String> copies = plan.copies();
      tidyAt = ClockReading.NEVER;
      tidying = PolledTask.start(executor, () -> worker.tidy(copies, scratch), wake);
    }
  }

  private long generationOf(ResourceOwner owner) {
    return worker.orders().apply(owner).map(held -> held.current().generation()).orElse(0L);
  }
}
