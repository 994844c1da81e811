package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.PROBATION_FAILED;

import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.Order;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.planner.limits.OrgRestrictions;
import dev.muster.planner.placement.SpreadScheduler;
import dev.muster.planner.wiring.links.BindingLinkBuilder;
import dev.muster.planner.workload.ModuleHoldRules;
import dev.muster.planner.workload.NameSetMath;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Handles a failed deployment. It first freezes the nodes, waits for them to report what ran, and
 * then decides whether a rollback is safe.
 */
final class FailureRecovery {
  private FailureRecovery() {}

  static void halt(MutableRolloutState rollout, Deployment deployment, List<Problem> failures) {
    halt(
        rollout, deployment.withProblems(rollout.located(deployment.started().inputs(), failures)));
  }

  static void halt(MutableRolloutState rollout, Deployment deployment) {
    SortedMap<String, AssignmentDesiredState> holds = new TreeMap<>();
    for (String node : deployment.started().touched()) {
      Order order = rollout.assignment(node).order();
      if (!order.removes()) {
        holds.put(node, new AssignmentDesiredState.Run(order.services(), true));
      }
    }
    rollout.issue(holds);
    rollout.move(deployment, DeploymentStage.HALTING);
  }

  /** Pauses if the previous version can no longer be planned, as with a damaged secret. */
  static void decide(MutableRolloutState rollout, Deployment deployment) {
    try {
      decideOrThrow(rollout, deployment);
    } catch (ProblemException e) {
      hold(
          rollout,
          deployment,
          deployment.started().inputs(),
          DeploymentStage.PAUSED,
          "it was not rolled back, because the version before cannot run as things are: "
              + e.problems().getFirst().message());
    }
  }

  private static void decideOrThrow(MutableRolloutState rollout, Deployment deployment) {
    DeploymentProgressState attempt = deployment.started();
    if (attempt.touched().stream().map(rollout::judge).toList().stream()
        .anyMatch(Gate.Waiting.class::isInstance)) {
      return;
    }
    if (attempt.transfer() != null) {
      new TransferRecovery(rollout, deployment).decide();
      return;
    }
    DeploymentInputs fallback = attempt.fallback().broughtUpTo(attempt.inputs());
    if (rollout.staysHeld(deployment)) {
      rollout.installation = rollout.installation.withInputs(attempt.inputs());
      rollout.move(
          deployment.plusProblems(List.of(ModuleHoldRules.problem(rollout.installation))),
          DeploymentStage.PAUSED);
    } else if (attempt.undoing()) {
      hold(
          rollout,
          deployment,
          fallback,
          DeploymentStage.FAILED,
          "the rollback did not pass either");
    } else if (attempt.inputs().placement().isNowhere()) {
      hold(
          rollout,
          deployment,
          attempt.inputs(),
          DeploymentStage.FAILED,
          "not all of it could be removed");
    } else if (AdoptionCommitOrUndo.isPending(attempt)) {
      AdoptionCommitOrUndo.handBack(rollout, deployment);
    } else if (fallback.placement().isNowhere()) {
      hold(
          rollout,
          deployment,
          attempt.inputs(),
          DeploymentStage.FAILED,
          "its replicas, data and logs are kept as they are");
    } else {
      boolean late =
          deployment.problems().stream().anyMatch(problem -> problem.is(PROBATION_FAILED));
      goBack(
          rollout, deployment, late ? relinked(rollout, rescheduled(rollout, fallback)) : fallback);
    }
  }

  /** The version before may have other services and counts than today's layout. */
  private static DeploymentInputs rescheduled(
      MutableRolloutState rollout, DeploymentInputs fallback) {
    return fallback.layout() == null
        ? fallback
        : SpreadScheduler.place(
                rollout.state(),
                rollout.context,
                fallback,
                rollout.context.meshView().occupancy(rollout.module()),
                SpreadScheduler.Request.PLAIN)
            .inputs();
  }

  /** Once a deployment has passed, the previous version has released its grants and ports. */
  private static DeploymentInputs relinked(MutableRolloutState rollout, DeploymentInputs fallback) {
    BindingLinkBuilder.Linked linked =
        BindingLinkBuilder.link(rollout.context, fallback, BindingLinkBuilder.NO_DEPLOYMENT);
    ProblemException.throwIfAny(
        Stream.concat(linked.failures().stream(), linked.waits().stream()).toList());
    return linked.inputs();
  }

