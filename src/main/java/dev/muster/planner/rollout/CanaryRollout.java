package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.SUPERSEDED;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.Release;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.RequestedChange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The part of a deployment before its canaries have been promoted. The usual waves carry it out,
 * with only the canaries and what they need as their targets.
 */
record CanaryRollout(MutableRolloutState rollout, Deployment deployment, CanaryProgress canary) {

  static Optional<CanaryRollout> of(MutableRolloutState rollout, Deployment deployment) {
    return deployment
        .canary()
        .filter(canary -> canary.stage() != CanaryProgress.Stage.PROMOTED)
        .map(canary -> new CanaryRollout(rollout, deployment, canary));
  }

  /** Every other service keeps the plan that it has. */
  PendingOrders narrow(PendingOrders all) {
    SortedSet<String> going = neededServices();
    SortedMap<String, AssignmentDesiredState> runs = new TreeMap<>();
    all.runs()
        .forEach((node, goal) -> {
          SortedMap<String, ServicePlan> services = new TreeMap<>(rollout.servicesOn(node));
          ((AssignmentDesiredState.Run) goal)
              .services()
              .forEach((name, plan) -> {
                if (going.contains(name)) {
                  services.put(name, plan);
                }
              });
          AssignmentDesiredState part = new AssignmentDesiredState.Run(services, false);
          Assignment now = rollout.state().assignments().get(node);
          if (now != null && !(now.passed() && now.order().goal().equals(part))) {
            runs.put(node, part);
          }
        });
    return new PendingOrders(runs, new TreeMap<>());
  }

  /**
   * A canary stays under the gate after it has passed. A change that cannot wait for it ends it
   * too.
   */
  List<Problem> failures() {
    if (!canary.splitsTraffic()) {
      return List.of();
    }
    List<Problem> failures = new ArrayList<>();
    for (String node : deployment.started().touched()) {
      failures.addAll(
          Gate.faultsOf(
              rollout.assignment(node).order(), rollout.fleet.node(node), canary.steps().keySet()));
    }
    rollout
        .state()
        .queue()
        .forEach(queued ->
            queued.changes().stream()
                .filter(this::cannotWait)
                .findFirst()
                .ifPresent(change ->
                    failures.add(
                        Problem.of(
                            SUPERSEDED,
                            "the canary was ended for deployment %d (%s)"
                                .formatted(queued.number(), change.verb())))));
    return failures;
  }

  /**
   * Tells the nodes that have an order of a new step, or of the promotion. Returns whether there
   * were any.
   */
  boolean sendShares() {
    Release release = Releases.of(deployment);
    SortedMap<String, Order> old = new TreeMap<>();
    SortedMap<String, AssignmentDesiredState> goals = new TreeMap<>();
    for (String node : deployment.started().touched()) {
      Order order = rollout.assignment(node).order();
      if (!order.removes() && !order.lastRelease().equals(release)) {
        old.put(node, order);
        goals.put(node, order.goal());
      }
    }
    rollout.issue(
        goals,
        bare ->
            requireNonNull(old.get(bare.owner().node()))
                .withGeneration(bare.generation())
                .withRelease(release));
    return !goals.isEmpty();
  }

  /** Called once every node that can be reached has passed. */
  void goOn() {
    CanaryProgress next =
        switch (canary.stage()) {
          case STARTING -> canary.withStage(CanaryProgress.Stage.TRYING);
          case TRYING ->
              canary.promotesItself() ? canary.withStage(CanaryProgress.Stage.PROMOTING) : canary;
          case PROMOTING, PROMOTED -> canary.withStage(CanaryProgress.Stage.PROMOTED);
        };
    rollout.put(
        rollout
            .withCanary(deployment, next)
            .withProblems(CanaryEvents.waits(rollout.module(), next)));
  }

  private boolean cannotWait(RequestedChange change) {
    return switch (change) {
      case RequestedChange.Secret _ ->
          deployment.started().inputs().secrets().entrySet().stream()
              .anyMatch(each ->
                  !rollout
                      .context
                      .stored()
                      .status(each.getKey(), each.getValue())
                      .current()
                      .equals(each.getValue()));
      default -> CanaryEvents.isEndedBy(change);
    };
  }

  /** The canaries, the services that are new, and all that those depend on. */
  private SortedSet<String> neededServices() {
    ModuleSpec spec = rollout.context.renderer().spec(deployment.started().inputs());
    ModuleSpec before = rollout.context.renderer().spec(deployment.started().fallback());
    SortedSet<String> needed = new TreeSet<>(canary.steps().keySet());
    spec.services().values().stream()
        .filter(each -> !before.services().containsKey(each.name()) && each.schedule() == null)
        .forEach(each -> needed.add(each.name()));
    return spec.withDependencies(needed);
  }
}
