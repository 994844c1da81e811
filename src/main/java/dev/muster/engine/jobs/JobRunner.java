package dev.muster.engine.jobs;

import dev.muster.engine.disk.EngineDisk;
import dev.muster.engine.reconcile.Action;
import dev.muster.engine.reconcile.JobReadiness;
import dev.muster.engine.reconcile.ReconcileResult;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.RuntimeSnapshot;
import dev.muster.model.ClockReading;
import dev.muster.model.ResourceOwner;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.jobs.NodeJobReport;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.support.Failures;
import dev.muster.support.PolledTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the scheduled jobs that a node has a lease for. */
public final class JobRunner {
  private static final Logger LOG = LoggerFactory.getLogger(JobRunner.class);
  private static final int MOST_RECORDS = 200;
  private static final int MOST_CHARACTERS = 128 * 1024;
  private static final long REMOVE_AGAIN_MILLIS = 5_000;

  private record Key(ResourceOwner owner, String service) {
    static Key of(JobLease lease) {
      return new Key(lease.owner(), lease.service());
    }
  }

  private record Removal(PolledTask<RunActions.Result> work, long since) {}

  private final EngineDisk disk;
  private final RunActions actions;
  private final SequencedMap<Key, ScheduledJob> jobs = new LinkedHashMap<>();

  /** Those that the last plan lacks. Each is forgotten once it has let go. */
  private final Set<Key> unlisted = new HashSet<>();

  private final Map<String, Removal> removals = new HashMap<>();

  public JobRunner(EngineDisk disk, RunActions actions) throws IOException {
    this.disk = disk;
    this.actions = actions;
    disk.jobJournals()
        .forEach(
            stored -> jobs.put(Key.of(stored.lease()), new ScheduledJob(stored, disk, actions)));
  }

  /** The jobs of an {@code unplanned} module go on as they are. */
  public void take(List<JobLease> leases, Predicate<ResourceOwner> unplanned) throws IOException {
    unlisted.clear();
    jobs.keySet().stream().filter(key -> !unplanned.test(key.owner())).forEach(unlisted::add);
    for (JobLease lease : leases) {
      unlisted.remove(Key.of(lease));
      jobs.computeIfAbsent(Key.of(lease), _ -> ScheduledJob.of(lease, disk, actions)).take(lease);
    }
    for (Map.Entry<Key, ScheduledJob> job : jobs.entrySet()) {
      if (unlisted.contains(job.getKey())) {
        job.getValue().take(job.getValue().lease().withReleasing(true));
      }
    }
  }

  public void confirm(List<String> receipts, List<String> missing) {
    Set<String> stored = new HashSet<>(receipts);
    Set<String> unknown = new HashSet<>(missing);
    jobs.values().forEach(job -> job.confirm(stored, unknown));
  }

  public void collectResults() {
    jobs.values().forEach(ScheduledJob::collect);
  }

  /** The services that have a run, or something left of one. */
  public SortedSet<String> busy(ResourceOwner owner, RuntimeSnapshot snapshot) {
    SortedSet<String> busy = new TreeSet<>();
    snapshot.jobRuns().stream()
        .filter(instance -> instance.owner().equals(owner))
        .forEach(instance -> busy.add(instance.service()));
    of(owner).filter(ScheduledJob::hasRuns).forEach(job -> busy.add(job.lease().service()));
    return busy;
  }

  /** A run may be of an earlier revision than the order's, and needs its networks and files. */
  public Action sparingRuns(Action action) {
    return action instanceof Action.Tidy tidy && !tidy.inUse().isEmpty()
        ? new Action.Tidy(
            tidy.generation(),
            tidy.owner(),
            tidy.runtimes(),
            Stream.concat(tidy.inUse().stream(), of(tidy.owner()).flatMap(ScheduledJob::plans))
                .distinct()
                .toList(),
            tidy.purge())
        : action;
  }

