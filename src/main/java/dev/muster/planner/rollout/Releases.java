package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.ERRORS_ROSE;

import dev.muster.model.plan.Order;
import dev.muster.model.plan.Release;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.RequestedChange;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Says which deployments real traffic judges, and what their orders tell the nodes of that. */
public final class Releases {
  private Releases() {}

  /** Whether it is a release that has yet to pass on all of its nodes. */
  public static boolean isAtItsGate(Deployment deployment) {
    return deployment.stage() == DeploymentStage.ROLLING
        && deployment.started().phase() == DeploymentProgressState.Phase.SENDING
        && isRelease(deployment);
  }

  /** The errors of a module that the operator has taken a service from are not its release's. */
  public static boolean hasStoppedSince(DeploymentInputs release, DeploymentInputs now) {
    return !release.controls().stopped().containsAll(now.controls().stopped())
        || now.controls().scale().entrySet().stream()
            .anyMatch(each ->
                each.getValue() == 0 && !release.controls().scale().entrySet().contains(each));
  }

  /** Any other deployment's order keeps the release that its node has. */
  static Order mark(Order order, Deployment deployment) {
    return isRelease(deployment) && !order.removes() && !order.isFrozen()
        ? order.withRelease(of(deployment))
        : order;
  }

  static Release of(Deployment deployment) {
    SortedMap<String, Integer> shares = new TreeMap<>();
    return deployment
        .canary()
        .filter(CanaryProgress::splitsTraffic)
        .map(canary -> {
          canary.steps().forEach((service, step) -> shares.put(service, step.percent()));
          return new Release(deployment.number(), shares, canary.key(), List.of());
        })
        .orElse(Release.of(deployment.number()));
  }

  /** For the orders that roll it back. */
  static Release undoing(Deployment failed) {
    return Release.withdrawing(
        failed.problems().stream()
            .filter(problem -> problem.is(ERRORS_ROSE))
            .flatMap(problem -> Stream.ofNullable(problem.key()))
            .map(key -> key.substring("services.".length()))
            .distinct()
            .toList());
  }

  private static boolean isRelease(Deployment deployment) {
    return deployment.changes().stream()
        .anyMatch(change ->
            switch (change) {
              case RequestedChange.Secret secret -> secret.rolls();
              case RequestedChange.Converge _,
                  RequestedChange.Resume _,
                  RequestedChange.Rewire _,
                  RequestedChange.Rotate _ ->
                  true;
              default ->
                  change.has(ChangePlanningRule.CHOOSES_VERSION)
                      || change.has(ChangePlanningRule.SETS_VALUE);
            });
  }
}