  private static void goBack(
      MutableRolloutState rollout, Deployment deployment, DeploymentInputs fallback) {
    DeploymentProgressState attempt =
        deployment
            .started()
            .touching(withFailedFiles(rollout, fallback))
            .touching(
                fallback.layout() == null
                    ? List.of()
                    : NameSetMath.minus(
                        fallback.placement().nodes(),
                        rollout.state().running().stream().map(Assignment::node).toList()));
    SortedMap<String, AssignmentDesiredState> back = rollout.goals(fallback, attempt.touched());
    Optional<String> obstacle =
        OrgRestrictions.breaches(rollout.context, fallback).stream()
            .findFirst()
            .map(breach -> "in the version before, " + breach.message())
            .or(new RollbackSafety(rollout, deployment, back, fallback)::obstacle);
    if (obstacle.isPresent()) {
      hold(
          rollout,
          deployment,
          attempt.inputs(),
          DeploymentStage.PAUSED,
          "it was not rolled back, because " + obstacle.get());
    } else {
      rollout.issue(
          back, order -> order.withGoingBack(true).withRelease(Releases.undoing(deployment)));
      rollout.move(
          deployment.withAttempt(attempt.withFallback(fallback).undone()),
          DeploymentStage.ROLLING_BACK);
    }
  }

  /** The machine that ran {@code up} sees the files that failed, even if it was sent no order. */
  private static List<String> withFailedFiles(
      MutableRolloutState rollout, DeploymentInputs fallback) {
    return Optional.ofNullable(rollout.context.version(fallback.version()).origin()).stream()
        .filter(fallback.placement().nodes()::contains)
        .filter(rollout.state().assignments()::containsKey)
        .filter(node ->
            rollout.context.renderer().shipped(fallback, node).services().values().stream()
                .anyMatch(service -> !service.shape().restoredBundles().isEmpty()))
        .toList();
  }

  static void watchRollback(MutableRolloutState rollout, Deployment deployment) {
    DeploymentProgressState attempt = deployment.started();
    boolean waiting = false;
    Deployment noted = deployment;
    for (String node : attempt.touched()) {
      switch (rollout.judge(node)) {
        case Gate.Failed(List<Problem> problems) -> {
          halt(rollout, deployment.plusProblems(problems));
          return;
        }
        case Gate.Waiting _ -> waiting = true;
        case Gate.Away(Problem why) ->
            noted = noted.plusWarning(why.withHint("It rolls back when it returns."));
        case Gate.Passed _ -> {}
      }
    }
    if (!waiting) {
      rollout.installation =
          rollout.installation.passing(attempt.fallback().broughtUpTo(attempt.inputs()));
      rollout.dropEmptyTombstones();
      rollout.move(noted, DeploymentStage.ROLLED_BACK);
    }
  }

  private static void hold(
      MutableRolloutState rollout,
      Deployment deployment,
      DeploymentInputs inForce,
      DeploymentStage stage,
      String why) {
    DeploymentInputs passed = deployment.started().fallback();
    rollout.installation = rollout.installation.holding(inForce, passed, stage);
    Problem verdict =
        Problem.of(
            ProblemCode.of("deployment-" + Words.of(stage)),
            rollout.module()
                + (stage == DeploymentStage.PAUSED ? " is paused: " : " has failed: ")
                + why);
    Problem advised =
        inForce.placement().isNowhere()
            ? verdict
                .withHint("Fix the cause, then:")
                .withFixes(
                    deployment.purges()
                        ? rollout.module().command("down", "--purge")
                        : rollout.module().command("down"))
            : ModuleHoldRules.withHoldFixes(verdict, rollout.module(), passed);
    for (String fix : UpdateBackups.fix(rollout.module(), deployment).stream().toList()) {
      advised =
          advised
              .offeringFirst(fix)
              .withHint(
                  "Take code and data back to the snapshot from before this update, which loses what was written since. Or fix the cause and run `muster up` again, try the same once more, or go back with the code alone:");
    }
    rollout.move(deployment.plusProblems(List.of(advised)), stage);
  }
}
