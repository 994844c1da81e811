package dev.muster.planner.placement;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.DrainResult;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The move planned for a module that is on lost or draining nodes, or is short of a node.
 *
 * @param from the nodes that it can leave now
 * @param stays one for each such node that the move does not take it off
 * @param layout the new one of a spread module
 */
public record MovePlan(
    SortedSet<String> from, SortedSet<String> to, List<StayReason> stays, @Nullable Layout layout) {
  MovePlan(SortedSet<String> from, SortedSet<String> to, List<StayReason> stays) {
    this(from, to, stays, null);
  }

  /** Nothing can move now. */
  static MovePlan none(List<StayReason> stays) {
    return new MovePlan(new TreeSet<>(), new TreeSet<>(), stays);
  }

  public boolean moves() {
    return !to.isEmpty() || layout != null;
  }

  /** This plan after its move has been refused. */
  public MovePlan refused(Problem why) {

    List<StayReason> all = new ArrayList<>(stays);
    from.forEach(node -> all.add(new StayReason(node, DrainResult.State.STUCK, why)));
    if (to.size() > from.size() && stays.stream().allMatch(stay -> stay.node() != null)) {
      all.add(new StayReason(null, DrainResult.State.STUCK, why));
    }
    return none(all);
  }

  public List<Condition> conditions(ModuleState state, NodeStatesSnapshot fleet, Instant now) {
    ModuleId module = state.id();
    List<Condition> conditions = new ArrayList<>();
    // One for each node: what ought to move matters more than what is meant to stay.
    Set<String> ids = new HashSet<>();
    stays.stream()
        .sorted(Comparator.comparing(stay -> stay.state() == DrainResult.State.STAYS))
        .map(stay -> stay.condition(module, fleet, now))
        .filter(each -> ids.add(each.id()))
        .forEach(conditions::add);
    for (Assignment each : state.assignments().values()) {
      String node = each.node();
      if (each.awaitsRemoval()
          && state.installation().inputs().placement().isAutomatic()
          && state.active().filter(active -> active.started().touched().contains(node)).isEmpty()) {
        String message =
            module
                + " has moved off "
                + node
                + ", which has not confirmed that its copy is stopped; no route leads to that copy";
        conditions.add(
            new Condition(
                "module." + module.name() + "." + node + ".superseded",
                module.org(),
                module.name(),
                node,
                message,
                List.of(),
                now));
      }
    }
    return conditions;
  }
}
