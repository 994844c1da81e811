package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.AWAITING_JOB;

import dev.muster.model.Problem;
import dev.muster.model.jobs.Job;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.wiring.links.ConsumerMoveAndRevokeWaits;
import java.util.List;
import java.util.SortedMap;
import java.util.function.Predicate;

/** What a deployment waits for, so that it ends no run of a scheduled job. */
final class JobWaits {
  private JobWaits() {}

  /** A module leaves a node only when that has handed its jobs on. A {@code down} ends them. */
  static List<Problem> beforeLeaving(
      MutableRolloutState rollout,
      Deployment deployment,
      SortedMap<String, AssignmentDesiredState> orders) {
    return deployment.started().inputs().placement().isNowhere()
            || orders.values().stream().noneMatch(AssignmentDesiredState.Remove.class::isInstance)
        ? List.of()
        : waits(rollout, job -> orders.get(job.node()) instanceof AssignmentDesiredState.Remove);
  }

  /** A restore does not wait, since it throws away what a run writes. */
  static List<Problem> beforeStopping(
      MutableRolloutState rollout, RequestedChange.Transfer transfer) {
    return transfer.isMove() ? waits(rollout, job -> !job.running().isEmpty()) : List.of();
  }

  /** A run of an earlier revision may be using a login that the deployment is about to revoke. */
  static List<Problem> beforeRevoking(MutableRolloutState rollout, Deployment deployment) {
    List<Problem> waits =
        rollout.state().running().stream()
            .map(each -> each.order().owner())
            .filter(owner ->
                rollout.fleet.node(owner.node()).isReady()
                    && rollout
                        .fleet
                        .node(owner.node())
                        .lastReport()
                        .jobs()
                        .filter(report -> report.outdated().contains(owner))
                        .isPresent())
            .map(owner ->
                Problem.of(
                    AWAITING_JOB, "a job's run on " + owner.node() + " still has the old login"))
            .toList();
    return waits.isEmpty()
            || deployment.started().phase() == DeploymentProgressState.Phase.CLEARED
            || ConsumerMoveAndRevokeWaits.grantsOwed(
                    rollout.context, deployment.started().inputs(), false, deployment.number())
                .isEmpty()
        ? List.of()
        : waits;
  }

  private static List<Problem> waits(MutableRolloutState rollout, Predicate<Job> which) {
    return rollout.context.stored().jobs().stream()
        .filter(job -> job.node() != null && rollout.fleet.node(job.node()).takesPlans())
        .filter(which)
        .map(job ->
            Problem.of(
                AWAITING_JOB,
                job.running().isEmpty()
                    ? job.node() + " is handing on " + job.service()
                    : "a run of " + job.service() + " on " + job.node() + " has yet to end"))
        .toList();
  }
}
