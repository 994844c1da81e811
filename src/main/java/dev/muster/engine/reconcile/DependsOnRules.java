package dev.muster.engine.reconcile;

import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.Dependency;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/**
 * Applies {@code depends_on}: what may start, and what must not stop yet. For a dependency on
 * another node, the controller holds the service back.
 */
record DependsOnRules(ReconcilePass pass) {
  /**
   * A new replica waits until all that it depends on has reached the order's revision, and the old
   * replicas have gone: it may look an address up only once.
   */
  boolean allowNew(ServicePlan plan) {
    return allHold(
        plan,
        (other, dependency) ->
            pass.replicasOf(other.name()).stream()
                    .allMatch(each -> pass.isWanted(each) || pass.canaries.keeps(each))
                && other.replicas().stream()
                    .map(slot -> pass.replica(ReplicaKey.of(other, slot)))
                    .allMatch(replica ->
                        replica != null
                            && replica.hasTokenOf(other)
                            && (replica.isLeftStopped() || satisfies(replica, dependency))));
  }

  /** A replica that ran before waits for the existing replicas, whatever their revision. */
  boolean allowAgain(ServicePlan plan) {
    return allHold(
        plan,
        (other, dependency) ->
            pass.replicasOf(other.name()).stream()
                .allMatch(replica -> satisfies(replica, dependency)));
  }

  /** A scheduled job's run needs one replica of each service, or all to have completed. */
  boolean allowRun(ServicePlan plan) {
    return allHold(
        plan,
        (other, dependency) -> {
          List<ReplicaState> replicas = pass.replicasOf(other.name());
          return (replicas.isEmpty() || dependency.until() == Dependency.Until.COMPLETED)
              ? replicas.stream().allMatch(replica -> satisfies(replica, dependency))
              : replicas.stream().anyMatch(replica -> satisfies(replica, dependency));
        });
  }

  /** Whether a container whose namespace the replica shares has restarted with a new one. */
  boolean hasLostNamespace(ReplicaPhase.Running running, ServicePlan plan) {
    return plan.spec().dependsOn().keySet().stream()
        .filter(plan.shape()::joins)
        .flatMap(host -> pass.replicasOf(host).stream())
        .anyMatch(host ->
            host.key().slot() == 1
                && pass.isWanted(host)
                && host.life() instanceof ReplicaPhase.Running its
                && its.since() > running.since());
  }

  /** Whether another replica that is to stop still runs, and depends on this one. */
  boolean isNeededBy(ReplicaState replica, Predicate<ReplicaState> going) {
    return pass.replicas().stream()
        .filter(other -> !other.isAtRest() && going.test(other))
        .flatMap(other -> pass.planOf(other).stream())
        .anyMatch(plan ->
            plan.spec().dependsOn().containsKey(replica.key().service())
                && !dependsOn(replica, plan.name()));
  }

  /** Revisions can disagree on who depends on whom; then neither waits. */
  private boolean dependsOn(ReplicaState replica, String service) {
    return pass.planOf(replica)
        .filter(plan -> plan.spec().dependsOn().containsKey(service))
        .isPresent();
  }

  private boolean allHold(ServicePlan plan, BiPredicate<ServicePlan, Dependency> test) {
    return plan.spec().dependsOn().entrySet().stream()
        .allMatch(entry -> {
          ServicePlan other = pass.order.services().get(entry.getKey());
          return other == null
              || other.stopped()
              || pass.order.holds(other.name())
              || test.test(other, entry.getValue());
        });
  }

  private static boolean satisfies(ReplicaState replica, Dependency dependency) {
    if (replica.is(ReplicaPhase.Completed.class)
        || (!dependency.required() && replica.trial().fault() != null)) {
      return true;
    }
    return switch (dependency.until()) {
      case STARTED -> replica.is(ReplicaPhase.Running.class) || replica.crashes().last() != null;
      case HEALTHY -> replica.healthySince() != null;
      case COMPLETED -> false;
    };
  }
}
