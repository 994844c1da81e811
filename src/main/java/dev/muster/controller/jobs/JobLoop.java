package dev.muster.controller.jobs;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.link.Downlink;
import dev.muster.link.Message;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.jobs.Job;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.jobs.NodeJobReport;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Installation;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.jobs.JobHealth;
import dev.muster.planner.jobs.JobSite;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.store.table.NodePlanTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Keeps each scheduled job with one node, stores what nodes report of it, and raises conditions.
 */
public final class JobLoop implements ControlLoop {
  private static final String SCOPE = "jobs";

  /** Spares reading a module's orders in each pass. */
  private record Seen(String installation, List<NodePlanTable.Mark> marks, List<JobSite> sites) {}

  private final Store store;
  private final NodeRegistry registry;
  private final Downlink link;
  private final ChangeSignal signal;
  private final Map<ModuleId, Seen> seen = new HashMap<>();

  public JobLoop(Store store, NodeRegistry registry, Downlink link, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.link = link;
    this.signal = signal;
  }

  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    NodeStatesSnapshot fleet = registry.fleet();
    SortedMap<ModuleId, List<NodeJobReport.Entry>> reported = new TreeMap<>();
    for (NodeState node : fleet.nodes().values()) {
      node.lastReport()
          .jobs()
          .ifPresent(report -> {
            report
                .scheduled()
                .forEach(module -> reported.computeIfAbsent(module, _ -> new ArrayList<>()));
            report.runs().stream()
                .filter(entry -> entry.owner().node().equals(node.name()))
                .forEach(entry ->
                    reported
                        .computeIfAbsent(entry.owner().module(), _ -> new ArrayList<>())
                        .add(entry));
          });
    }
    List<Problem> failures = new ArrayList<>();
    if (store.read(tx -> !pass(tx, fleet, reported, now.wall(), failures).isEmpty())) {
      // A command may have changed a job since, so the writes are worked out again.
      store.update(tx -> pass(tx, fleet, reported, now.wall(), failures).forEach(Runnable::run));
      signal.changedAndWake();
    }
    troubles.addAll(failures.stream().distinct().toList());
    SortedMap<String, List<String>> receipts = new TreeMap<>();
    reported.values().stream()
        .flatMap(List::stream)
        .forEach(entry ->
            receipts
                .computeIfAbsent(entry.owner().node(), _ -> new ArrayList<>())
                .add(entry.receipt()));
    for (NodeState node : fleet.nodes().values()) {
      ControlLoop.attempt(
          "answer a node about its jobs",
          troubles,
          () -> answer(node, receipts.getOrDefault(node.name(), List.of())));
    }
    return ClockReading.NEVER;
  }

  /** Confirms a node's records, and says which of the runs that it would catch up have one. */
  private void answer(NodeState node, List<String> receipts) {
    List<NodeJobReport.Late> asked =
        node.lastReport().jobs().map(NodeJobReport::late).orElse(List.of());
    if (receipts.isEmpty() && asked.isEmpty()) {
      return;
    }
    List<String> stored = new ArrayList<>(receipts);
    List<String> missing = new ArrayList<>();
    for (NodeJobReport.Late late : asked) {
      boolean recorded = store.read(tx -> isRecorded(tx, node.name(), late));
      (recorded ? stored : missing).add(late.receipt());
    }
    link.send(node.name(), new Message.RunsStored(stored, missing));
  }

  private static boolean isRecorded(Tx tx, String node, NodeJobReport.Late late) {
    return late.owner().node().equals(node)
        && tx.jobs().of(late.owner().module()).stream()
            .filter(job ->
                job.installation().equals(late.owner().installation())
                    && job.service().equals(late.service()))
            .filter(job -> job.site().isEmpty() || job.site().equals(node))
            .flatMap(job -> tx.jobs().run(job, late.run()).stream())
            // A clock that was ahead has recorded due times as missed that are yet to run.
            .anyMatch(run -> run.outcome() != JobRun.Outcome.MISSED);
  }

  /** Returns the writes that are due. A module that fails is taken out of {@code reported}. */
  private List<Runnable> pass(
      Tx tx,
      NodeStatesSnapshot fleet,
      SortedMap<ModuleId, List<NodeJobReport.Entry>> reported,
      Instant now,
      List<Problem> troubles) {
    SortedMap<ModuleId, List<Job>> stored = new TreeMap<>();
    tx.jobs()
        .all()
        .forEach(job -> stored.computeIfAbsent(job.module(), _ -> new ArrayList<>()).add(job));
    reported.keySet().forEach(module -> stored.putIfAbsent(module, List.of()));
    seen.keySet().retainAll(stored.keySet());
    List<Runnable> writes = new ArrayList<>();
    List<Job> all = new ArrayList<>();
    stored.forEach((module, jobs) -> {
      List<NodeJobReport.Entry> entries = reported.remove(module);
      List<Job> result = new ArrayList<>(jobs);
      ControlLoop.attempt(
          "schedule the jobs of " + module,
          troubles,
          () -> {
            List<Runnable> own = new ArrayList<>();
            List<Job> updated =
                update(tx, module, jobs, requireNonNullElse(entries, List.of()), fleet, now, own);
            result.clear();
            result.addAll(updated);
            writes.addAll(own);
            reported.put(module, requireNonNullElse(entries, List.of()));
          });
      all.addAll(result);
    });
    List<Condition> conditions = JobHealth.conditions(all, fleet, now);
    if (!new HashSet<>(conditions)
        .equals(
            tx.conditions().of(SCOPE).stream()
                .map(each -> each.withSince(now))
                .collect(Collectors.toSet()))) {
      writes.add(() -> ConditionUpdater.replace(tx, SCOPE, conditions, now));
    }
    return writes;
  }

  private List<Job> update(
      Tx tx,
      ModuleId module,
      List<Job> jobs,
      List<NodeJobReport.Entry> reported,
      NodeStatesSnapshot fleet,
      Instant now,
      List<Runnable> writes) {
    Installation installation = tx.modules().installation(module).orElse(null);
    Map<Boolean, List<Job>> current =
        jobs.stream()
            .collect(
                Collectors.partitioningBy(
                    job -> installation != null && installation.id().equals(job.installation())));
    requireNonNull(current.get(false))
        .forEach(purged -> writes.add(() -> tx.jobs().delete(purged)));
    return installation == null
        ? List.of()
        : new ModuleJobs(
                tx,
                tx.modules().outline(installation),
                sitesOf(tx, installation),
                fleet,
                now,
                writes)
            .update(requireNonNull(current.get(true)), reported);
  }

  private List<JobSite> sitesOf(Tx tx, Installation installation) {
    List<NodePlanTable.Mark> marks = tx.assignments().marks(installation);
    Seen known = seen.get(installation.module());
    if (known == null
        || !known.installation().equals(installation.id())
        || !known.marks().equals(marks)) {
      known = new Seen(installation.id(), marks, JobSite.of(tx.modules().load(installation)));
      seen.put(installation.module(), known);
    }
    return known.sites();
  }
}
