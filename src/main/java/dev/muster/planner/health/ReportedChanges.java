package dev.muster.planner.health;

import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;

/** Finds the modules of which the nodes have said something new. */
public final class ReportedChanges {
  private ReportedChanges() {}

  /** Every module counts as changed if a node has come or gone. */
  public static Predicate<ModuleId> between(NodeStatesSnapshot before, NodeStatesSnapshot now) {
    if (before.nodes().size() != now.nodes().size()) {
      return _ -> true;
    }
    Set<ModuleId> changed = new HashSet<>();
    Iterator<NodeState> old = before.nodes().values().iterator();
    for (NodeState is : now.nodes().values()) {
      NodeState was = old.next();
      if (was.equals(is)) {
        continue;
      }
      if (!was.name().equals(is.name()) || was.reach() != is.reach()) {
        return _ -> true;
      }
      addDiffering(progress(was), progress(is), OrderProgress::owner, changed);
      addDiffering(health(was), health(is), AssignmentHealth::owner, changed);
    }
    return changed::contains;
  }

  private static List<OrderProgress> progress(NodeState node) {
    NodeReport report = node.lastReport().report();
    return report == null ? List.of() : report.assignments();
  }

  private static List<AssignmentHealth> health(NodeState node) {
    HealthStatement statement = node.lastReport().statement();
    return statement == null
        ? List.of()
        : statement.assignments().stream().map(AssignmentHealth::timeless).toList();
  }

  private static <T> void addDiffering(
      List<T> before, List<T> now, Function<T, ResourceOwner> owner, Set<ModuleId> changed) {
    Map<ResourceOwner, T> old = new HashMap<>();
    before.forEach(each -> old.put(owner.apply(each), each));
    for (T each : now) {
      if (!each.equals(old.remove(owner.apply(each)))) {
        changed.add(owner.apply(each).module());
      }
    }
    old.keySet().forEach(gone -> changed.add(gone.module()));
  }
}
