package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.NO_ROOM;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.Dependency;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ServiceOverrides;
import dev.muster.planner.workload.NameSetMath;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * Rolls a spread module out service by service. A node gets a new order each time that more of its
 * services may go on, and holds the rest as they are. Nothing is stored for this but the orders.
 */
final class ServiceWaves {
  private final SpreadProgress progress;
  private final MutableRolloutState rollout;
  private final Deployment deployment;
  private final Layout layout;
  private final ModuleSpec spec;
  private final SortedSet<String> touched;

  /** By node, the services that get their new plan now. */
  private final SortedMap<String, SortedSet<String>> released = new TreeMap<>();

  private final SortedSet<String> rolling = new TreeSet<>();
  private final SortedSet<String> absent = new TreeSet<>();
  private final List<Problem> failures = new ArrayList<>();

  ServiceWaves(SpreadProgress progress) {
    this.progress = progress;
    rollout = progress.rollout;
    deployment = progress.deployment;
    layout = progress.layout;
    spec = progress.spec;
    touched = progress.touched;
  }

  /** The next orders that start, replace or stop replicas, by node. None takes any off a node. */
  SortedMap<String, UnaryOperator<Order>> next() {
    Set<String> seen = new HashSet<>();
    spec.services().keySet().forEach(service -> release(service, seen));
    for (String node : progress.goals.keySet()) {
      if (!touched.contains(node) && needsGate(node)) {
        visit(node);
      }
    }
    if (progress.pending.isEmpty()
        && released.isEmpty()
        && !touched.isEmpty()
        && ChangePlanningRule.RELINKS.isOnAny(deployment.changes())
        && !deployment.onlyMoves()
        && deployment.transfer().isEmpty()) {
      // What has not changed is judged too, since a new dependency can break it.
      layout.nodes().stream()
          .filter(node -> !touched.contains(node) && !progress.isAway(node))
          .forEach(this::visit);
    }
    boolean crowded = NameSetMath.plus(progress.pending.keySet(), rolling).size() > 1;
    SortedMap<String, UnaryOperator<Order>> orders = new TreeMap<>();
    released.forEach((node, services) ->
        orders.put(node, new StepOrders(progress).going(node, services, crowded)));
    return orders;
  }

  /** The nodes that the deployment waits for, and that are away. */
  SortedSet<String> absent() {
    return absent;
  }

  List<Problem> failures() {
    return failures;
  }

  /** Whether every service has its new plan on every node. */
  boolean isComplete() {
    return progress.pending.isEmpty() && absent.isEmpty();
  }

  /** A service's dependencies go first, so that it can share their order on the same node. */
  private void release(String service, Set<String> seen) {
    ServiceSpec wanted = spec.services().get(service);
    if (wanted == null || !seen.add(service)) {
      return;
    }
    wanted.dependsOn().keySet().forEach(other -> release(other, seen));
    int parallelism = progress.policyOf(wanted).parallelism();
    int busy = 0;
    for (String node : layout.of(service).keySet()) {
      ServicePlan plan = progress.current(node).get(service);
      if (plan != null
          && (touched.contains(node) || progress.isUnproven(node))
          && !progress.isPending(service, node)
          && !progress.isAway(node)
          && !progress.hasPassed(plan, node)) {
        rolling.add(service);
        busy += Math.min(parallelism, plan.slots().size());
      }
    }
    DependencyState before = null;
    for (String node : progress.pending.getOrDefault(service, List.of())) {
      ServicePlan plan = progress.goal(node, service);
      ServicePlan old = progress.current(node).get(service);
      if (progress.isAway(node)) {
        absent.add(node);
      } else if (!SpreadProgress.starts(old, plan)) {
        if (!plan.stopped() || areDependentsStopped(service, node)) {
          releaseOn(node, service);
        }
      } else {
        before = before == null ? dependenciesOf(wanted) : before;
        int share =
            SpreadProgress.replaces(old, plan) ? Math.min(parallelism, plan.slots().size()) : 0;
        if (before.allow(node) && (busy == 0 || busy + share <= parallelism || share == 0)) {
          busy += share;
          releaseOn(node, service);
        }
      }
    }
  }

  /**
   * Where a service's dependencies stand.
   *
   * @param unmet the nodes on which some have yet to reach their condition, but have their order
   */
  private record DependencyState(boolean blocked, SortedSet<String> unmet) {
    /** An engine keeps the order among its own replicas. */
    boolean allow(String node) {
      return !blocked && unmet.stream().allMatch(node::equals);
    }
  }

  private DependencyState dependenciesOf(ServiceSpec service) {
    boolean blocked = false;
    SortedSet<String> unmet = new TreeSet<>();
    for (Map.Entry<String, Dependency> entry : service.dependsOn().entrySet()) {
      String other = entry.getKey();
      ServiceSpec needed = spec.services().get(other);
      ServiceOverrides controls = deployment.started().inputs().controls();
      if (needed == null || controls.isStopped(other) || controls.replicasOf(needed) == 0) {
        continue;
      }
      List<String> sites = layout.sitesOf(other);
      List<String> away =
          sites.stream()
              .filter(node -> progress.isAway(node) && !progress.hasCompleted(other, node))
              .toList();
      if (entry.getValue().required() && sites.isEmpty()) {
        failures.add(
            Problem.of(NO_ROOM, service.name() + " depends on " + other + ", which is on no node")
                .withFixes(rollout.module().command("status")));
      }
      if (entry.getValue().required()
          && (away.size() == sites.size()
              || (!away.isEmpty() && entry.getValue().until() == Dependency.Until.COMPLETED))) {
        absent.addAll(away);
        blocked = true;
      }
      for (String node : sites.stream().filter(not(progress::isAway)).toList()) {
        if (progress.isPending(other, node)) {
          blocked |= !released.getOrDefault(node, Collections.emptySortedSet()).contains(other);
          unmet.add(node);
        } else if (!progress.meets(other, node, entry.getValue())) {
          unmet.add(node);
          // Its gate gives it until its deadline.
          if (!touched.contains(node)) {
            visit(node);
          }
        }
      }
    }
    return new DependencyState(blocked, unmet);
  }

  private boolean areDependentsStopped(String service, String on) {
    return spec.services().values().stream()
        .filter(other ->
            other.dependsOn().containsKey(service)
                && deployment.started().inputs().controls().isStopped(other.name()))
        .allMatch(other ->
            layout.sitesOf(other.name()).stream()
                .filter(node -> !node.equals(on) && !progress.isAway(node))
                .allMatch(node ->
                    !progress.isPending(other.name(), node)
                        && (!touched.contains(node) || rollout.assignment(node).passed())));
  }

  /** Whether a node's order has to pass again, though none of its services waits to change. */
  private boolean needsGate(String node) {
    if (requireNonNull(progress.goals.get(node)).keySet().stream()
        .anyMatch(service -> progress.isPending(service, node))) {
      return false;
    }
    boolean unproven = progress.isUnproven(node);
    if (!progress.isAway(node)) {
      return unproven || progress.current(node).equals(progress.goals.get(node));
    }
    if (unproven) {
      absent.add(node);
    }
    return false;
  }

  private void releaseOn(String node, String service) {
    released.computeIfAbsent(node, _ -> new TreeSet<>()).add(service);
  }

  private void visit(String node) {
    released.putIfAbsent(node, new TreeSet<>());
  }
}
