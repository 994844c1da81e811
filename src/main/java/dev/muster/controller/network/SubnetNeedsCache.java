package dev.muster.controller.network;

import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.planner.network.NetworkMembers;
import dev.muster.planner.network.SubnetNeeds;
import dev.muster.store.Tx;
import dev.muster.store.table.NodePlanTable;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** The subnets that each member's orders need. An order is decrypted only when it is new. */
final class SubnetNeedsCache {
  private record Read(
      long sequence,
      Map<NodePlanTable.Listed, Optional<SubnetNeeds>> orders,
      List<SubnetNeeds> needs,
      boolean leaving) {}

  private final Map<String, Read> byNode = new HashMap<>();
  private Map<String, Read> planned = Map.of();

  SortedMap<String, List<SubnetNeeds>> of(Tx tx, NetworkMembers members, List<Problem> troubles) {
    SortedMap<String, List<SubnetNeeds>> needs = new TreeMap<>();
    tx.nodes()
        .planSequences()
        .forEach((node, sequence) -> {
          if (members.isMember(node)) {
            Read read = byNode.get(node);
            // A removal passes with no change of the plan's sequence.
            if (read == null || read.sequence() != sequence || read.leaving()) {
              read = read(tx, node, sequence, read == null ? Map.of() : read.orders(), troubles);
              byNode.put(node, read);
            }
            needs.put(node, read.needs());
          }
        });
    byNode.keySet().retainAll(needs.keySet());
    return needs;
  }

  /** Notes that the stored plans have all that the last call of {@link #of} returned. */
  void markPlanned() {
    planned = Map.copyOf(byNode);
  }

  boolean knows(String node) {
    return byNode.containsKey(node);
  }

  boolean arePlanned(String node, List<NodePlanTable.Listed> orders) {
    Read read = planned.get(node);
    return read != null && read.orders().keySet().containsAll(orders);
  }

  private static Read read(
      Tx tx,
      String node,
      long sequence,
      Map<NodePlanTable.Listed, Optional<SubnetNeeds>> known,
      List<Problem> troubles) {
    Map<NodePlanTable.Listed, Optional<SubnetNeeds>> orders = new LinkedHashMap<>();
    for (NodePlanTable.Listed listed : tx.assignments().on(node)) {
      Optional<SubnetNeeds> needs =
          known.containsKey(listed)
              ? requireNonNull(known.get(listed))
              : Optional.of(read(tx, listed.owner(), troubles));
      orders.put(
          listed,
          needs.filter(each -> !each.leaving() || !tx.assignments().hasPassed(listed.owner())));
    }
    List<SubnetNeeds> all = orders.values().stream().flatMap(Optional::stream).toList();
    return new Read(sequence, orders, all, all.stream().anyMatch(SubnetNeeds::leaving));
  }

  /** A module whose order is damaged keeps the subnets that it has. */
  private static SubnetNeeds read(Tx tx, ResourceOwner owner, List<Problem> troubles) {
    try {
      return SubnetNeeds.of(tx.assignments().order(owner));
    } catch (ProblemException e) {
      troubles.addAll(e.problems());
      return new SubnetNeeds(owner, Collections.emptySortedMap(), false);
    }
  }
}
