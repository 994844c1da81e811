package dev.muster.controller.data;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.BackupWatch;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.DataRun;
import dev.muster.model.data.NodeDataPlan;
import dev.muster.model.data.NodeDataReport;
import dev.muster.model.data.Protection;
import dev.muster.model.data.Repository;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.data.TransferPart;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Event;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.data.BackupConditions;
import dev.muster.planner.data.ModuleData;
import dev.muster.planner.workload.NameSetMath;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Gives each node its schedules and its jobs, collects what comes of them, and raises conditions.
 */
public final class DataLoop implements ControlLoop {
  private static final String SCOPE = "data-backups";
  private static final Duration RUNS_KEPT = Duration.ofHours(1);

  private record Judged(long generation, List<DataItemStatus> copies, boolean hasData) {}

  /** What one pass has found. */
  private static final class Wanted {
    final SortedMap<String, NodeDataPlan> plans = new TreeMap<>();
    final List<Consumer<Tx>> writes = new ArrayList<>();
    final Set<ModuleId> transferring = new HashSet<>();

    NodeDataPlan on(String node) {
      return plans.computeIfAbsent(
          node, _ -> new NodeDataPlan(new ArrayList<>(), new ArrayList<>(), new ArrayList<>()));
    }
  }

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;

  /** Spares reading each protected order in each pass. */
  private final Map<ResourceOwner, Judged> judged = new HashMap<>();

