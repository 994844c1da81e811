package dev.muster.controller.nodes;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.report.PrunedItem;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.PruneResult;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Asks nodes to remove old images. */
public record ImagePruneRequests(NodeRegistry registry, NodeCalls calls) {

  public PruneResult prune(PruneResult.Request request) {
    NodeStatesSnapshot fleet = registry.fleet();
    List<String> nodes =
        request.node() == null
            ? fleet.nodes().values().stream()
                .filter(node -> node.reach() != NodeState.Reach.JOINING)
                .map(NodeState::name)
                .toList()
            : List.of(fleet.known(request.node()));
    Queue<PrunedItem> removed = new ConcurrentLinkedQueue<>();
    Queue<Problem> problems = new ConcurrentLinkedQueue<>();
    NodeCalls.onEach(
        nodes,
        node -> {
          try {
            requireCurrent(fleet.node(node), "prune");
            return removed.addAll(
                List.of(
                    calls.ask(
                        node, new NodeCallRequest.Prune(request.dryRun()), PrunedItem[].class)));
          } catch (ProblemException e) {
            return problems.addAll(e.problems());
          }
        });
    ChangeOutcome outcome =
        !problems.isEmpty()
            ? ChangeOutcome.FAILED
            : removed.isEmpty()
                ? ChangeOutcome.UNCHANGED
                : request.dryRun() ? ChangeOutcome.PLANNED : ChangeOutcome.DONE;
    return new PruneResult(
        outcome,
        removed.stream()
            .sorted(Comparator.comparing(PrunedItem::node).thenComparing(PrunedItem::name))
            .toList(),
        List.copyOf(problems));
  }

  private static void requireCurrent(NodeState node, String what) {
    if (!node.isReady() || node.version() == null) {
      throw (node.isReady()
              ? NodeState.tooOld(node.name(), what)
              : NodeState.unreachable(node.name()))
          .exception();
    }
  }
}
