package dev.muster.planner.secrets;

import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.Health;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.secrets.RotateHookLocation;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.placement.AssignmentDataFinder;
import dev.muster.planner.workload.AssignmentReportLookup;
import java.util.List;
import java.util.Optional;

/** Queries on the reported replicas that a rotate hook could run in. */
public final class HookReplicaFinder {
  private HookReplicaFinder() {}

  static List<ReplicaHealth> reported(RotateHookLocation site, NodeStatesSnapshot fleet) {
    return AssignmentReportLookup.replicas(fleet, site.owner())
        .filter(replica -> replica.service().equals(site.service()))
        .toList();
  }

  /** An unhealthy replica counts as running: the engine reports it if the hook cannot run. */
  static boolean mayRun(RotateHookLocation site, NodeStatesSnapshot fleet) {
    NodeState node = fleet.node(site.node());
    return node.isReady()
        && (node.lastReport().statement() == null
            || reported(site, fleet).stream()
                .anyMatch(replica ->
                    replica.health() != Health.STOPPED && replica.health() != Health.COMPLETED));
  }

  public static boolean isHealthy(RotateHookLocation site, NodeStatesSnapshot fleet) {
    return fleet.node(site.node()).isReady()
        && reported(site, fleet).stream().anyMatch(replica -> replica.health() == Health.HEALTHY);
  }

  static boolean isOneShot(Order order, RotateHookLocation site, NodeStatesSnapshot fleet) {
    return order.awaits(site.service())
        || Optional.ofNullable(order.services().get(site.service()))
            .filter(ServicePlan::isScheduled)
            .isPresent()
        || reported(site, fleet).stream().anyMatch(replica -> replica.health() == Health.COMPLETED);
  }

  static boolean isStateful(Order order, RotateHookLocation site, NodeStatesSnapshot fleet) {
    ServicePlan plan = order.services().get(site.service());
    return (plan != null && plan.mountsData())
        || reported(site, fleet).stream()
            .map(ReplicaHealth::footprint)
            .anyMatch(ran -> ran != null && ran.stateful());
  }

  /** Whether the module has left the node, with any data that it had there, and runs on others. */
  public static boolean isLeftBehind(ModuleState state, String node) {
    Assignment assignment = state.assignments().get(node);
    return assignment != null
        && assignment.order().removes()
        && !assignment.order().purges()
        && !state.running().isEmpty();
  }

  /** Where a stateless service has passed its gate, once its module has left the site's node. */
  public static Optional<RotateHookLocation> successor(
      ModuleState state, RotateHookLocation site, NodeStatesSnapshot fleet) {
    if (state.running().stream()
            .anyMatch(each ->
                each.node().equals(site.node())
                    && (state.installation().inputs().layout() == null
                        || each.order().services().containsKey(site.service())))
        || (state.installation().inputs().layout() == null
            && AssignmentDataFinder.of(state, site.node(), fleet).isPresent())) {
      return Optional.empty();
    }
    return state.running().stream()
        .filter(each ->
            each.passed()
                && each.order().services().containsKey(site.service())
                && !isStateful(
                    each.order(),
                    new RotateHookLocation(each.order().owner(), site.service()),
                    fleet))
        .map(each -> new RotateHookLocation(each.order().owner(), site.service()))
        .findFirst();
  }
}
