package dev.muster.planner.traffic;

import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.state.Installation;
import dev.muster.model.state.Layout;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.wiring.links.UnhealthyProviders;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what makes a module fail through no fault of its version. */
public final class ExternalFailures {
  /** An app is slow to find its database again, because its restarts have backed off. */
  public static final long RECOVERY_MILLIS = 60_000;

  /** An app can fail before its database or that node is seen to be down. */
  public static final long LAG_MILLIS = 20_000;

  /** A replica, as its node has last stated it. */
  public record Seen(String node, ReplicaHealth replica) {
    public String key() {
      return String.join("/", node, replica.name(), replica.revision(), replica.restartToken());
    }
  }

  private ExternalFailures() {}

  public static boolean affects(Installation installation, NodeStatesSnapshot fleet) {
    return installation.inputs().placement().nodes().stream()
            .anyMatch(node -> UnhealthyProviders.of(installation, node, fleet).isPresent())
        || hasLostService(installation, fleet)
        || hasDataTrouble(installation, fleet);
  }

  public static List<Seen> replicas(Installation installation, NodeStatesSnapshot fleet) {
    return installation.inputs().placement().nodes().stream()
        .map(fleet::node)
        .filter(NodeState::isReady)
        .flatMap(node ->
            Optional.ofNullable(node.lastReport().statement()).stream()
                .flatMap(statement -> statement.assignments().stream())
                .filter(health ->
                    health.owner().installation().equals(installation.id())
                        && health.unknown() == null)
                .flatMap(health -> health.replicas().stream())
                .map(replica -> new Seen(node.name(), replica)))
        .toList();
  }

  /**
   * Whether all replicas of a spread service are on nodes that are away, which the others may need.
   */
  private static boolean hasLostService(Installation installation, NodeStatesSnapshot fleet) {
    Layout layout = installation.inputs().layout();
    return layout != null
        && layout.replicas().keySet().stream()
            .map(layout::sitesOf)
            .anyMatch(sites ->
                !sites.isEmpty() && sites.stream().noneMatch(node -> fleet.node(node).isReady()));
  }

  /** A missing disk or a second writer is not the version's fault, and no rollback fixes it. */
  private static boolean hasDataTrouble(Installation installation, NodeStatesSnapshot fleet) {
    return installation.inputs().placement().nodes().stream()
        .flatMap(node -> Stream.ofNullable(fleet.node(node).lastReport().report()))
        .flatMap(report -> report.assignments().stream())
        .filter(progress -> progress.owner().installation().equals(installation.id()))
        .flatMap(progress -> Stream.ofNullable(progress.dataReport()))
        .anyMatch(data -> !data.troubles().isEmpty());
  }
}
