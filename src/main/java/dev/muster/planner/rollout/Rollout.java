package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CANCELLED;
import static dev.muster.model.ProblemCode.SUPERSEDED;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.planner.placement.SpreadScheduler;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModuleHoldRules;
import dev.muster.planner.workload.ModulePlanningContext;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * The state machine of a module's deployments. Each call advances as far as the nodes' reports
 * allow; nothing here waits or reads a clock.
 */
public final class Rollout {
  private Rollout() {}

  /** Queues a change. {@code down} supersedes all open deployments. */
  public static ModuleStateTransition submit(
      ModuleState state, RequestedChange change, ModulePlanningContext context, Instant now) {
    return submit(state, change, false, context, now);
  }

  /** With {@code skipsBackup}, no snapshot is taken first, however risky the change is. */
  public static ModuleStateTransition submit(
      ModuleState state,
      RequestedChange change,
      boolean skipsBackup,
      ModulePlanningContext context,
      Instant now) {
    MutableRolloutState rollout = new MutableRolloutState(state, context, now);
    if (change instanceof RequestedChange.Down) {
      Problem why = Problem.of(SUPERSEDED, state.id() + " was taken down");
      rollout.installation = rollout.installation.withInputs(InputsUpdater.projected(state));
      state
          .deployments()
          .forEach(
              open -> rollout.move(open.withProblems(List.of(why)), DeploymentStage.SUPERSEDED));
    }
    DeploymentRotationWait.supersedeRestarts(rollout, change);
    DeploymentQueue.add(rollout, change);
    if (change.has(ChangePlanningRule.CHOOSES_VERSION)) {
      state
          .canary()
          .ifPresent(canary ->
              rollout.put(
                  rollout
                      .state()
                      .queue()
                      .getLast()
                      .plusWarning(CanaryEvents.warning(state.id(), canary, change))));
    }
    if (skipsBackup) {
      rollout.put(rollout.state().queue().getLast().withSkipsBackup(true));
    }
    return run(rollout);
  }

  /** Drops what has not begun to roll out, and treats the rest as if it had failed. */
  public static ModuleStateTransition cancel(
      ModuleState state, ModulePlanningContext context, Instant now) {
    MutableRolloutState rollout = new MutableRolloutState(state, context, now);
    for (Deployment open : state.deployments()) {
      List<Problem> why =
          List.of(Problem.of(CANCELLED, "deployment " + open.number() + " was cancelled"));
      switch (open.stage()) {
        case QUEUED, PREPARING -> rollout.move(open.withProblems(why), DeploymentStage.CANCELLED);
        case ROLLING, DEFERRED -> FailureRecovery.halt(rollout, open.withProblems(why));
        case ROLLING_BACK -> FailureRecovery.halt(rollout, open.plusProblems(why));
        default -> {}
      }
    }
    return run(rollout);
  }

  /**
   * Treats a deployment that has passed as if it had failed its gate. Where the module runs, and
   * what the operator has stopped or scaled since, stay as they are.
   */
  public static ModuleStateTransition reopen(
      ModuleState state,
      Deployment passed,
      List<Problem> failures,
      ModulePlanningContext context,
      Instant now) {
    MutableRolloutState rollout = new MutableRolloutState(state, context, now);
    state.deployments().stream()
        .filter(deferred -> deferred.number() != passed.number())
        .forEach(deferred -> rollout.move(deferred, DeploymentStage.SUPERSEDED));
    DeploymentInputs today = state.installation().inputs();
    DeploymentProgressState attempt =
        DeploymentProgressState.of(
                today, undone(passed.started(), today), passed.started().afterHold())
            .touching(state.running().stream().map(Assignment::node).toList());
    FailureRecovery.halt(
        rollout,
        rollout.put(
            passed.withAttempt(attempt).withProblems(context.renderer().located(today, failures))));
    return run(rollout);
  }

  /** Fails the deployment that is rolling, for something that its gate cannot see. */
  public static ModuleStateTransition fail(
      ModuleState state, List<Problem> failures, ModulePlanningContext context, Instant now) {
    MutableRolloutState rollout = new MutableRolloutState(state, context, now);
    FailureRecovery.halt(rollout, state.active().orElseThrow(), failures);
    return run(rollout);
  }

  /** Takes the canaries of the deployment that is rolling to another step, or promotes them. */
  public static ModuleStateTransition withCanary(
      ModuleState state, CanaryProgress next, ModulePlanningContext context, Instant now) {
    MutableRolloutState rollout = new MutableRolloutState(state, context, now);
    rollout.put(rollout.withCanary(state.active().orElseThrow(), next));
    return run(rollout);
  }

  /** The current inputs, without the changes of that attempt. */
  private static DeploymentInputs undone(DeploymentProgressState attempt, DeploymentInputs today) {
    DeploymentInputs before = attempt.fallback();
    if (before.placement().isNowhere()) {
      return before;
    }
    boolean scaledSince = !today.controls().scale().equals(attempt.inputs().controls().scale());
    return before
        .placedAs(today)
        .withControls(today.controls().withScale((scaledSince ? today : before).controls().scale()))
        .withSettings(today.settings().reverted(before.settings(), attempt.inputs().settings()));
  }

