package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.DATA_LEFT_BEHIND;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.Placement;
import dev.muster.model.state.RequestedChange;
import java.util.List;
import java.util.Optional;

/** Finds an assignment's data, from its order's mounts and from its node's report. */
public final class AssignmentDataFinder {
  private AssignmentDataFinder() {}

  /** Names one piece of data. Empty if the module has none on the node. */
  public static Optional<String> of(ModuleState state, String node, NodeStatesSnapshot fleet) {
    return Optional.ofNullable(state.assignments().get(node))
        .flatMap(each -> of(each.order(), fleet));
  }

  public static Optional<String> of(Order order, NodeStatesSnapshot fleet) {
    return fleet.node(order.owner().node()).lastReport().dataOf(order.owner()).stream()
        // While the module runs, its order says which of the user's paths it writes to.
        .filter(copy -> order.removes() || !copy.external())
        .map(DataItemStatus::item)
        .findFirst()
        .map(item ->
            (item.kind() == PersistentDataItem.Kind.FOLDER ? "the data folder of " : "the volume ")
                + item.key())
        .or(() ->
            order.services().values().stream()
                .filter(ServicePlan::mountsData)
                .findFirst()
                .map(plan -> "what " + plan.name() + " writes to its mounts"));
  }

  /** A process can write its first file while its move is under way, and that ends the move. */
  public static List<Problem> gainedDuring(
      Deployment deployment, ModuleState state, NodeStatesSnapshot fleet) {
    if (!deployment.onlyMoves()) {
      return List.of();
    }
    Placement next = deployment.started().inputs().placement();
    ServiceDataFinder services = new ServiceDataFinder(state, fleet);
    return deployment.changes().stream()
        .flatMap(change -> ((RequestedChange.Move) change).from().stream())
        .flatMap(node -> {
          Optional<String> left =
              next.layout() == null
                  ? of(state, node, fleet).filter(_ -> !next.includes(node))
                  : next.layout().replicas().keySet().stream()
                      .filter(service ->
                          !next.has(service, node)
                              && deployment.started().fallback().placement().has(service, node))
                      .flatMap(service -> services.inUse(service, node).stream())
                      .findFirst();
          return left
              .map(what ->
                  Problem.of(
                      DATA_LEFT_BEHIND,
                      "%s now has data on %s (%s), and stays there"
                          .formatted(state.id(), node, what)))
              .stream();
        })
        .toList();
  }
}
