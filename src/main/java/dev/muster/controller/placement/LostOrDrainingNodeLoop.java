package dev.muster.controller.placement;

import static java.util.Objects.requireNonNull;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.ConditionScopes;
import dev.muster.link.Downlink;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.state.Condition;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.GracePeriod;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.placement.FailedMoves;
import dev.muster.planner.placement.LostNodes;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.support.Failures;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Watches the modules on lost or draining nodes, until none has anything left to move or report.
 * While the fleet is healthy, it reads nothing.
 *
 * <p>Its state can be rebuilt from the store, as a new controller does in its first pass. Other
 * classes call it only between passes.
 */
public final class LostOrDrainingNodeLoop implements ControlLoop {
  private static final Logger LOG = LoggerFactory.getLogger(LostOrDrainingNodeLoop.class);
  private static final long SOON_MILLIS = 1_000;

  /** Capacity can be freed, or a pin dropped, without this loop being notified. */
  private static final long LATER_MILLIS = 10_000;

  /** A lost rack must not delay the pass that reads the other nodes' reports. */
  private static final int MAX_PER_PASS = 20;

  /**
   * A module that is being watched.
   *
   * @param moving its last move's deployment, or 0 once that has ended
   * @param pauseEnd when a node on which it has failed may be tried again
   */
  private record Watch(long lookAt, int moving, long pauseEnd) {
    static final Watch NEW = new Watch(Long.MIN_VALUE, 0, Long.MIN_VALUE);

    Watch at(long time) {
      return new Watch(time, moving, pauseEnd);
    }
  }

  /** What decides which modules to watch. */
  private record Observed(
      List<String> unreachable,
      Set<String> draining,
      Set<String> lost,
      @Nullable Problem doubt,
      List<Node> ready) {}

  private final Store store;
  private final NodeRegistry registry;
  private final Downlink link;
  private final ChangeSignal signal;
  private final SortedMap<ModuleId, Watch> watches = new TreeMap<>();
  private LostNodes lostNodes;
  private @Nullable GracePeriod grace;
  private SortedSet<String> members = new TreeSet<>();
  private SortedSet<String> troubled = new TreeSet<>();
  private @Nullable Observed seen;
  private boolean heardNodes;
  private long searchAt = ClockReading.NEVER;