  /** For an idle module, records the removals that nodes have finished since they came back. */
  public static ModuleStateTransition settle(
      ModuleState state, ModulePlanningContext context, Instant now) {
    MutableRolloutState rollout = new MutableRolloutState(state, context, now);
    state.assignments().values().stream()
        .filter(Assignment::awaitsRemoval)
        .forEach(each -> rollout.judge(each.node()));
    rollout.dropEmptyTombstones();
    return rollout.transition();
  }

  /** After an {@code interruption}, in which nodes could not report, a timeout starts again. */
  public static ModuleStateTransition advance(
      ModuleState state, ModulePlanningContext context, Instant now, boolean interruption) {
    MutableRolloutState rollout = new MutableRolloutState(state, context, now);
    state
        .active()
        .filter(active -> interruption && active.started().waitingSince() != null)
        .ifPresent(
            active -> rollout.put(active.withAttempt(active.started().withWaitingSince(null))));
    return run(rollout);
  }

  private static ModuleStateTransition run(MutableRolloutState rollout) {
    ModuleState before;
    do {
      before = rollout.state();
      Optional<Deployment> queued = before.queued();
      Optional<Deployment> active = before.active();
      if (active.isEmpty()) {
        queued.ifPresentOrElse(next -> begin(rollout, next), () -> catchUp(rollout));
      } else if (active.get().stage() == DeploymentStage.DEFERRED && queued.isPresent()) {
        rollout.move(active.get(), DeploymentStage.SUPERSEDED);
      } else if (active.get().stage() != DeploymentStage.DEFERRED
          || !DeploymentRotationWait.holdBack(rollout, active.get())) {
        step(rollout, active.get());
      }
    } while (!rollout.state().equals(before));
    return rollout.transition();
  }

  /** Reaches the nodes that a deferred deployment missed, if its successor did not pass. */
  private static void catchUp(MutableRolloutState rollout) {
    Installation installation = rollout.installation;
    List<Deployment> ended = rollout.state().deployments();
    if (installation.hold() != null
        || ended.isEmpty()
        || ended.getLast().has(RequestedChange.Catchup.class)) {
      return;
    }
    if (installation.behind().links().isEmpty()) {
      if (leftNodesBehind(rollout, ended.getLast())) {
        rollout.enqueue(List.of(new RequestedChange.Catchup()));
      }
      return;
    }
    boolean reached;
    try {
      reached =
          PendingOrders.of(rollout.state(), installation.inputs(), List.of(), rollout.context)
              .isEmpty();
    } catch (ProblemException e) {
      // The deployment then fails, and says why.
      reached = false;
    }
    if (reached) {
      rollout.installation = installation.withBehind(ResolvedWiring.NONE);
    } else {
      rollout.enqueue(List.of(new RequestedChange.Catchup()));
    }
  }

  /** A rollback keeps the current secrets, facts and restarts, but reaches only touched nodes. */
  private static boolean leftNodesBehind(MutableRolloutState rollout, Deployment last) {
    if (last.stage() != DeploymentStage.ROLLED_BACK
        || last.started()
            .touched()
            .containsAll(rollout.installation.inputs().placement().nodes())) {
      return false;
    }
    try {
      return !last.started()
          .touched()
          .containsAll(
              PendingOrders.of(
                      rollout.state(), rollout.installation.inputs(), List.of(), rollout.context)
                  .runs()
                  .keySet());
    } catch (ProblemException e) {
      // The deployment then fails, and says why.
      return true;
    }
  }

  private static void begin(MutableRolloutState rollout, Deployment deployment) {
    Installation installation = rollout.installation;
    boolean held = installation.hold() != null;
    Optional<Problem> refusal = rollout.context.meshView().withheld(rollout.module());
    if (refusal.isPresent() || (held && !ModuleHoldRules.allowedDuringHold(deployment.changes()))) {
      Problem why = refusal.orElseGet(() -> ModuleHoldRules.problem(installation));
      rollout.move(deployment.withProblems(List.of(why)), DeploymentStage.FAILED);
      return;
    }
    DeploymentInputs inputs;
    try {
      inputs =
          SpreadScheduler.following(
              rollout.state(),
              rollout.context,
              InputsUpdater.apply(installation.inputs(), deployment.changes()),
              deployment.changes());
    } catch (ProblemException e) {
      rollout.move(deployment.withProblems(e.problems()), DeploymentStage.FAILED);
      return;
    }
    DeploymentRotationWait.of(rollout, deployment, inputs)
        .map(frozen -> DeploymentProgressState.of(frozen, installation.passed(), held))
        .ifPresent(
            attempt -> rollout.move(deployment.withAttempt(attempt), DeploymentStage.PREPARING));
  }

  private static void step(MutableRolloutState rollout, Deployment deployment) {
    if (TransferSteps.areUnderWay(deployment) && deployment.stage() != DeploymentStage.HALTING) {
      new TransferSteps(rollout, deployment).step();
      return;
    }
    switch (deployment.stage()) {
      case PREPARING -> PreRolloutResolver.step(rollout, deployment);
      case ROLLING, DEFERRED -> WaveRolloutPlanner.step(rollout, deployment);
      case HALTING -> FailureRecovery.decide(rollout, deployment);
      case ROLLING_BACK -> FailureRecovery.watchRollback(rollout, deployment);
      default -> throw new IllegalStateException(deployment.stage() + " is not an active stage");
    }
  }
}
