package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.HEALTH_NOT_VERIFIED;
import static dev.muster.model.ProblemCode.NO_SUCH_NODE;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.data.TransferPart;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.Order;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.placement.AssignmentDataFinder;
import dev.muster.planner.wiring.demands.ConsumerValuesAppliedCheck;
import dev.muster.planner.wiring.links.ConsumerMoveAndRevokeWaits;
import dev.muster.planner.workload.NameSetMath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Sends a deployment to one node first, then to twice as many each time that all have passed. */
final class WaveRolloutPlanner {
  private final MutableRolloutState rollout;
  private final List<Problem> failures = new ArrayList<>();
  private final List<Problem> absences = new ArrayList<>();
  private Deployment deployment;
  private int passed;
  private boolean waiting;

  private WaveRolloutPlanner(MutableRolloutState rollout, Deployment deployment) {
    this.rollout = rollout;
    this.deployment = deployment;
  }

  static void step(MutableRolloutState rollout, Deployment deployment) {
    new WaveRolloutPlanner(rollout, deployment).step();
  }

  private void step() {
    DeploymentProgressState attempt = deployment.started();
    attempt.touched().forEach(this::judge);
    if (attempt.phase() == DeploymentProgressState.Phase.SENDING) {
      failures.addAll(
          AssignmentDataFinder.gainedDuring(deployment, rollout.state(), rollout.fleet));
    }
    deployment.transfer().stream()
        .flatMap(each -> each.parts().stream())
        .map(TransferPart::to)
        .filter(not(rollout.fleet.nodes()::containsKey))
        .forEach(node -> failures.add(Problem.of(NO_SUCH_NODE, "node " + node + " was removed")));
    boolean byService =
        attempt.inputs().layout() != null
            && !attempt.inputs().placement().isNowhere()
            && !staysHeld();
    if (byService && failures.isEmpty()) {
      failures.addAll(
          Gate.faultsAcross(
              attempt.touched().stream().map(node -> rollout.assignment(node).order()).toList(),
              rollout.fleet));
    }
    if (failures.isEmpty()) {
      canary().ifPresent(canary -> failures.addAll(canary.failures()));
    }
    if (hasFailed() || canary().filter(CanaryRollout::sendShares).isPresent()) {
      return;
    }
    if (byService) {
      stepByService();
      return;
    }
    if (waiting) {
      rollout.move(deployment.withProblems(List.of()), DeploymentStage.ROLLING);
      return;
    }
    PendingOrders targets = targets();
    SortedMap<String, AssignmentDesiredState> next = nextWave(targets);
    List<Problem> leaving = List.of();
    if (canary().isEmpty() && haveRunsPassed(targets)) {
      deployment = rollout.advanced(deployment, DeploymentProgressState.Phase.PROVEN);
      if (!isWithDelivered()) {
        return;
      }
      next.putAll(targets.removals());
      next.keySet().removeAll(attempt.touched());
      // An `up` may replace a purge at any time, and then only the tombstones are left of it.
      if (!deployment.purges()) {
        next.keySet().retainAll(RemovalOrder.first(next.keySet(), rollout));
      }
      leaving = ConsumerMoveAndRevokeWaits.consumersLeaving(rollout.context, next.keySet());
    }
    conclude(targets, leaving, next, UnaryOperator.identity());
  }

  /** Replicas leave a node only when all others have passed, and no new connection goes there. */
  private void stepByService() {
    PendingOrders targets = targets();
    SpreadProgress progress = new SpreadProgress(rollout, deployment, targets);
    ServiceWaves waves = new ServiceWaves(progress);
    SortedMap<String, UnaryOperator<Order>> orders = waves.next();
    failures.addAll(waves.failures());
    if (hasFailed()) {
      return;
    }
    if (orders.isEmpty()
        && (waiting || (!waves.isComplete() && waves.absent().isEmpty() && absences.isEmpty()))) {
      rollout.move(deployment.withProblems(List.of()), DeploymentStage.ROLLING);
      return;
    }
    waves.absent().stream()
        .filter(node -> rollout.fleet.node(node).isAway())
        .map(NodeState::unreachable)
        .filter(not(absences::contains))
        .forEach(absences::add);
    SortedMap<String, AssignmentDesiredState> next = new TreeMap<>();
    List<Problem> leaving = List.of();
    if (orders.isEmpty() && absences.isEmpty() && canary().isEmpty()) {
      deployment = rollout.advanced(deployment, DeploymentProgressState.Phase.PROVEN);
      if (!isWithDelivered()) {
        return;
      }
      orders.putAll(new StepOrders(progress).clearing());
      targets
          .removals()
          .forEach((node, goal) -> {
            if (!deployment.started().touched().contains(node)
                || !rollout.assignment(node).order().removes()) {
              next.put(node, goal);
            }
          });
      leaving =
          RemovalOrder.waits(
              NameSetMath.plus(orders.keySet(), next.keySet()),
              deployment.started().inputs(),
              rollout);
    }
    orders
        .keySet()
        .forEach(node ->
            next.put(node, new AssignmentDesiredState.Run(rollout.servicesOn(node), false)));
    conclude(
        targets,
        leaving,
        next,
        order -> orders.getOrDefault(order.owner().node(), UnaryOperator.identity()).apply(order));
  }

  private PendingOrders targets() {
    PendingOrders all =
        PendingOrders.of(
            rollout.state(), deployment.started().inputs(), deployment.changes(), rollout.context);
    return canary().map(canary -> canary.narrow(all)).orElse(all);
  }

  private Optional<CanaryRollout> canary() {
    return CanaryRollout.of(rollout, deployment);
  }

  private boolean hasFailed() {
    if (!failures.isEmpty()) {
      FailureRecovery.halt(rollout, deployment, failures);
    }
    return !failures.isEmpty();
  }

