package dev.muster.engine.reconcile;

import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.InboundFirewallTraffic;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ResourceOwner;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.OrderProgress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of one pass over one assignment. The memory is stored before the actions start.
 *
 * @param doors the fronted ports; null to leave them as they are
 * @param ingress what the firewall is to let through; null if {@code doors} is
 * @param targets where the private network's addresses lead; null to leave them as they are
 * @param wakeAt when a pass is due if nothing happens before
 */
@GenerateWithMethods
public record ReconcileResult(
    PersistentAssignmentState memory,
    List<Action> actions,
    @Nullable List<FrontedPort> doors,
    @Nullable List<InboundFirewallTraffic> ingress,
    @Nullable List<ServiceTargets> targets,
    OrderProgress progress,
    AssignmentHealth health,
    JobReadiness jobs,
    long wakeAt)
    implements ReconcileResultBuilder.With {
  /** Whether it is this owner's, and no replica is being started or stopped. */
  public boolean isSettled(ResourceOwner owner) {
    return health.owner().equals(owner)
        && health.unknown() == null
        && (progress.phase() == OrderProgress.Phase.APPLIED
            || progress.phase() == OrderProgress.Phase.FAILED)
        && health.replicas().stream().noneMatch(replica -> replica.health() == Health.STARTING);
  }
}
