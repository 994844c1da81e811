package dev.muster.engine.jobs;

import dev.muster.engine.reconcile.JobReadiness;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.ClockReading;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.RuntimeKind;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What one pass shows of a job.
 *
 * @param order null if the node has none for the module
 * @param instances the containers or processes of its runs
 */
record JobView(
    String service,
    @Nullable Order order,
    @Nullable JobReadiness readiness,
    List<ReplicaInstance> instances,
    Set<RuntimeKind> blind,
    ClockReading now) {
  /** Null unless the order has it as a scheduled job. */
  @Nullable ServicePlan ordered() {
    ServicePlan plan = order == null ? null : order.services().get(service);
    return plan != null && plan.isScheduled() ? plan : null;
  }

  boolean isStopped() {
    return order != null && order.stops(service);
  }

  boolean canSee(ServicePlan plan) {
    return !blind.contains(plan.shape().runtime());
  }

  @Nullable ReplicaInstance instanceOf(ServicePlan plan) {
    return instances.stream()
        .filter(each -> each.revision().equals(plan.revision()))
        .findFirst()
        .orElse(null);
  }
}
