package dev.muster.planner.rollout;

import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.PlanPosition;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.MessageSequenceStamp;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.state.LastReport;
import dev.muster.model.state.NodeState;
import dev.muster.planner.Planning;
import java.time.Duration;
import java.util.List;
import java.util.TreeMap;

/** What a node can say about an order. */
enum NodeAnswer {
  SILENT,
  AWAY,
  /** All is well, with the order before. */
  STALE,
  /** It could not store the order. */
  REJECTED,
  STALLED,
  APPLY_FAILED,
  APPLYING,
  /** Applied, by an engine that states no health. */
  UNVERIFIED,
  /** Applied and healthy, but for less than {@code monitor}. */
  YOUNG,
  CRASHED,
  HEALTHY;

  private static final Problem CAUSE = Problem.of(ProblemCode.OPERATION_FAILED, "the cause");

  NodeState about(Order order) {
    if (this == SILENT || this == AWAY) {
      return Planning.node(
          this == AWAY ? NodeState.Reach.UNREACHABLE : NodeState.Reach.READY, LastReport.NOTHING);
    }
    long generation = order.generation() - (this == STALE || this == REJECTED ? 1 : 0);
    OrderProgress.Phase phase =
        switch (this) {
          case STALLED -> OrderProgress.Phase.STALLED;
          case APPLY_FAILED -> OrderProgress.Phase.FAILED;
          case APPLYING -> OrderProgress.Phase.APPLYING;
          default -> OrderProgress.Phase.APPLIED;
        };
    OrderProgress progress =
        new OrderProgress(
            order.owner(),
            generation,
            order.removes(),
            phase,
            List.of(CAUSE),
            List.of(),
            List.of(),
            null,
            null);
    List<NodeReport.Rejection> rejections =
        this == REJECTED
            ? List.of(new NodeReport.Rejection(order.owner(), order.generation(), CAUSE))
            : List.of();
    NodeReport report =
        new NodeReport(
            MessageSequenceStamp.NONE,
            PlanPosition.NONE,
            null,
            List.of(progress),
            List.of(),
            List.of(),
            null,
            null,
            null,
            rejections,
            List.of(),
            null,
            null,
            null);
    AssignmentHealth health =
        new AssignmentHealth(
            order.owner(),
            generation,
            null,
            order.services().values().stream().map(this::replica).toList());
    return Planning.node(
        NodeState.Reach.READY,
        new LastReport(
            report,
            this == UNVERIFIED
                ? null
                : new HealthStatement(1, MessageSequenceStamp.NONE, List.of(health))));
  }

  private ReplicaHealth replica(ServicePlan plan) {
    boolean crashed = this == CRASHED;
    Duration healthyFor = this == YOUNG ? Duration.ZERO : Duration.ofHours(1);
    return new ReplicaHealth(
        plan.name(),
        1,
        plan.revision(),
        plan.restartToken(),
        crashed ? Health.UNHEALTHY : Health.HEALTHY,
        0,
        crashed ? null : healthyFor,
        false,
        "",
        crashed ? CAUSE : null,
        null,
        List.of(),
        new TreeMap<>(),
        "run",
        0,
        false,
        0);
  }
}