  public DataLoop(Store store, NodeRegistry registry, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
  }

  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    List<Consumer<Tx>> writes = store.read(tx -> plan(tx, registry.fleet(), now.wall(), troubles));
    if (!writes.isEmpty()) {
      store.update(tx -> writes.forEach(write -> write.accept(tx)));
      signal.changed();
    }
    return ClockReading.NEVER;
  }

  private List<Consumer<Tx>> plan(
      Tx tx, NodeStatesSnapshot fleet, Instant now, List<Problem> troubles) {
    Wanted wanted = new Wanted();
    SortedMap<String, NodeDataPlan> stored = tx.data().plans();
    for (ModuleId module : tx.deployments().busyModules()) {
      ControlLoop.attempt(
          "plan the work on the data of " + module,
          troubles,
          () -> {
            ModuleState state =
                tx.modules().outline(tx.modules().installation(module).orElseThrow());
            state
                .active()
                .ifPresent(active -> {
                  for (TransferPart part : DeploymentDataJobs.copiesOf(active)) {
                    wanted.transferring.add(module);
                    wanted.on(part.to()).copies().add(part.copy());
                  }
                  new DeploymentDataJobs(tx, fleet, stored)
                      .of(state.installation(), active)
                      .forEach(job -> wanted.on(job.owner().node()).jobs().add(job));
                });
          });
    }
    tx.data().runs().forEach(run -> follow(run, fleet, now, wanted));
    schedule(tx, fleet, now, wanted);
    for (String node : NameSetMath.plus(stored.keySet(), wanted.plans.keySet())) {
      NodeDataPlan next =
          fleet.nodes().containsKey(node)
              ? wanted.plans.getOrDefault(node, NodeDataPlan.NONE)
              : NodeDataPlan.NONE;
      if (!next.equals(stored.getOrDefault(node, NodeDataPlan.NONE))) {
        wanted.writes.add(write -> write.data().save(node, next));
      }
    }
    return wanted.writes;
  }

  private static void follow(DataRun run, NodeStatesSnapshot fleet, Instant now, Wanted wanted) {
    if (run.open().isEmpty()) {
      if (now.isAfter(run.createdAt().plus(RUNS_KEPT))) {
        wanted.writes.add(tx -> tx.data().delete(run));
      }
      return;
    }
    List<NodeDataReport.Result> results = new ArrayList<>(run.results());
    for (DataJob job : run.open()) {
      NodeState node = fleet.nodes().get(job.owner().node());
      Optional<NodeDataReport.Result> ended =
          Optional.ofNullable(node)
              .flatMap(each -> each.lastReport().dataWork())
              .flatMap(report -> report.resultOf(job.id()))
              .filter(NodeDataReport.Result::ended);
      if (ended.isPresent()) {
        Problem why = ended.get().problem();
        results.add(
            new NodeDataReport.Result(
                job.id(),
                true,
                why == null
                    ? null
                    : why.withMessage("on " + job.owner().node() + ", " + why.message()),
                ended.get().snapshot()));
      } else if (node == null || node.isAway()) {
        results.add(
            new NodeDataReport.Result(
                job.id(), true, NodeState.unreachable(job.owner().node()), null));
      } else {
        wanted.on(node.name()).jobs().add(job);
      }
    }
    DataRun next = run.withResults(results);
    if (next.open().isEmpty()) {
      boolean good = next.problems().isEmpty();
      String message =
          run.what()
              + " in "
              + run.module()
              + (good
                  ? " has succeeded"
                  : " failed: " + BackupConditions.told(next.problems().getFirst()));
      wanted.writes.add(tx -> {
        tx.data().save(next.withCreatedAt(now));
        tx.events()
            .add(
                Event.about(
                    run.module(),
                    good ? "data.done" : "data.failed",
                    good ? Event.Level.INFO : Event.Level.ERROR,
                    message,
                    now));
      });
    } else if (!next.equals(run)) {
      wanted.writes.add(tx -> tx.data().save(next));
    }
  }

  private void schedule(Tx tx, NodeStatesSnapshot fleet, Instant now, Wanted wanted) {
    List<Protection> rules = tx.data().protections();
    List<BackupWatch> before = tx.data().watches();
    Map<ResourceOwner, BackupWatch> last =
        before.stream().collect(Collectors.toMap(BackupWatch::owner, each -> each));
    List<BackupWatch> watches = new ArrayList<>();
    List<Condition> conditions = new ArrayList<>();
    for (NodeState node : rules.isEmpty() ? List.<NodeState>of() : fleet.nodes().values()) {
      for (OrderProgress progress :
          Optional.ofNullable(node.lastReport().report())
              .map(NodeReport::assignments)
              .orElse(List.of())) {
        ResourceOwner owner = progress.owner();
        Protection.Policy policy =
            progress.removal() ? null : Protection.of(owner.module(), rules).orElse(null);
        if (policy == null || !hasData(tx, progress, fleet)) {
          continue;
        }
        Repository repository =
            tx.data().repository(owner.module().org(), policy.repository()).orElse(null);
        // Damage can take a repository's record. The watch then goes on, and finds the backup
        // overdue.
        NodeDataPlan.Schedule schedule =
            new NodeDataPlan.Schedule(
                owner,
                repository == null
                    ? new RepositoryAccess(policy.repository(), "", "", "", new TreeMap<>())
                    : tx.data().access(repository, owner.module()),
                policy,
                repository == null || wanted.transferring.contains(owner.module()));
        wanted.on(node.name()).schedules().add(schedule);
        watches.add(BackupConditions.watch(schedule, last.get(owner), node, now));
        conditions.addAll(BackupConditions.of(schedule, watches.getLast(), node, now));
      }
    }
    if (!new HashSet<>(watches).equals(new HashSet<>(before))) {
      judged
          .keySet()
          .retainAll(watches.stream().map(BackupWatch::owner).collect(Collectors.toSet()));
      wanted.writes.add(write -> write.data().replaceWatches(before, watches));
    }
    if (!tx.conditions().of(SCOPE).stream()
        .map(each -> each.withSince(now))
        .toList()
        .equals(conditions)) {
      wanted.writes.add(write -> ConditionUpdater.replace(write, SCOPE, conditions, now));
    }
  }

  /** Only the store's own orders count: a node gets no key by claiming to run a module. */
  private boolean hasData(Tx tx, OrderProgress progress, NodeStatesSnapshot fleet) {
    List<DataItemStatus> copies = progress.copies();
    ResourceOwner owner = progress.owner();
    if (copies.stream().noneMatch(DataItemStatus::inUse)) {
      return false;
    }
    long generation = tx.assignments().generation(owner).orElse(-1L);
    Judged known = judged.get(owner);
    if (known == null || known.generation() != generation || !known.copies().equals(copies)) {
      known =
          new Judged(
              generation,
              copies,
              generation >= 0 && ModuleData.hasAnyToCopy(tx.assignments().order(owner), fleet));
      judged.put(owner, known);
    }
    return known.hasData();
  }
}
