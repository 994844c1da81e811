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
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.planner.placement.AssignmentDataFinder;
import dev.muster.planner.wiring.demands.ConsumerValuesAppliedCheck;
import dev.muster.planner.wiring.links.ConsumerMoveAndRevokeWaits;
import dev.muster.planner.wiring.links.LastDeployedProvision;
import dev.muster.planner.workload.ModuleHoldRules;
import dev.muster.planner.workload.NameSetMath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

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

  /** Makes the deployment's inputs those in force. */
  static void finish(MutableRolloutState rollout, Deployment deployment, DeploymentStage stage) {
    Installation installation = rollout.installation;
    DeploymentInputs inputs = deployment.started().inputs();
    boolean held = rollout.staysHeld(deployment);
    rollout.installation = held ? installation.withInputs(inputs) : installation.passing(inputs);
    if (!stage.isOpen()) {
      if (rollout.installation.hold() == null) {
        rollout.installation = rollout.installation.withBehind(ResolvedWiring.NONE);
      }
      rollout.dropEmptyTombstones();
    }
    if (held
        && !stage.isOpen()
        && deployment.changes().stream().anyMatch(ChangePlanningRule.SETS_VALUE::isOn)) {
      rollout.move(
          deployment.withProblems(List.of(ModuleHoldRules.settingWaits(installation))),
          DeploymentStage.PAUSED);
    } else {
      rollout.move(deployment, stage);
    }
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
      advanceTo(DeploymentProgressState.Phase.PROVEN);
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
      advanceTo(DeploymentProgressState.Phase.PROVEN);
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
      defer(targets);
    } else if (AdoptionCommitOrUndo.isPending(deployment.started())) {
      AdoptionCommitOrUndo.settle(rollout, deployment.withProblems(List.of()));
    } else {
      revokeGrants();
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

  /** A provider that cannot revoke a grant now does so later, and does not block this. */
  private void revokeGrants() {
    List<Problem> runs = staysHeld() ? List.of() : JobWaits.beforeRevoking(rollout, deployment);
    if (!runs.isEmpty()) {
      rollout.move(deployment.withProblems(runs), DeploymentStage.ROLLING);
      return;
    }
    advanceTo(DeploymentProgressState.Phase.CLEARED);
    if (deployment.purges()) {
      ConsumerMoveAndRevokeWaits.unpurgeable(rollout.context).forEach(this::warn);
    }
    List<LastDeployedProvision.Obstacle> owed =
        staysHeld()
            ? List.of()
            : ConsumerMoveAndRevokeWaits.grantsOwed(
                rollout.context,
                deployment.started().inputs(),
                deployment.purges(),
                deployment.number());
    if (owed.stream().anyMatch(LastDeployedProvision.Obstacle::passing)
        || (deployment.transfer().isPresent()
            && !staysHeld()
            && ConsumerMoveAndRevokeWaits.isRemakingLogins(rollout.context))) {
      rollout.move(deployment.withProblems(List.of()), DeploymentStage.ROLLING);
      return;
    }
    owed.forEach(each -> warn(each.problem()));
    finish(rollout, deployment.withProblems(List.of()), DeploymentStage.DONE);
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

  private void advanceTo(DeploymentProgressState.Phase phase) {
    if (!staysHeld() && deployment.started().phase().compareTo(phase) < 0) {
      deployment = deployment.withAttempt(deployment.started().withPhase(phase));
    }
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

  /** Defers the rest. The new inputs take effect, so a later change builds on them. */
  private void defer(PendingOrders targets) {
    List<Problem> why =
        absences.stream()
            .map(each -> each.withHint("The deployment goes on by itself when the node is back."))
            .toList();
    if (deployment.stage() == DeploymentStage.DEFERRED) {
      rollout.put(deployment.withProblems(why));
      return;
    }
    Installation before = rollout.installation;
    SortedMap<String, SortedMap<String, ProviderLink>> behind =
        new TreeMap<>(before.behind().links());
    Stream.concat(targets.runs().keySet().stream(), targets.removals().keySet().stream())
        .forEach(node -> behind.putIfAbsent(node, before.inputs().wired().on(node)));
    finish(rollout, deployment.withProblems(why), DeploymentStage.DEFERRED);
    rollout.installation =
        rollout.installation.withBehind(new ResolvedWiring(behind, new TreeMap<>()));
    // A node that has passed one tier of a spread module proves nothing about the next.
    if (passed == 0 || deployment.started().inputs().layout() != null) {
      rollout.installation =
          rollout.installation.withPassed(
              deployment.transfer().isPresent()
                  ? deployment.started().fallback()
                  : before.passed());
    }
  }
}
