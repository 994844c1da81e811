package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.NO_ROOM;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.Health;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.spec.Dependency;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.UpdatePolicy;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.state.ServiceOverrides;
import dev.muster.planner.workload.AssignmentReportLookup;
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
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rolls a spread module out service by service. A node gets a new order each time that more of its
 * services may go on, and holds the rest as they are. Nothing is stored for this but the orders.
 */
final class ServiceWaves {
  private final MutableRolloutState rollout;
  private final Deployment deployment;
  private final Layout layout;
  private final ModuleSpec spec;
  private final SortedSet<String> touched;
  private final SortedMap<String, SortedMap<String, ServicePlan>> goals = new TreeMap<>();

  /** By service, the nodes that have yet to get its new plan. */
  private final SortedMap<String, List<String>> pending = new TreeMap<>();

  /** By node, the services that get their new plan now. */
  private final SortedMap<String, SortedSet<String>> released = new TreeMap<>();

  private final SortedSet<String> rolling = new TreeSet<>();
  private final SortedSet<String> absent = new TreeSet<>();
  private final List<Problem> failures = new ArrayList<>();

  ServiceWaves(MutableRolloutState rollout, Deployment deployment, PendingOrders targets) {
    this.rollout = rollout;
    this.deployment = deployment;
    DeploymentInputs inputs = deployment.started().inputs();
    layout = requireNonNull(inputs.layout());
    spec = rollout.context.renderer().spec(inputs);
    touched = deployment.started().touched();
    targets
        .runs()
        .forEach((node, goal) -> {
          SortedMap<String, ServicePlan> services = ((AssignmentDesiredState.Run) goal).services();
          goals.put(node, services);
          services.forEach((service, plan) -> {
            if (!plan.equals(current(node).get(service))
                && !onlyShrinks(node, plan)
                && !(isAway(node) && onlyAdjustsRole(node, plan))) {
              pending.computeIfAbsent(service, _ -> new ArrayList<>()).add(node);
            }
          });
        });
  }

  /** The next orders that start, replace or stop replicas, by node. None takes any off a node. */
  SortedMap<String, UnaryOperator<Order>> next() {
    Set<String> seen = new HashSet<>();
    spec.services().keySet().forEach(service -> release(service, seen));
    for (String node : goals.keySet()) {
      if (!touched.contains(node) && needsGate(node)) {
        visit(node);
      }
    }
    if (pending.isEmpty()
        && released.isEmpty()
        && !touched.isEmpty()
        && ChangePlanningRule.RELINKS.isOnAny(deployment.changes())
        && !deployment.onlyMoves()) {
      // What has not changed is judged too, since a new dependency can break it.
      layout.nodes().stream()
          .filter(node -> !touched.contains(node) && !isAway(node))
          .forEach(this::visit);
    }
    boolean crowded = NameSetMath.plus(pending.keySet(), rolling).size() > 1;
    SortedMap<String, UnaryOperator<Order>> orders = new TreeMap<>();
    released.forEach((node, services) -> orders.put(node, order(node, services, crowded)));
    return orders;
  }

  /** The last orders, which take replicas off the nodes that the module keeps. */
  SortedMap<String, UnaryOperator<Order>> clearing() {
    SortedMap<String, UnaryOperator<Order>> orders = new TreeMap<>();
    goals.forEach((node, services) -> {
      if (!current(node).equals(services)) {
        Order.Step last = touched.contains(node) ? rollout.assignment(node).order().step() : null;
        orders.put(
            node,
            order ->
                order
                    .withGoal(new AssignmentDesiredState.Run(services, false))
                    .withStep(
                        new Order.Step(
                            last == null ? order.generation() : last.since(),
                            false,
                            List.of(),
                            List.of(),
                            true)));
      }
    });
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
    return pending.isEmpty() && absent.isEmpty();
  }

