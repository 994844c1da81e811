package dev.muster.controller.network;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.nodes.PlanDispatcher;
import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.access.Org;
import dev.muster.model.network.Flow;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.NodePair;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.network.NetworkConditions;
import dev.muster.planner.network.NetworkMembers;
import dev.muster.planner.network.NetworkPlanner;
import dev.muster.planner.network.RelayPlanner;
import dev.muster.planner.network.WiredTraffic;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.store.table.NodePlanTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Keeps each member's plan in line with its orders, the wiring and the state of its tunnels. */
public final class NetworkLoop implements ControlLoop, PlanDispatcher.NetworkPlans {
  /** How long the connections of a flow that is no longer wanted get to finish. */
  private static final long CLOSING_MILLIS = 15_000;

  private static final int REVOKED_KEYS_KEPT = 100;

  /** While this stays the same, so do the plans. */
  private record Observed(
      MeshNetwork settings,
      NetworkPlanner.Input input,
      List<NodeSeen> nodes,
      SortedSet<String> open) {}

  private record NodeSeen(Node node, NodeState.Reach reach, Optional<NetworkReport> report) {
    static NodeSeen of(NodeState node) {
      return new NodeSeen(
          node.node(),
          node.reach(),
          node.lastReport()
              .network()
              .map(it -> it.withFlows(Collections.emptySortedMap()).withPaths(List.of())));
    }
  }

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private final Supplier<Optional<WiredTraffic>> wiring;
  private final SubnetNeedsCache needs = new SubnetNeedsCache();
  private final Map<Flow, Long> closingUntil = new LinkedHashMap<>();
  private volatile SortedMap<String, NetworkPlan> plans;
  private volatile WiredTraffic traffic;
  private RelayPlanner.State paths;
  private @Nullable Set<NodePair> pairs;
  private int retries;
  private @Nullable Observed seen;

  /** {@code wiring} is empty until the wiring has been worked out once. */
  public NetworkLoop(
      Store store,
      NodeRegistry registry,
      ChangeSignal signal,
      Supplier<Optional<WiredTraffic>> wiring) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
    this.wiring = wiring;
    plans = store.read(tx -> tx.network().plans());
    traffic = WiredTraffic.of(plans.values());
    MeshNetwork settings = store.read(tx -> tx.network().settings());
    paths = RelayPlanner.State.of(plans, settings);
    retries = settings.retries();
  }

  @Override
  public Optional<NetworkPlan> planOf(String node) {
    return Optional.ofNullable(plans.get(node));
  }

  @Override
  public boolean covers(String node, List<NodePlanTable.Listed> orders) {
    return (!plans.containsKey(node) && !needs.knows(node)) || needs.arePlanned(node, orders);
  }

  WiredTraffic traffic() {
    return traffic;
  }

  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    NodeStatesSnapshot fleet = registry.fleet();
    MeshNetwork settings = store.read(tx -> tx.network().settings());
    NetworkMembers members = new NetworkMembers(settings, fleet);
    follow(wiring.get().orElse(traffic), now.millis());
    List<Flow> closing = List.copyOf(closingUntil.keySet());
    if (settings.retries() != retries) {
      retries = settings.retries();
      paths = new RelayPlanner.State(new TreeMap<>(), new TreeMap<>());
    }
    RelayPlanner.State before = paths;
    paths = RelayPlanner.step(members, fleet, this::pairs, paths, now.millis());
    Observed observed =
        store.read(tx -> {
          List<Org> orgs = tx.orgs().all();
          return new Observed(
              settings,
              new NetworkPlanner.Input(
                  needs.of(tx, members, troubles),
                  traffic,
                  closing,
                  orgs,
                  paths.relays(),
                  isRestoring(tx)),
              fleet.nodes().values().stream().map(NodeSeen::of).toList(),
              openToLimitedOrgs(tx, orgs, members, fleet));
        });
    if (!observed.equals(seen) || !paths.equals(before)) {
      seen = null;
      plans = store.write(tx -> replan(tx, observed, fleet, now.wall()));
    }
    // Replaced even when equal, so that the next comparison mostly finds identical references,
    // which is fast.
    seen = observed;
    needs.markPlanned();
    if (!paths.dead().equals(settings.deadPaths())) {
      signal.changedAndWake();
    }
    return Math.min(
        paths.wakeAt(),
        closingUntil.values().stream().min(Comparator.naturalOrder()).orElse(ClockReading.NEVER));
  }

  private void follow(WiredTraffic next, long now) {
    if (!next.equals(traffic)) {
      traffic.flows().forEach(each -> closingUntil.put(each.flow(), now + CLOSING_MILLIS));
      next.flows().forEach(each -> closingUntil.remove(each.flow()));
      pairs = null;
    }
    // Also when equal, so that the next comparison finds the same object.
    traffic = next;
    if (closingUntil.values().removeIf(end -> end <= now)) {
      pairs = null;
    }
  }

  private Set<NodePair> pairs() {
    if (pairs == null) {
      pairs = NetworkPlanner.pairs(traffic, List.copyOf(closingUntil.keySet()));
    }
    return pairs;
  }

  private SortedMap<String, NetworkPlan> replan(
      Tx tx, Observed observed, NodeStatesSnapshot fleet, Instant now) {
    MeshNetwork stored = tx.network().settings();
    List<String> revoked = new ArrayList<>(stored.revokedKeys());
    plans.forEach((node, plan) -> {
      if (!fleet.nodes().containsKey(node)) {
        revoked.addFirst(plan.key());
      }
    });
    MeshNetwork settings =
        stored
            .withRevokedKeys(revoked.stream().limit(REVOKED_KEYS_KEPT).toList())
            .withDeadPaths(paths.dead());
    NetworkMembers members =
        new NetworkMembers(observed.settings().withRevokedKeys(settings.revokedKeys()), fleet);
    SortedMap<String, NetworkPlan> next =
        new NetworkPlanner(tx.mesh(), members, fleet, plans, observed.input()).plans();
    plans.keySet().stream().filter(node -> !next.containsKey(node)).forEach(tx.network()::delete);
    next.forEach((node, plan) -> {
      if (!plan.equals(plans.get(node))) {
        tx.network().save(node, plan);
      }
    });
    if (settings.range() == null && !next.isEmpty()) {
      settings = settings.withRange(next.firstEntry().getValue().range());
    }
    if (!settings.equals(stored)) {
      tx.network().save(settings);
    }
    ConditionUpdater.replace(
        tx,
        "network",
        new NetworkConditions(members, fleet, now).all(next, paths, traffic, observed.open()),
        now);
    return next;
  }

  private static boolean isRestoring(Tx tx) {
    return tx.restore().last().isPresent()
        && (!tx.restore().withheldModules().isEmpty() || !tx.restore().expectedNodes().isEmpty());
  }

  /** The nodes of a fleet that run a limited org's module, and cannot limit what it reaches. */
  private static SortedSet<String> openToLimitedOrgs(
      Tx tx, List<Org> orgs, NetworkMembers members, NodeStatesSnapshot fleet) {
    return orgs.stream()
        .filter(org -> !org.allowHost())
        .flatMap(org -> tx.placement().nodesOf(org.name()).stream())
        .filter(node -> fleet.node(node).node().meshAddress() != null && !members.isMember(node))
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
