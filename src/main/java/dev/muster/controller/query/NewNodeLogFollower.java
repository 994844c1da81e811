package dev.muster.controller.query;

import dev.muster.controller.nodes.NodeCalls;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.ModuleId;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.state.NodeState;
import dev.muster.store.Store;
import dev.muster.store.table.NodePlanTable;
import dev.muster.support.Sleep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Follows a module's logs on the nodes that get it, or one of its services, only later. */
record NewNodeLogFollower(Store store, NodeRegistry registry, NodeCalls calls) {
  private static final Duration LOOK_EVERY = Duration.ofSeconds(1);

  /** {@code followed} have streams already. */
  StreamEnd follow(
      ModuleId module, List<String> services, LogQuery query, Collection<ResourceOwner> followed) {
    StreamEnd lines = new StreamEnd();
    Set<ResourceOwner> known = new HashSet<>(followed);
    lines
        .otherEnd()
        .serve(out -> {
          List<StreamEnd> opened = new ArrayList<>();
          try {
            while (!out.hasEnded()) {
              for (NodePlanTable.Listed order :
                  store.query(tx -> tx.assignments().listedOf(module))) {
                ResourceOwner owner = order.owner();
                NodeState node = registry.fleet().node(owner.node());
                if (!known.contains(owner) && node.isReady() && runs(node, owner, services)) {
                  StreamEnd from =
                      calls.open(
                          owner.node(),
                          new NodeCallRequest.Logs(
                              owner,
                              services,
                              new LogQuery(null, null, true)
                                  .withGrep(query.grep())
                                  .withSearch(query.search())));
                  known.add(owner);
                  opened.add(from);
                  Thread.startVirtualThread(() -> pass(from, out));
                }
              }
              Sleep.pause(LOOK_EVERY);
            }
            return true;
          } finally {
            opened.forEach(StreamEnd::close);
          }
        });
    return lines;
  }

  private static boolean runs(NodeState node, ResourceOwner owner, List<String> services) {
    return node.lastReport().healthOf(owner).stream()
        .flatMap(health -> health.replicas().stream())
        .anyMatch(replica -> services.isEmpty() || services.contains(replica.service()));
  }

  private static void pass(StreamEnd from, StreamEnd to) {
    try {
      while (true) {
        to.send(from.receive());
      }
    } catch (ProblemException e) {
      to.end(e.problems().getFirst().message());
    }
  }
}
