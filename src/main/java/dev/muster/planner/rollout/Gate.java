package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.FAILURE_TOLERATED;
import static dev.muster.model.ProblemCode.SECRET_NOT_DELIVERED;

import dev.muster.model.Problem;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Judges one order by its node's reports. Only a report of the same generation can pass it. */
public final class Gate {
  /** The gate's verdicts. */
  public sealed interface Verdict {}

  /**
   * The order has passed.
   *
   * @param verified false if the engine does not report health
   */
  public record Passed(boolean verified) implements Verdict {}

  /** It is too early to say. */
  public record Waiting() implements Verdict {}

  /** The order has failed. */
  public record Failed(List<Problem> problems) implements Verdict {}

  /** The node cannot carry out orders just now. */
  public record Away(Problem why) implements Verdict {}

  private Gate() {}

  public static Verdict judge(Order sent, NodeState node) {
    Order order = sent.inForce();
    if (node.isAway()) {
      return new Away(NodeState.unreachable(node.name()));
    }
    NodeReport report = node.lastReport().report();
    OrderProgress progress = node.lastReport().progressOf(order.owner()).orElse(null);
    if (progress == null || progress.generation() != order.generation()) {
      return Optional.ofNullable(report)
          .flatMap(said ->
              said.rejectionOf(order.owner(), order.generation())
                  .or(() -> Optional.ofNullable(said.trouble())))
          .<Verdict>map(Away::new)
          .orElse(new Waiting());
    }
    if (progress.phase() == OrderProgress.Phase.STALLED) {
      return new Away(onNode(progress.problems().getFirst(), node));
    }
    if (progress.phase() == OrderProgress.Phase.FAILED) {
      return failed(progress.problems(), node);
    }
    boolean applied = progress.phase() == OrderProgress.Phase.APPLIED;
    if (applied && !order.secretUpdates().isEmpty()) {
      return judgeUpdates(order, node);
    }
    if (order.removes() || order.isFrozen() || node.lastReport().statement() == null) {
      return applied ? new Passed(order.removes() || order.isFrozen()) : new Waiting();
    }
    AssignmentHealth health = node.lastReport().healthOf(order.owner()).orElse(null);
    if (health == null || health.generation() != order.generation()) {
      return new Waiting();
    }
    List<Problem> faults = faults(order, health, order.services().keySet());
    if (!faults.isEmpty()) {
      return failed(faults, node);
    }
    boolean passed =
        applied
            && health.unknown() == null
            && order.services().values().stream()
                .allMatch(plan -> order.holds(plan.name()) || hasPassed(plan, health));
    return passed ? new Passed(true) : new Waiting();
  }

  /** An engine too old for secret updates reports a hold as applied without them. */
  private static Verdict judgeUpdates(Order order, NodeState node) {
    AssignmentHealth health = node.lastReport().healthOf(order.owner()).orElse(null);
    if (health != null && health.generation() != order.generation()) {
      return new Waiting();
    }
    boolean ignored =
        health == null
            || health.replicas().stream()
                .filter(replica -> replica.health() == Health.HEALTHY)
                .anyMatch(replica ->
                    replica.run() == null
                        && order.secretUpdates().stream()
                            .anyMatch(update -> replica.secrets().containsKey(update.name())));
    return ignored
        ? failed(
            List.of(
                Problem.of(
                        SECRET_NOT_DELIVERED,
                        "the engine is too old to give a secret to a module that is paused")
                    .withHint("Upgrade Muster there. `resume` and `rollback` deliver it too.")),
            node)
        : new Passed(true);
  }

  /** The replicas that are at the plan's revision and restart token. */
  public static List<ReplicaHealth> replicasOf(ServicePlan plan, AssignmentHealth health) {
    return health.replicas().stream()
        .filter(replica ->
            replica.service().equals(plan.name())
                && replica.revision().equals(plan.revision())
                && replica.restartToken().equals(plan.restartToken())
                && replica.slot() <= plan.replicas().size())
        .toList();
  }

  public static boolean hasPassed(ReplicaHealth replica, ServicePlan plan) {
    Duration healthyFor = replica.healthyFor();
    return replica.health() == Health.COMPLETED
        || (replica.health() == Health.HEALTHY
            && healthyFor != null
            && healthyFor.compareTo(plan.spec().update().monitor()) >= 0);
  }

  private static boolean hasPassed(ServicePlan plan, AssignmentHealth health) {
    return plan.stopped()
        || replicasOf(plan, health).stream()
                .filter(replica ->
                    hasPassed(replica, plan)
                        || replica.fault() != null
                        || (replica.stoppedFromOutside() && replica.settled()))
                .count()
            == plan.replicas().size();
  }

  /**
   * The warnings for a node that has passed, about replicas that failed within {@code
   * max_failure_ratio}.
   */
  static List<Problem> tolerated(Order order, NodeState node) {
    return node.lastReport().healthOf(order.owner()).stream()
        .filter(health -> health.generation() == order.generation())
        .flatMap(health ->
            order.services().values().stream()
                .filter(plan -> !order.holds(plan.name()))
                .flatMap(plan -> replicasOf(plan, health).stream()))
        .filter(_ -> !order.isFrozen())
        .flatMap(replica -> Stream.ofNullable(replica.fault()))
        .map(fault ->
            onNode(
                Problem.of(FAILURE_TOLERATED, fault.message() + ", which max_failure_ratio allows")
                    .withLogs(fault.logs()),
                node))
        .toList();
  }

  /** One fault for each spread service that has more in the whole fleet than it tolerates. */
  static List<Problem> faultsAcross(List<Order> orders, NodeStatesSnapshot fleet) {
    Map<String, Integer> counts = new HashMap<>();
    List<Problem> problems = new ArrayList<>();
    for (Order order : orders) {
      NodeState node = fleet.node(order.owner().node());
      node.lastReport()
          .healthOf(order.owner())
          .filter(health -> health.generation() == order.generation() && !order.isFrozen())
          .ifPresent(health -> {
            for (ServicePlan plan : order.services().values()) {
              for (ReplicaHealth replica :
                  order.holds(plan.name()) || plan.stopped()
                      ? List.<ReplicaHealth>of()
                      : replicasOf(plan, health)) {
                if (replica.fault() != null
                    && counts.merge(plan.name(), 1, Integer::sum) == plan.tolerated() + 1) {
                  problems.add(onNode(replica.fault(), node));
                }
              }
            }
          });
    }
    return problems;
  }

  /** The faults of these services under an order, whether or not it has passed. */
  static List<Problem> faultsOf(Order order, NodeState node, Set<String> services) {
    return node
        .lastReport()
        .healthOf(order.owner())
        .filter(health -> health.generation() == order.generation())
        .stream()
        .flatMap(health -> faults(order, health, services).stream())
        .map(fault -> onNode(fault, node))
        .toList();
  }

  /** One fault for each service that has more than it tolerates: replicas tend to fail alike. */
  private static List<Problem> faults(Order order, AssignmentHealth health, Set<String> services) {
    return order.services().values().stream()
        .filter(
            plan -> services.contains(plan.name()) && !plan.stopped() && !order.holds(plan.name()))
        .flatMap(plan ->
            replicasOf(plan, health).stream()
                .flatMap(replica -> Stream.ofNullable(replica.fault()))
                .skip(plan.tolerated())
                .limit(1))
        .toList();
  }

  private static Failed failed(List<Problem> problems, NodeState node) {
    return new Failed(problems.stream().map(problem -> onNode(problem, node)).toList());
  }

  public static Problem onNode(Problem problem, NodeState node) {
    return problem.withMessage("on " + node.name() + ", " + problem.message());
  }
}
