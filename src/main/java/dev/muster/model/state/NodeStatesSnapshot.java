package dev.muster.model.state;

import dev.muster.model.ProblemCode;
import dev.muster.model.Suggestions;
import java.util.SortedMap;
import java.util.TreeMap;

/** The mesh's nodes at one moment. */
public record NodeStatesSnapshot(SortedMap<String, NodeState> nodes) {

  /** Returns the name, and refuses one that no node has. */
  public String known(String name) {
    if (!nodes.containsKey(name)) {
      throw Suggestions.unknown(ProblemCode.NO_SUCH_NODE, name, nodes.keySet()).exception();
    }
    return name;
  }

  /** A node that has been removed is returned as unreachable. */
  public NodeState node(String name) {
    NodeState known = nodes.get(name);
    return known != null
        ? known
        : new NodeState(
            new Node(name, null, null, new TreeMap<>()),
            NodeState.Reach.UNREACHABLE,
            LastReport.NOTHING);
  }
}
