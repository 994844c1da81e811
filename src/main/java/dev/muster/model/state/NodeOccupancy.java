package dev.muster.model.state;

import dev.muster.model.Problem;
import dev.muster.model.spec.CpuAndMemory;
import java.util.List;
import java.util.SortedMap;

/**
 * What is already taken on each node, as seen by one module.
 *
 * @param claims those of other modules
 * @param others what other modules have reserved, by node
 * @param own what the module has reserved itself
 * @param objections the problems that nodes found in its drafts
 */
public record NodeOccupancy(
    List<PortOrNameClaim> claims,
    SortedMap<String, NodeLoad> others,
    SortedMap<String, CpuAndMemory> own,
    SortedMap<String, Problem> objections) {
  public NodeOccupancy objecting(SortedMap<String, Problem> found) {
    return new NodeOccupancy(claims, others, own, found);
  }

  public NodeLoad on(String node) {
    return others.getOrDefault(node, NodeLoad.NONE);
  }
}