  public LostOrDrainingNodeLoop(
      Store store, NodeRegistry registry, Downlink link, ChangeSignal signal, ClockReading now) {
    this.store = store;
    this.registry = registry;
    this.link = link;
    this.signal = signal;
    this.lostNodes = LostNodes.none(now.millis());
  }

  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    NodeStatesSnapshot fleet = registry.fleet();
    lostNodes = lostNodes.next(fleet, link.isUp(), grace(), now.millis());
    if (!hasHeardNodes(fleet)) {
      return ClockReading.NEVER;
    }
    search(fleet, now.millis());
    for (ModuleId module :
        watches.entrySet().stream()
            .filter(each -> each.getValue().lookAt() <= now.millis())
            .limit(MAX_PER_PASS)
            .map(Map.Entry::getKey)
            .toList()) {
      try {
        process(module, fleet, now);
      } catch (RuntimeException e) {
        LOG.error("cannot check the placement of {}", module, e);
        troubles.addAll(Failures.problems("check the placement of " + module, e));
        watches.computeIfPresent(module, (_, watch) -> watch.at(now.millis() + SOON_MILLIS));
      }
    }
    long due = watches.values().stream().mapToLong(Watch::lookAt).min().orElse(ClockReading.NEVER);
    // While a grace period runs, passes must be close enough not to look like a stall.
    return Math.max(
        now.millis() + 1,
        Math.min(
            Math.min(due, searchAt),
            lostNodes.since().isEmpty() ? ClockReading.NEVER : now.millis() + SOON_MILLIS));
  }

  /** False until a new controller has heard from its nodes, which would all seem unfit. */
  boolean hasHeardNodes(NodeStatesSnapshot fleet) {
    heardNodes =
        heardNodes
            || lostNodes.busDown()
            || fleet.nodes().values().stream()
                .noneMatch(node -> node.reach() == NodeState.Reach.AWAITED);
    return heardNodes;
  }

  GracePeriod grace() {
    if (grace == null) {
      grace = store.read(tx -> tx.placement().grace()).orElse(GracePeriod.DEFAULT);
    }
    return grace;
  }

  void graceChanged() {
    grace = null;
  }

  /** Retries a failed move at once, at the operator's request. */
  void endPause(ModuleId module) {
    watches.put(module, Watch.NEW);
  }

  /** Does what is due for one module. */
  Optional<ModuleMover.Result> process(
      ModuleId module, NodeStatesSnapshot fleet, ClockReading now) {
    record Checked(Watch watch, Optional<ModuleMover.Result> result, boolean changed) {}
    Checked checked =
        store.write(tx -> {
          Watch watch = updated(tx, module, now.millis());
          String scope = ConditionScopes.of("placement", module);
          List<Condition> before = tx.conditions().of(scope);
          Optional<ModuleMover.Result> result = check(tx, module, fleet, now, watch);
          ConditionUpdater.replace(
              tx, scope, result.map(ModuleMover.Result::conditions).orElse(List.of()), now.wall());
          return new Checked(watch, result, !before.equals(tx.conditions().of(scope)));
        });
    ModuleMover.Result result = checked.result().orElse(null);
    boolean moved = result != null && result.relocation().moves();
    boolean busy =
        result != null
            && result.state().deployments().stream()
                .anyMatch(each -> each.stage() != DeploymentStage.DEFERRED);
    if (result == null || !(moved || busy || result.isUnfinished())) {
      watches.remove(module);
    } else {
      watches.put(
          module,
          new Watch(
              now.millis() + (busy || moved ? SOON_MILLIS : LATER_MILLIS),
              moved ? result.state().installation().deployments() : checked.watch().moving(),
              checked.watch().pauseEnd()));
    }
    if (moved || checked.changed()) {
      signal.changedAndWake();
    }
    return checked.result();
  }

  /** What {@link #process} would do, in a transaction that the caller rolls back. */
  Optional<ModuleMover.Result> rehearse(
      Tx tx, ModuleId module, NodeStatesSnapshot fleet, ClockReading now, boolean asked) {
    return check(tx, module, fleet, now, asked ? Watch.NEW : updated(tx, module, now.millis()));
  }

  private Optional<ModuleMover.Result> check(
      Tx tx, ModuleId module, NodeStatesSnapshot fleet, ClockReading now, Watch watch) {
    return tx.modules()
        .installation(module)
        .map(installation ->
            new ModuleMover(tx, fleet, now.wall())
                .check(
                    installation,
                    lostNodes,
                    () -> backoff(tx, module),
                    now.millis() < watch.pauseEnd()));
  }

  /** A pause begins when a move is seen to have failed. */
  private Watch updated(Tx tx, ModuleId module, long now) {
    Watch watch = watches.getOrDefault(module, Watch.NEW);
    if (watch.moving() == 0
        || tx.deployments()
            .find(module, watch.moving())
            .filter(each -> each.stage().isOpen())
            .isPresent()) {
      return watch;
    }
    FailedMoves backoff = backoff(tx, module);
    return new Watch(
        watch.lookAt(),
        0,
        backoff.failed().isEmpty() ? Long.MIN_VALUE : now + backoff.pause().toMillis());
  }

  private static FailedMoves backoff(Tx tx, ModuleId module) {
    return FailedMoves.of(tx.deployments().history(module));
  }

  /**
   * Finds the modules to watch when a node's state changes, and periodically while any node is
   * unreachable or draining.
   */
  private void search(NodeStatesSnapshot fleet, long now) {
    SortedSet<String> affected = new TreeSet<>();
    SortedSet<String> draining = new TreeSet<>();
    for (NodeState node : fleet.nodes().values()) {
      if (node.reach() == NodeState.Reach.UNREACHABLE) {
        affected.add(node.name());
      }
      if (node.node().draining()) {
        draining.add(node.name());
      }
    }
    Observed observed =
        new Observed(
            List.copyOf(affected),
            draining,
            lostNodes.lost(),
            lostNodes.doubt(),
            fleet.nodes().values().stream()
                .filter(NodeState::takesPlans)
                .map(NodeState::node)
                .toList());
    boolean everywhere = seen == null || !fleet.nodes().keySet().containsAll(members);
    boolean changed = everywhere || !observed.equals(seen);
    if (!changed && now < searchAt) {
      return;
    }
    affected.addAll(draining);
    // A node that is back may have been left a tombstone since the last search.
    SortedSet<String> nodes = new TreeSet<>(affected);
    nodes.addAll(troubled);
    store
        .read(tx -> everywhere ? everyCandidate(tx, nodes) : modulesOn(tx, nodes))
        .forEach(module -> watches.putIfAbsent(module, Watch.NEW));
    if (changed && !everywhere) {
      store
          .read(LostOrDrainingNodeLoop::spreadModules)
          .forEach(module -> watches.putIfAbsent(module, Watch.NEW));
    }
    if (changed) {
      watches.replaceAll((_, watch) -> watch.at(now));
    }
    seen = observed;
    members = new TreeSet<>(fleet.nodes().keySet());
    troubled = affected;
    searchAt = affected.isEmpty() ? ClockReading.NEVER : now + LATER_MILLIS;
  }

  /** A node that has joined, come back or changed its labels may fit other services now. */
  private static List<ModuleId> spreadModules(Tx tx) {
    return tx.modules().installations().stream()
        .map(tx.modules()::outline)
        .filter(state -> InputsUpdater.projected(state).layout() != null)
        .map(ModuleState::id)
        .toList();
  }

  private static List<ModuleId> modulesOn(Tx tx, SortedSet<String> nodes) {
    return nodes.stream().flatMap(node -> tx.placement().modulesOn(node).stream()).toList();
  }

  /**
   * After a start or a node's removal, any module that Muster places may lack a node, and any
   * condition may be stale.
   */
  private static List<ModuleId> everyCandidate(Tx tx, SortedSet<String> nodes) {
    List<ModuleId> modules = new ArrayList<>(modulesOn(tx, nodes));
    tx.modules().installations().stream()
        .filter(each -> each.inputs().placement().isAutomatic())
        .forEach(each -> modules.add(each.module()));
    modules.addAll(tx.deployments().busyModules());
    tx.conditions().all().stream()
        .filter(each -> each.org() != null && each.module() != null)
        .forEach(each ->
            modules.add(new ModuleId(requireNonNull(each.org()), requireNonNull(each.module()))));
    return modules;
  }
}
