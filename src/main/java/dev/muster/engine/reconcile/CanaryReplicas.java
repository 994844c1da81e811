package dev.muster.engine.reconcile;

import dev.muster.engine.runtime.FrontedPort;
import dev.muster.model.plan.ServicePlan;
import org.jspecify.annotations.Nullable;

/**
 * Decides which replicas are canaries, which old ones stay beside them, and their share of the
 * requests.
 */
record CanaryReplicas(ReconcilePass pass) {

  /**
   * A replica stays a canary until an order promotes it, so a hold or a rollback gives it no
   * traffic.
   */
  void mark() {
    for (ReplicaState replica : pass.replicas()) {
      if (pass.isWanted(replica) && !pass.order.isFrozen() && !pass.isHeld(replica)) {
        String service = replica.key().service();
        pass.put(
            replica.withCanary(
                hasCanary(service)
                    && (replica.canary()
                        || pass.replicasOf(service).stream().anyMatch(this::keeps))));
      }
    }
  }

  /** Whether an old replica goes on serving beside a canary. */
  boolean keeps(ReplicaState replica) {
    return hasCanary(replica.key().service())
        && !pass.isWanted(replica)
        && !replica.canary()
        && !replica.is(ReplicaPhase.Retiring.class);
  }

  /** Whether it is a canary that is to get no request at all. */
  boolean isOut(ReplicaState replica) {
    String service = replica.key().service();
    return replica.canary()
        && (!hasCanary(service)
            || !pass.isWanted(replica)
            || pass.replicasOf(service).stream()
                .anyMatch(each -> pass.hasFailed(each) && !pass.isTolerated(each)));
  }

  /**
   * While the canary's replicas are still starting, those that are up get no more than their part.
   */
  FrontedPort.@Nullable Split split(ServicePlan plan) {
    Integer percent = pass.order.lastRelease().canaries().get(plan.name());
    if (percent == null) {
      return null;
    }
    long up =
        pass.replicasOf(plan.name()).stream()
            .filter(each -> each.canary() && each.healthySince() != null)
            .count();
    return new FrontedPort.Split(
        (int) Math.min(percent, Math.ceilDiv(100 * up, Math.max(1, plan.replicas().size()))),
        pass.order.lastRelease().key());
  }

  private boolean hasCanary(String service) {
    return pass.order.lastRelease().canaries().containsKey(service);
  }
}
