package dev.muster.controller.query;

import dev.muster.controller.nodes.NodeCalls;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.model.Problem;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.report.NodeUsage;
import dev.muster.model.report.ReplicaUsage;
import dev.muster.model.state.NodeState;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.NodeView;
import dev.muster.model.view.Stats;
import dev.muster.model.view.Status;
import dev.muster.support.Sleep;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds {@code stats} from two readings of each node. */
public record StatsQuery(UsageQueries usage, NodeRegistry registry, NodeCalls calls) {
  private static final Duration BETWEEN_READINGS = Duration.ofMillis(500);

  private record Reading(List<ReplicaUsage> replicas, Map<String, NodeUsage> nodes) {}

  /** Of what the status lists. */
  public Stats of(Status status, boolean allNodes) {
    Set<String> used =
        status.assignments().stream().map(AssignmentView::node).collect(Collectors.toSet());
    List<String> nodes =
        status.nodes().stream()
            .filter(node -> node.state() != NodeView.State.JOINING)
            .map(NodeView::name)
            .filter(node -> allNodes || used.contains(node))
            .toList();
    Reading first = read(nodes);
    Sleep.pause(BETWEEN_READINGS);
    Reading second = read(nodes);
    Map<List<Object>, ReplicaUsage> before = byReplica(first.replicas());
    Map<List<Object>, ReplicaUsage> after = byReplica(second.replicas());
    List<Stats.ReplicaRow> replicas = new ArrayList<>();
    for (AssignmentView each : status.assignments()) {
      for (AssignmentView.ReplicaView replica : each.replicas()) {
        List<Object> key =
            List.of(
                each.org(),
                each.module(),
                each.node(),
                replica.service(),
                replica.slot(),
                replica.revision());
        ReplicaUsage now = after.get(key);
        replicas.add(
            new Stats.ReplicaRow(
                each.module(),
                replica.service(),
                replica.slot(),
                each.node(),
                replica.revision(),
                cpu(before.get(key), now),
                now == null ? null : now.memoryBytes(),
                replica.restarts(),
                replica.outOfMemory()));
      }
    }
    List<Stats.NodeRow> rows = new ArrayList<>();
    List<Problem> warnings = new ArrayList<>();
    for (String node : nodes) {
      NodeUsage was = first.nodes().get(node);
      NodeUsage now = second.nodes().get(node);
      if (was == null || now == null) {
        warnings.add(
            registry.fleet().node(node).isReady() && registry.fleet().node(node).version() == null
                ? NodeState.tooOld(node, "its own figures")
                : NodeState.unreachable(node));
      } else {
        rows.add(
            new Stats.NodeRow(
                node,
                100.0
                    * (now.busyTicks() - was.busyTicks())
                    / Math.max(1, now.allTicks() - was.allTicks()),
                now.memoryBytes(),
                now.usedMemoryBytes(),
                now.disks()));
      }
    }
    return new Stats(replicas, rows, warnings);
  }

  private Reading read(List<String> nodes) {
    return new Reading(
        usage.ask(nodes, null),
        usage.askEach(
            nodes.stream().filter(node -> registry.fleet().node(node).version() != null).toList(),
            node -> calls.ask(node, new NodeCallRequest.MeasureNode(), NodeUsage.class)));
  }

  private static Map<List<Object>, ReplicaUsage> byReplica(List<ReplicaUsage> all) {
    return all.stream()
        .collect(
            Collectors.toMap(
                each ->
                    List.of(
                        each.org(),
                        each.module(),
                        each.node(),
                        each.service(),
                        each.slot(),
                        each.revision()),
                each -> each,
                (one, _) -> one));
  }

  /** Null for one that was restarted between the readings. */
  private static @Nullable Double cpu(@Nullable ReplicaUsage was, @Nullable ReplicaUsage now) {
    return was == null || now == null || now.cpuSeconds() < was.cpuSeconds()
        ? null
        : 100_000
            * (now.cpuSeconds() - was.cpuSeconds())
            / Math.max(1, now.sampledAtMillis() - was.sampledAtMillis());
  }
}
