package dev.muster.planner.placement;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Hands out one service's replicas, each to the emptiest node of the emptiest group of nodes. It
 * takes logarithmic time for each, and asks only about the nodes that it comes to.
 */
final class ReplicaBalancer {
  /**
   * A node that may take replicas.
   *
   * @param groups its value of each label that the replicas are evened out over
   * @param count how many it has already
   * @param rank among nodes that are otherwise equal, the lowest goes first
   */
  record Candidate(String node, List<String> groups, int count, int rank) {}

  private static final class Branch {
    final Map<String, Branch> byGroup = new HashMap<>();
    final Queue<Branch> open =
        new PriorityQueue<>(
            Comparator.<Branch>comparingInt(each -> each.count)
                .thenComparingInt(each -> each.rank));
    @Nullable String node;
    int count;
    int rank = Integer.MAX_VALUE;
  }

  private final Branch root = new Branch();

  ReplicaBalancer(List<Candidate> candidates) {
    for (Candidate candidate : candidates) {
      Branch branch = root;
      for (String step :
          Stream.concat(candidate.groups().stream(), Stream.of(candidate.node())).toList()) {
        branch = branch.byGroup.computeIfAbsent(step, _ -> new Branch());
        branch.count += candidate.count();
        branch.rank = Math.min(branch.rank, candidate.rank());
      }
      branch.node = candidate.node();
    }
    enqueue(root);
  }

  /** Returns whether a node took the replica. One that declines is never asked again. */
  boolean offer(Predicate<String> takes) {
    return offer(root, takes);
  }

  private static boolean offer(Branch branch, Predicate<String> takes) {
    if (branch.node != null) {
      return takes.test(branch.node);
    }
    for (Branch next; (next = branch.open.poll()) != null; ) {
      if (offer(next, takes)) {
        next.count++;
        branch.open.add(next);
        return true;
      }
    }
    return false;
  }

  private static void enqueue(Branch branch) {
    branch.open.addAll(branch.byGroup.values());
    branch.byGroup.values().forEach(ReplicaBalancer::enqueue);
  }
}
