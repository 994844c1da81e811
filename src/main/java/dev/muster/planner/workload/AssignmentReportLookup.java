package dev.muster.planner.workload;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks up what an assignment's node last reported about it. */
public final class AssignmentReportLookup {

  private AssignmentReportLookup() {}

  public static Optional<OrderProgress> progress(NodeStatesSnapshot fleet, ResourceOwner owner) {
    return fleet.node(owner.node()).lastReport().progressOf(owner);
  }

  public static Optional<AssignmentHealth> health(NodeStatesSnapshot fleet, ResourceOwner owner) {
    return fleet.node(owner.node()).lastReport().healthOf(owner);
  }

  public static Stream<ReplicaHealth> replicas(NodeStatesSnapshot fleet, ResourceOwner owner) {
    return health(fleet, owner).stream().flatMap(health -> health.replicas().stream());
  }

  public static List<PersistentDataItem> data(NodeStatesSnapshot fleet, ResourceOwner owner) {
    return progress(fleet, owner).map(OrderProgress::data).orElse(List.of());
  }

  /**
   * Whether the run that the assignment orders of a one-shot service is known to have completed.
   */
  public static boolean hasCompleted(
      NodeStatesSnapshot fleet, Assignment assignment, String service) {
    Order order = assignment.order();
    ServicePlan plan = order.services().get(service);
    return plan != null
        && plan.runs()
        && (plan.isCompletedElsewhere()
            || (assignment.passed()
                && order.awaits(service)
                && !order.isFrozen()
                && !order.holds(service))
            || replicas(fleet, order.owner())
                    .filter(each ->
                        each.service().equals(service)
                            && each.health() == Health.COMPLETED
                            && each.revision().equals(plan.revision())
                            && each.restartToken().equals(plan.restartToken()))
                    .count()
                >= plan.slots().size());
  }
}
