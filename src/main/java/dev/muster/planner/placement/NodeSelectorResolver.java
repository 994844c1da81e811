package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NO_NODE;
import static dev.muster.model.ProblemCode.NO_SUCH_NODE;
import static dev.muster.model.ProblemCode.PLACEMENT_NEEDED;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.access.Org;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.workload.InputsUpdater;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Resolves {@code --on} to nodes. */
public final class NodeSelectorResolver {
  private NodeSelectorResolver() {}

  /**
   * A name adds that node; selectors add the nodes that match all of them. With neither, a module
   * stays where it is, goes back to where it was, or goes to the only node. Only a name can choose
   * a node that the org may not use.
   */
  public static SortedSet<String> resolve(
      List<String> on,
      ModuleState state,
      Org org,
      NodeStatesSnapshot whole,
      DryRunAndOverrides consent) {
    NodeStatesSnapshot fleet = org.share(whole);
    if (on.isEmpty()) {
      return unchanged(state, fleet, consent);
    }
    SortedSet<String> nodes = new TreeSet<>();
    List<String> selectors = on.stream().filter(each -> each.contains("=")).toList();
    on.stream()
        .filter(each -> !each.contains("="))
        .forEach(name -> nodes.add((whole.nodes().containsKey(name) ? whole : fleet).known(name)));
    if (!selectors.isEmpty()) {
      List<String> matching =
          fleet.nodes().values().stream()
              .filter(node -> selectors.stream().allMatch(node.node()::matches))
              .map(NodeState::name)
              .toList();
      if (matching.isEmpty()) {
        throw Problem.of(NO_SUCH_NODE, "no node has " + String.join(" and ", selectors))
            .withFixes("muster node ls")
            .exception();
      }
      nodes.addAll(matching);
    }
    return nodes;
  }

  private static SortedSet<String> unchanged(
      ModuleState state, NodeStatesSnapshot fleet, DryRunAndOverrides consent) {
    SortedSet<String> nodes = new TreeSet<>(InputsUpdater.projected(state).placement().nodes());
    if (nodes.isEmpty()) {
      state.installation().lastNodes().stream()
          .filter(fleet.nodes()::containsKey)
          .forEach(nodes::add);
    }
    if (nodes.isEmpty() && fleet.nodes().size() == 1) {
      nodes.addAll(fleet.nodes().keySet());
    }
    if (!nodes.isEmpty()) {
      return nodes;
    }
    if (fleet.nodes().isEmpty()) {
      throw Problem.of(NO_NODE, "there is no node yet that " + state.id() + " may use")
          .withHint("Add one with `muster node add NAME`.")
          .exception();
    }
    String[] choices =
        Stream.concat(
                fleet.nodes().keySet().stream().limit(5).map(node -> "--on " + node),
                Stream.of("--spread"))
            .toArray(String[]::new);
    throw Problem.of(
            PLACEMENT_NEEDED,
            state.id() + " could go to any of " + Words.count(fleet.nodes().size(), "node"))
        .withHint(
            "Say where with --on NODE or --on LABEL=VALUE, or divide its services among them with --spread.")
        .withFixes(consent.retry(choices))
        .exception();
  }
}
