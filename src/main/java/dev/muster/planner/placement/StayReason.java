package dev.muster.planner.placement;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.state.Condition;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.DrainResult;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Why a module is still on a node that it ought to leave.
 *
 * @param node null if the module is short of a node, because one was removed from the mesh
 */
public record StayReason(@Nullable String node, DrainResult.State state, Problem why) {
  /** The problem, with the module and the node's state added to its message. */
  public Problem problem(ModuleId module, NodeStatesSnapshot fleet) {
    String start =
        node == null
            ? module + " lacks a node"
            : module
                + (state == DrainResult.State.STAYS ? " stays on " : " has yet to leave ")
                + node
                + ", which is "
                + (fleet.node(node).node().draining()
                    ? "draining"
                    : fleet.node(node).isAway() ? "unreachable" : "no longer fit for it");
    return why.withMessage(start + ": " + why.message());
  }

  public Condition condition(ModuleId module, NodeStatesSnapshot fleet, Instant now) {
    Problem told = problem(module, fleet);
    return new Condition(
        "module." + module.name() + (node == null ? ".short" : "." + node + ".not-moved"),
        module.org(),
        module.name(),
        node,
        told.message() + (told.hint() == null ? "" : ". " + told.hint()),
        told.fixes(),
        now);
  }
}
