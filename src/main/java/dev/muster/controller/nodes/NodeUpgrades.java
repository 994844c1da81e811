package dev.muster.controller.nodes;

import static dev.muster.model.ProblemCode.VERSION_MISMATCH;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.NodeUpgradeResult;
import dev.muster.support.Randoms;
import dev.muster.support.ThisBuild;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** Asks nodes to change to this controller's version. Their reports say how that goes. */
public record NodeUpgrades(NodeRegistry registry, NodeCalls calls) {
  public NodeUpgradeResult upgrade(NodeUpgradeResult.Request request) {
    String version = ThisBuild.version();
    Queue<Problem> problems = new ConcurrentLinkedQueue<>();
    List<String> nodes = new ArrayList<>();
    for (NodeState node : behind(request.nodes(), version)) {
      obstacle(node).ifPresentOrElse(problems::add, () -> nodes.add(node.name()));
    }
    if (request.dryRun() || nodes.isEmpty()) {
      ChangeOutcome outcome =
          !nodes.isEmpty()
              ? ChangeOutcome.PLANNED
              : problems.isEmpty() ? ChangeOutcome.UNCHANGED : ChangeOutcome.REFUSED;
      return new NodeUpgradeResult(outcome, version, nodes, null, List.copyOf(problems));
    }
    EngineUpgrade upgrade = new EngineUpgrade(Randoms.id(), version, null);
    List<String> begun =
        NodeCalls.onEach(nodes, node -> begin(node, upgrade, problems)).stream()
            .flatMap(Optional::stream)
            .toList();
    return new NodeUpgradeResult(
        begun.isEmpty() ? ChangeOutcome.FAILED : ChangeOutcome.ACCEPTED,
        version,
        begun,
        upgrade.attempt(),
        List.copyOf(problems));
  }

  /**
   * A node that reports a failed upgrade is among them whatever it runs, so that it can forget it.
   */
  private List<NodeState> behind(List<String> named, String version) {
    NodeStatesSnapshot fleet = registry.fleet();
    Stream<NodeState> chosen =
        named.isEmpty()
            ? fleet.nodes().values().stream()
                .filter(node -> node.reach() != NodeState.Reach.JOINING)
            : named.stream().distinct().map(name -> fleet.node(fleet.known(name)));
    return chosen
        .filter(node -> !version.equals(node.version()) || node.upgrade() != null)
        .toList();
  }

  private static Optional<Problem> obstacle(NodeState node) {
    String version = node.version();
    if (!node.isReady()) {
      return Optional.of(NodeState.unreachable(node.name()));
    }
    if (version == null) {
      return Optional.of(
          NodeState.tooOld(node.name(), "`node upgrade`")
              .withHint(
                  "Upgrade it once by hand, or with `muster node add %s --ssh DEST`."
                      .formatted(node.name())));
    }
    return ThisBuild.isOlderThan(version)
        ? Optional.of(
            Problem.of(
                    VERSION_MISMATCH,
                    "%s runs Muster %s, which is newer than the controller's"
                        .formatted(node.name(), version))
                .withHint("Upgrade the controller."))
        : Optional.empty();
  }

  private Optional<String> begin(String node, EngineUpgrade upgrade, Queue<Problem> problems) {
    try {
      calls.ask(node, new NodeCallRequest.Upgrade(upgrade), Boolean.class);
      return Optional.of(node);
    } catch (ProblemException e) {
      e.problems()
          .forEach(
              each -> problems.add(each.withMessage(node + " cannot upgrade: " + each.message())));
      return Optional.empty();
    }
  }
}
