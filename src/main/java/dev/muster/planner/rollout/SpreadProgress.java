package dev.muster.planner.rollout;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.workload.AssignmentReportLookup;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How far a spread module's services have come in a deployment, by the nodes' orders and reports.
 */
final class SpreadProgress {
  final MutableRolloutState rollout;
  final Deployment deployment;
  final Layout layout;
  final ModuleSpec spec;
  final SortedSet<String> touched;
  final SortedMap<String, SortedMap<String, ServicePlan>> goals = new TreeMap<>();

  /** By service, the nodes that have yet to get its new plan. */
  final SortedMap<String, List<String>> pending = new TreeMap<>();

  SpreadProgress(MutableRolloutState rollout, Deployment deployment, PendingOrders targets) {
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

  boolean meets(String service, String node, Dependency dependency) {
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

  boolean hasPassed(ServicePlan plan, String node) {
    return plan.stopped() || allReplicas(plan, node, replica -> Gate.hasPassed(replica, plan));
  }

  boolean hasCompleted(String service, String node) {
    return !isPending(service, node)
        && current(node).containsKey(service)
        && AssignmentReportLookup.hasCompleted(rollout.fleet, rollout.assignment(node), service);
  }

  boolean isPending(String service, String node) {
    return Collections.binarySearch(pending.getOrDefault(service, List.of()), node) >= 0;
  }

  /** Also a node whose runtime does not answer. */
  boolean isAway(String node) {
    return rollout.fleet.node(node).isAway()
        || (touched.contains(node) && rollout.judge(node) instanceof Gate.Away);
  }

  ServicePlan goal(String node, String service) {
    return requireNonNull(requireNonNull(goals.get(node)).get(service));
  }

  SortedMap<String, ServicePlan> current(String node) {
    return rollout.servicesOn(node);
  }

  UpdatePolicy policyOf(ServiceSpec service) {
    return (deployment.has(RequestedChange.Rollback.class) ? service.forRollback() : service)
        .update();
  }

  static boolean starts(@Nullable ServicePlan old, ServicePlan plan) {
    return plan.runs()
        && !plan.isCompletedElsewhere()
        && (old == null
            || !old.runs()
            || replaces(old, plan)
            || old.slots().size() < plan.slots().size());
  }

  static boolean replaces(@Nullable ServicePlan old, ServicePlan plan) {
    return old != null
        && old.runs()
        && !(old.revision().equals(plan.revision())
            && old.restartToken().equals(plan.restartToken()));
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
                == plan.replicas().size())
        .isPresent();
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

  /** Whether the node's order is from a deployment that ended before it had passed. */
  boolean isUnproven(String node) {
    Assignment assignment = rollout.assignment(node);
    Order order = assignment.order();
    return order.isFrozen() || (!assignment.passed() && !order.onlyClears());
  }
}
