package dev.muster.planner.data;

import static dev.muster.model.ProblemCode.NO_SUCH_DATA;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.data.DataItem;
import dev.muster.model.plan.Order;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.List;

/** The data that a module has in use on its nodes. */
public record ModuleData(ModuleState state, NodeStatesSnapshot fleet) {
  /** A process's data folder counts only once it has something in it. */
  public static List<DataItem> of(Order order, NodeStatesSnapshot fleet) {
    List<DataItemStatus> reported =
        fleet.node(order.owner().node()).lastReport().dataOf(order.owner());
    return DataItem.of(order.services().values()).stream()
        .filter(item ->
            !new PersistentDataItem(item.kind(), item.key(), "").isProcessFolder()
                || item.key().startsWith(".")
                || reported.stream().anyMatch(copy -> item.is(copy.item())))
        .toList();
  }

  /** Whether the node says that the module has left, which a restored controller may not know. */
  public static boolean isLeftBehind(Order order, NodeStatesSnapshot fleet) {
    List<DataItemStatus> reported =
        fleet.node(order.owner().node()).lastReport().dataOf(order.owner());
    return !reported.isEmpty() && reported.stream().noneMatch(DataItemStatus::inUse);
  }

  public static boolean hasAnyToCopy(Order order, NodeStatesSnapshot fleet) {
    return of(order, fleet).stream().anyMatch(item -> item.obstacle() == null);
  }

  /** The orders that have data which Muster copies. */
  public List<Order> orders() {
    return state.running().stream()
        .map(Assignment::order)
        .filter(order ->
            state.installation().inputs().placement().includes(order.owner().node())
                && hasAnyToCopy(order, fleet))
        .toList();
  }

  public List<Order> ordersOrRefuse() {
    if (orders().isEmpty()) {
      throw Problem.of(NO_SUCH_DATA, state.id() + " has no data in use that Muster can copy")
          .withHint(
              "`muster data ls` lists what modules keep. A database that a provider has made is part of that provider's data.")
          .exception();
    }
    return orders();
  }

  /** Refuses a node that cannot work on data now. */
  public static void requireAble(NodeState node) {
    if (!node.isReady()) {
      throw NodeState.unreachable(node.name())
          .withHint(
              "Its data cannot be read or replaced until it is back. If it is gone for good, remove it, and then restore on another:")
          .withFixes("muster node rm " + node.name() + " --force")
          .exception();
    }
    if (node.lastReport().dataWork().isEmpty()) {
      throw NodeState.tooOld(node.name(), "backups and moves of data").exception();
    }
  }
}