  public long step(
      RuntimeSnapshot snapshot,
      Function<ResourceOwner, Optional<Order>> orders,
      List<ReconcileResult> decisions,
      ClockReading now) {
    Map<ResourceOwner, JobReadiness> readiness =
        decisions.stream()
            .collect(Collectors.toMap(each -> each.health().owner(), ReconcileResult::jobs));
    Map<Key, List<ReplicaInstance>> instances =
        snapshot.jobRuns().stream()
            .collect(Collectors.groupingBy(each -> new Key(each.owner(), each.service())));
    Function<Key, JobView> views =
        key ->
            new JobView(
                key.service(),
                orders.apply(key.owner()).orElse(null),
                readiness.get(key.owner()),
                instances.getOrDefault(key, List.of()),
                snapshot.blind().keySet(),
                now);
    long due = ClockReading.NEVER;
    for (Map.Entry<Key, ScheduledJob> job : jobs.entrySet()) {
      try {
        boolean hadRuns = job.getValue().hasRuns();
        due = Math.min(due, job.getValue().step(views.apply(job.getKey())));
        // An order may have waited for them to end.
        due = hadRuns && !job.getValue().hasRuns() ? now.millis() + 1 : due;
      } catch (RuntimeException e) {
        LOG.error("cannot run {} of {}", job.getKey().service(), job.getKey().owner().module(), e);
      }
    }
    removals
        .values()
        .removeIf(each ->
            each.work().result().isPresent() && now.millis() >= each.since() + REMOVE_AGAIN_MILLIS);
    for (ReplicaInstance instance : snapshot.jobRuns()) {
      Key key = new Key(instance.owner(), instance.service());
      tidy(instance, jobs.get(key), views.apply(key));
    }
    jobs.entrySet().removeIf(job -> unlisted.contains(job.getKey()) && forget(job.getValue()));
    return due;
  }

  public NodeJobReport report(List<Order> orders) {
    List<NodeJobReport.Entry> entries = new ArrayList<>();
    int characters = 0;
    boolean more = false;
    for (ScheduledJob job : jobs.values()) {
      for (NodeJobReport.Entry entry : job.unconfirmed()) {
        more |= entries.size() >= MOST_RECORDS || characters >= MOST_CHARACTERS;
        if (!more) {
          entries.add(entry);
          characters += entry.run().output().stream().mapToInt(String::length).sum();
        }
      }
    }
    return new NodeJobReport(
        orders.stream()
            .filter(order -> order.services().values().stream().anyMatch(ServicePlan::isScheduled))
            .map(order -> order.owner().module())
            .toList(),
        entries,
        more,
        jobs.values().stream().flatMap(ScheduledJob::openRuns).toList(),
        jobs.values().stream().flatMap(ScheduledJob::lateRuns).toList(),
        outdated(orders),
        jobs.values().stream().flatMap(job -> job.released().stream()).toList());
  }

  private List<ResourceOwner> outdated(List<Order> orders) {
    return jobs.values().stream()
        .filter(ScheduledJob::hasRuns)
        .flatMap(job ->
            orders.stream()
                .filter(
                    order -> order.owner().equals(job.lease().owner()) && job.hasRunBefore(order)))
        .map(Order::owner)
        .distinct()
        .toList();
  }

  /** Removes what is left of a run once its record is safe. */
  private void tidy(ReplicaInstance instance, @Nullable ScheduledJob job, JobView view) {
    if ((job == null && view.order() == null)
        || removals.containsKey(instance.id())
        || (job != null
            && job.plans().anyMatch(plan -> plan.revision().equals(instance.revision())))) {
      return;
    }
    boolean keep =
        instance.running()
            ? (job != null && job.adopt(instance, view.now().wall())) || !view.isStopped()
            : job != null && !job.isSaved() && !instance.run().isEmpty() && !view.isStopped();
    if (!keep) {
      removals.put(instance.id(), new Removal(actions.remove(instance), view.now().millis()));
    }
  }

  private boolean forget(ScheduledJob job) {
    if (job.released().isEmpty()) {
      return false;
    }
    try {
      disk.deleteJobJournal(job.lease());
      return true;
    } catch (IOException e) {
      LOG.debug("cannot delete a job's journal: {}", Failures.reason(e));
      return false;
    }
  }

  private Stream<ScheduledJob> of(ResourceOwner owner) {
    return jobs.values().stream().filter(job -> job.lease().owner().equals(owner));
  }
}
