package dev.muster.planner.rollout;

import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.HeldModuleSecretUpdate;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.spec.RestartPolicy;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.ModuleHoldRules;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The orders that some inputs call for and that nodes have not passed yet.
 *
 * @param runs by node
 * @param removals by node; they are sent only once every run has passed
 */
public record PendingOrders(
    SortedMap<String, AssignmentDesiredState> runs,
    SortedMap<String, AssignmentDesiredState> removals) {

  public static PendingOrders of(
      ModuleState state,
      DeploymentInputs inputs,
      List<RequestedChange> changes,
      ModulePlanningContext context) {
    boolean purge = changes.stream().anyMatch(RequestedChange::purges);
    boolean underHold = ModuleHoldRules.staysHeld(state.installation(), inputs, changes);
    List<HeldModuleSecretUpdate> updates =
        underHold
            ? FrozenRevisionOrderPlanner.updates(state.installation(), inputs, changes, context)
            : List.of();

    SortedMap<String, AssignmentDesiredState> runs = new TreeMap<>();
    for (String node : inputs.placement().nodes()) {
      Assignment now = state.assignments().get(node);
      if (underHold && (now == null || now.order().removes())) {
        continue;
      }
      AssignmentDesiredState goal =
          underHold && now != null
              ? FrozenRevisionOrderPlanner.goal(now, inputs.controls(), updates, context)
              : new AssignmentDesiredState.Run(
                  context.renderer().workload(inputs, node).services(), false);
      if (!isMet(goal, now) || needsReviving(changes, context.owner(node), context.fleet())) {
        runs.put(node, goal);
      }
    }
    SortedMap<String, AssignmentDesiredState> removals = new TreeMap<>();
    for (Assignment now : state.assignments().values()) {
      AssignmentDesiredState goal = new AssignmentDesiredState.Remove(purge);
      if (!inputs.placement().includes(now.node())
          && !isMet(goal, now)
          && !(now.order().removes() && isAbandoned(now, inputs, context.fleet()))) {
        removals.put(now.node(), goal);
      }
    }
    return new PendingOrders(runs, removals);
  }

  /**
   * Whether to stop waiting for a node to remove a module that Muster places. The node or its
   * runtime may never return; if it does, the tombstone removes the module.
   */
  static boolean isAbandoned(
      Assignment assignment, DeploymentInputs inputs, NodeStatesSnapshot fleet) {
    return inputs.placement().isAutomatic()
        && !inputs.placement().isNowhere()
        && (assignment.order().removes() || assignment.order().onlyClears())
        && Gate.judge(assignment.order(), fleet.node(assignment.node())) instanceof Gate.Away;
  }

  public boolean isEmpty() {
    return runs.isEmpty() && removals.isEmpty();
  }

  private static boolean isMet(AssignmentDesiredState goal, @Nullable Assignment now) {
    return now != null
        && now.passed()
        && now.order().services().keySet().stream().noneMatch(now.order()::holds)
        && (now.order().goal().equals(goal)
            || withoutRetriesOfJobs(now.order())
                .equals(withoutRetriesOfJobs(new Order(now.order().owner(), 0, goal))));
  }

  /** A passed job runs again only under a new order, so its retry policy is not compared. */
  private static AssignmentDesiredState withoutRetriesOfJobs(Order order) {
    if (order.removes()) {
      return order.goal();
    }
    SortedMap<String, ServicePlan> services = new TreeMap<>(order.services());
    services.replaceAll((name, plan) ->
        plan.spec().restart().job() || !order.awaits(name)
            ? plan
            : plan.withSpec(plan.spec().with(RestartPolicy.DEFAULT, plan.spec().update())));
    return new AssignmentDesiredState.Run(services, order.isFrozen(), order.secretUpdates());
  }

  /**
   * Whether replicas must be revived: any for {@code start}, and for {@code up} those stopped from
   * outside.
   */
  private static boolean needsReviving(
      List<RequestedChange> changes, ResourceOwner owner, NodeStatesSnapshot fleet) {
    return AssignmentReportLookup.health(fleet, owner)
        .filter(health ->
            changes.stream()
                .anyMatch(change ->
                    change instanceof RequestedChange.Start
                        ? health.saysUnhealthy()
                        : change instanceof RequestedChange.Up
                            && health.replicas().stream()
                                .anyMatch(ReplicaHealth::stoppedFromOutside)))
        .isPresent();
  }
}
