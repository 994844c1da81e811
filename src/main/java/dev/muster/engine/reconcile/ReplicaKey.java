package dev.muster.engine.reconcile;

import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import java.util.Comparator;

/** A slot at a revision. A runtime has at most one instance for each. */
public record ReplicaKey(String service, int slot, String revision)
    implements Comparable<ReplicaKey> {
  private static final Comparator<ReplicaKey> ORDER =
      Comparator.comparing(ReplicaKey::service)
          .thenComparingInt(ReplicaKey::slot)
          .thenComparing(ReplicaKey::revision);

  public static ReplicaKey of(ReplicaInstance instance) {
    return new ReplicaKey(instance.service(), instance.slot(), instance.revision());
  }

  static ReplicaKey of(ServicePlan service, SlotDnsAndVolumeNames slot) {
    return new ReplicaKey(service.name(), slot.number(), service.revision());
  }

  boolean isOf(ServicePlan plan) {
    return service.equals(plan.name())
        && revision.equals(plan.revision())
        && slot <= plan.replicas().size();
  }

  boolean sharesSlotWith(ReplicaKey other) {
    return service.equals(other.service) && slot == other.slot && !equals(other);
  }

  @Override
  public int compareTo(ReplicaKey other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return service + "." + slot;
  }
}