  /** A service's dependencies go first, so that it can share their order on the same node. */
  private void release(String service, Set<String> seen) {
    ServiceSpec wanted = spec.services().get(service);
    if (wanted == null || !seen.add(service)) {
      return;
    }
    wanted.dependsOn().keySet().forEach(other -> release(other, seen));
    int parallelism = policyOf(wanted).parallelism();
    int busy = 0;
    for (String node : layout.of(service).keySet()) {
      ServicePlan plan = current(node).get(service);
      if (plan != null
          && touched.contains(node)
          && !isPending(service, node)
          && !isAway(node)
          && !hasPassed(plan, node)) {
        rolling.add(service);
        busy += Math.min(parallelism, plan.slots().size());
      }
    }
    DependencyState before = null;
    for (String node : pending.getOrDefault(service, List.of())) {
      ServicePlan plan = goal(node, service);
      ServicePlan old = current(node).get(service);
      if (isAway(node)) {
        absent.add(node);
      } else if (plan.stopped() && !areDependentsStopped(service, node)) {
        continue;
      } else if (!starts(old, plan)) {
        releaseOn(node, service);
      } else {
        before = before == null ? dependenciesOf(wanted) : before;
        int share = replaces(old, plan) ? Math.min(parallelism, plan.slots().size()) : 0;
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
          sites.stream().filter(node -> isAway(node) && !hasCompleted(other, node)).toList();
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
      for (String node : sites.stream().filter(not(this::isAway)).toList()) {
        if (isPending(other, node)) {
          blocked |= !released.getOrDefault(node, Collections.emptySortedSet()).contains(other);
          unmet.add(node);
        } else if (!meets(other, node, entry.getValue())) {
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

  private boolean meets(String service, String node, Dependency dependency) {
    ServicePlan plan = requireNonNull(current(node).get(service));
    return allReplicas(
        plan,
        node,
        replica ->
            replica.health() == Health.COMPLETED
                || switch (dependency.until()) {
                  case STARTED ->
                      replica.healthyFor() != null
                          || (replica.health() != Health.STOPPED
                              && !requireNonNullElse(replica.run(), "").isEmpty());
                  case HEALTHY -> replica.healthyFor() != null;
                  case COMPLETED -> false;
                });
  }

  private boolean hasPassed(ServicePlan plan, String node) {
    return plan.stopped() || allReplicas(plan, node, replica -> Gate.hasPassed(replica, plan));
  }

  /** A replica whose failure the gate tolerates holds nothing up. */
  private boolean allReplicas(ServicePlan plan, String node, Predicate<ReplicaHealth> test) {
    Assignment assignment = rollout.assignment(node);
    if (touched.contains(node) && assignment.passed()) {
      return true;
    }
    return rollout
        .fleet
        .node(node)
        .lastReport()
        .healthOf(assignment.order().owner())
        .filter(health ->
            health.unknown() == null && health.generation() == assignment.order().generation())
        .filter(health ->
            Gate.replicasOf(plan, health).stream()
                    .filter(replica ->
                        test.test(replica)
                            || (touched.contains(node) && replica.fault() != null)
                            || (replica.stoppedFromOutside()
                                && replica.settled()
                                && touched.contains(node)))
                    .count()
                == plan.slots().size())
        .isPresent();
  }

  private boolean hasCompleted(String service, String node) {
    return !isPending(service, node)
        && current(node).containsKey(service)
        && rollout.assignment(node).order().awaits(service)
        && (rollout.assignment(node).passed()
            || AssignmentReportLookup.replicas(rollout.fleet, rollout.context.owner(node))
                .anyMatch(each ->
                    each.service().equals(service)
                        && each.health() == Health.COMPLETED
                        && each.revision()
                            .equals(requireNonNull(current(node).get(service)).revision())));
  }

  private boolean areDependentsStopped(String service, String on) {
    return spec.services().values().stream()
        .filter(other ->
            other.dependsOn().containsKey(service)
                && deployment.started().inputs().controls().isStopped(other.name()))
        .allMatch(other ->
            layout.sitesOf(other.name()).stream()
                .filter(node -> !node.equals(on) && !isAway(node))
                .allMatch(node ->
                    !isPending(other.name(), node)
                        && (!touched.contains(node) || rollout.assignment(node).passed())));
  }

  /** Whether a node's order has to pass again, though none of its services waits to change. */
  private boolean needsGate(String node) {
    if (requireNonNull(goals.get(node)).keySet().stream()
        .anyMatch(service -> isPending(service, node))) {
      return false;
    }
    boolean shrinks = !current(node).equals(goals.get(node));
    boolean needs =
        !shrinks
            || (!isAway(node)
                && (rollout.assignment(node).order().isFrozen()
                    || !rollout.assignment(node).passed()));
    if (needs && isAway(node) && !deployment.onlyMoves()) {
      absent.add(node);
    }
    return needs && !isAway(node);
  }

  private UnaryOperator<Order> order(String node, SortedSet<String> going, boolean crowded) {
    SortedMap<String, ServicePlan> goal = goals.getOrDefault(node, current(node));
    SortedMap<String, ServicePlan> services = new TreeMap<>(current(node));
    // As on one node, what has left the file stops first, since its successor may need its port.
    services.keySet().retainAll(spec.services().keySet());
    going.forEach(service -> services.put(service, goal(node, service)));
    goal.forEach((service, plan) -> {
      // It cannot outlive the container that it shares, and may not start yet.
      if (services.containsKey(service)
          && !going.contains(service)
          && isPending(service, node)
          && going.stream().anyMatch(plan.shape()::isTiedTo)) {
        services.put(service, plan.withStopped(true));
      }
    });
    List<String> held =
        services.keySet().stream()
            .filter(service ->
                !going.contains(service)
                    && !requireNonNull(services.get(service)).equals(goal.get(service))
                    && requireNonNull(services.get(service)).equals(current(node).get(service)))
            .toList();
    Order.Step last = touched.contains(node) ? rollout.assignment(node).order().step() : null;
    List<String> delayed =
        Stream.concat(
                last == null ? Stream.empty() : last.delayed().stream(),
                going.stream()
                    .filter(service ->
                        policyOf(goal(node, service).spec()).delay().isPositive()
                            && followsAnother(service)))
            .distinct()
            .toList();
    return order ->
        order
            .withGoal(new AssignmentDesiredState.Run(services, false))
            .withStep(
                new Order.Step(
                    last == null ? order.generation() : last.since(),
                    crowded || (last != null && last.crowded()),
                    held,
                    delayed,
                    false));
  }

  private boolean followsAnother(String service) {
    return layout.sitesOf(service).stream()
        .anyMatch(node -> touched.contains(node) && !isPending(service, node));
  }

  private void releaseOn(String node, String service) {
    released.computeIfAbsent(node, _ -> new TreeSet<>()).add(service);
  }

  private void visit(String node) {
    released.putIfAbsent(node, new TreeSet<>());
  }

  /** Fewer replicas of the same kind wait until the others run, and get no more traffic. */
  private boolean onlyShrinks(String node, ServicePlan plan) {
    ServicePlan old = current(node).get(plan.name());
    return old != null
        && old.slots().size() > plan.slots().size()
        && old.stopped() == plan.stopped()
        && !replaces(old, plan);
  }

  /** A node that is away is not awaited for what it knows of the other nodes. */
  private boolean onlyAdjustsRole(String node, ServicePlan plan) {
    ServicePlan old = current(node).get(plan.name());
    return old != null && old.withRole(plan.role()).equals(plan);
  }

  private static boolean starts(@Nullable ServicePlan old, ServicePlan plan) {
    return plan.runs()
        && !plan.isCompletedElsewhere()
        && (old == null
            || !old.runs()
            || replaces(old, plan)
            || old.slots().size() < plan.slots().size());
  }

  private static boolean replaces(@Nullable ServicePlan old, ServicePlan plan) {
    return old != null
        && old.runs()
        && !(old.revision().equals(plan.revision())
            && old.restartToken().equals(plan.restartToken()));
  }

  private UpdatePolicy policyOf(ServiceSpec service) {
    return (deployment.has(RequestedChange.Rollback.class) ? service.forRollback() : service)
        .update();
  }

  private boolean isPending(String service, String node) {
    return Collections.binarySearch(pending.getOrDefault(service, List.of()), node) >= 0;
  }

  /** Also a node whose runtime does not answer. */
  private boolean isAway(String node) {
    return rollout.fleet.node(node).isAway()
        || (touched.contains(node) && rollout.judge(node) instanceof Gate.Away);
  }

  private ServicePlan goal(String node, String service) {
    return requireNonNull(requireNonNull(goals.get(node)).get(service));
  }

  private SortedMap<String, ServicePlan> current(String node) {
    return rollout.servicesOn(node);
  }
}