  /** Waits for {@code leaving}, sends {@code next}, or ends the deployment. */
  private void conclude(
      PendingOrders targets,
      List<Problem> leaving,
      SortedMap<String, AssignmentDesiredState> next,
      UnaryOperator<Order> adjust) {
    List<Problem> waits =
        leaving.isEmpty() ? JobWaits.beforeLeaving(rollout, deployment, next) : leaving;
    if (!waits.isEmpty()) {
      rollout.move(deployment.withProblems(waits), DeploymentStage.ROLLING);
    } else if (!next.isEmpty()) {
      rollout.issue(
          next,
          bare -> {
            Order order = Releases.mark(adjust.apply(bare), deployment);
            return order
                .withGoingBack(deployment.has(RequestedChange.Rollback.class))
                .withMoved(
                    deployment.transfer().filter(RequestedChange.Transfer::isMove).stream()
                        .flatMap(move -> move.parts().stream())
                        .filter(part -> part.to().equals(order.owner().node()))
                        .flatMap(part -> part.services().stream())
                        .toList())
                .withRevived(
                    order.services().keySet().stream().filter(deployment::revives).toList());
          });
      rollout.move(
          deployment
              .withAttempt(deployment.started().touching(next.keySet()))
              .withProblems(List.of()),
          DeploymentStage.ROLLING);
    } else if (canary().isPresent()) {
      canary().orElseThrow().goOn();
    } else if (awaitsNewCopy()) {
      rollout.move(deployment.withProblems(absences), DeploymentStage.ROLLING);
    } else if (!absences.isEmpty()) {
      DeploymentCompletion.defer(rollout, deployment, targets, absences, passed > 0);
    } else if (AdoptionCommitOrUndo.isPending(deployment.started())) {
      AdoptionCommitOrUndo.settle(rollout, deployment.withProblems(List.of()));
    } else {
      DeploymentCompletion.revokeGrantsAndFinish(rollout, deployment);
    }
  }

  /**
   * A transfer is not deferred until its new copy has passed, since a later change could return to
   * the old data.
   */
  private boolean awaitsNewCopy() {
    return !absences.isEmpty()
        && deployment.started().phase() == DeploymentProgressState.Phase.SENDING
        && deployment.transfer().stream()
            .flatMap(each -> each.parts().stream())
            .anyMatch(part ->
                rollout.state().assignments().get(part.to()) == null
                    || !deployment.started().touched().contains(part.to())
                    || !rollout.assignment(part.to()).passed());
  }

  /** Whether providers have applied the module's {@code with}. If not, this waits or fails. */
  private boolean isWithDelivered() {
    rollout.put(deployment);
    ConsumerValuesAppliedCheck delivery =
        ConsumerValuesAppliedCheck.of(rollout.context, rollout.state(), deployment.started());
    if (!delivery.failures().isEmpty()) {
      FailureRecovery.halt(rollout, deployment, delivery.failures());
      return false;
    }
    if (!delivery.waits().isEmpty()) {
      rollout.move(deployment.withProblems(delivery.waits()), DeploymentStage.ROLLING);
      return false;
    }
    delivery.warnings().forEach(this::warn);
    return true;
  }

  /** If the module stays held, its inputs are not proven and its old replicas are kept. */
  private boolean staysHeld() {
    return rollout.staysHeld(deployment);
  }

  private void warn(Problem warning) {
    deployment = deployment.plusWarning(warning);
  }

  private boolean haveRunsPassed(PendingOrders targets) {
    return targets.runs().entrySet().stream()
        .allMatch(run ->
            isSent(run.getKey(), run.getValue()) && rollout.assignment(run.getKey()).passed());
  }

  /** A node that has had a canary gets a second order, for the rest of the module. */
  private boolean isSent(String node, AssignmentDesiredState goal) {
    return deployment.started().touched().contains(node)
        && (deployment.canary().isEmpty() || rollout.assignment(node).order().goal().equals(goal));
  }

  private void judge(String node) {
    Assignment before = rollout.assignment(node);
    switch (rollout.judge(node)) {
      case Gate.Passed(boolean verified) -> {
        passed++;
        if (!before.passed()) {
          Gate.tolerated(before.order(), rollout.fleet.node(node)).forEach(this::warn);
        }
        if (!verified) {
          warn(
              Problem.of(
                  HEALTH_NOT_VERIFIED,
                  "health was not verified on "
                      + node
                      + ": its engine reports none, so it was judged by its apply report"
                      + " alone"));
        }
      }
      case Gate.Waiting _ -> waiting = true;
      case Gate.Failed(List<Problem> problems) -> failures.addAll(problems);
      case Gate.Away(Problem why) -> {
        if (PendingOrders.isAbandoned(before, deployment.started().inputs(), rollout.fleet)) {
          warn(
              why.withHint(
                  "What it still runs of "
                      + rollout.module()
                      + " is stopped as soon as it can be."));
        } else {
          absences.add(why);
        }
      }
    }
  }

  private SortedMap<String, AssignmentDesiredState> nextWave(PendingOrders targets) {
    long proven =
        passed
            - targets.runs().entrySet().stream()
                .filter(run ->
                    deployment.started().touched().contains(run.getKey())
                        && !isSent(run.getKey(), run.getValue()))
                .count();
    SortedMap<String, AssignmentDesiredState> wave = new TreeMap<>();
    targets
        .runs()
        .forEach((node, goal) -> {
          if (isSent(node, goal)) {
            return;
          }
          if (rollout.fleet.node(node).isAway()) {
            absences.add(NodeState.unreachable(node));
          } else if (wave.size() <= Math.max(0, proven)) {
            wave.put(node, goal);
          }
        });
    return wave;
  }
}
