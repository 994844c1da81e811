package dev.muster.model.access;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.HOST_NOT_ALLOWED;

import dev.muster.model.Problem;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A tenant, with the limits that a mesh admin has set for it.
 *
 * @param allowHost whether its modules may reach the machines that they run on
 * @param on the nodes that it may use, written as for {@code up --on}; none for every node
 * @param networks the private ranges that it may reach, though it may not reach the host
 */
public record Org(String name, boolean allowHost, List<String> on, List<String> networks) {
  /** {@code org ls}. */
  public record Listing(List<Row> orgs) {}

  /**
   * An org as it is listed.
   *
   * @param nodes those that {@code on} selects now
   */
  public record Row(
      String name,
      boolean allowHost,
      List<String> on,
      List<String> nodes,
      int modules,
      List<String> networks) {}

  /** {@code what} says how a module would reach the host. */
  public static Problem hostNotAllowed(String org, String what) {
    return Problem.of(HOST_NOT_ALLOWED, what + ", and the org " + org + " may not reach the host")
        .withHint(
            "Do without it, or have a mesh admin run `muster org set " + org + " --allow-host`.");
  }

  public boolean mayUse(Node node) {
    return node.isAmong(on);
  }

  /** The part of the fleet that it may use. */
  public NodeStatesSnapshot share(NodeStatesSnapshot fleet) {
    SortedMap<String, NodeState> nodes = new TreeMap<>(fleet.nodes());
    nodes.values().removeIf(each -> !mayUse(each.node()));
    return new NodeStatesSnapshot(nodes);
  }
}
