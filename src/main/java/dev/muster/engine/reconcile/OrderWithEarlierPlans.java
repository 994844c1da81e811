package dev.muster.engine.reconcile;

import dev.muster.model.plan.HeldModuleSecretUpdate;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * An assignment's order, with the plans of earlier orders that replicas still run.
 *
 * @param hash as the plan listed it
 * @param earlier newest first
 */
public record OrderWithEarlierPlans(Order current, String hash, List<ServicePlan> earlier) {

  /** Moves on to {@code next}, keeping only the earlier plans that replicas still need. */
  public OrderWithEarlierPlans followedBy(
      Order next, String nextHash, PersistentAssignmentState memory) {
    List<ServicePlan> kept =
        memory.replicas().stream()
            .filter(replica ->
                next.services().values().stream().noneMatch(plan -> binds(plan, replica)))
            .flatMap(replica -> boundPlan(replica).stream())
            .map(plan -> HeldModuleSecretUpdate.applied(next.secretUpdates(), plan))
            .distinct()
            .toList();
    return new OrderWithEarlierPlans(next, nextHash, kept);
  }

  /** Empty only for an instance of which the engine has lost all record. */
  public Optional<ServicePlan> planOf(ReplicaKey key) {
    return wanted(key).or(() -> earlier.stream().filter(key::isOf).findFirst());
  }

  public boolean asksFor(ReplicaKey key) {
    return wanted(key).isPresent();
  }

  /** The plan of a replica that the current order asks for. */
  Optional<ServicePlan> wanted(ReplicaKey key) {
    return Optional.ofNullable(current.services().get(key.service())).filter(key::isOf);
  }

  /** The plan whose secrets a replica starts with: the one that has its restart token. */
  Optional<ServicePlan> boundPlan(ReplicaState replica) {
    return Stream.concat(wanted(replica.key()).stream(), earlier.stream())
        .filter(plan -> binds(plan, replica))
        .findFirst()
        .or(() -> planOf(replica.key()));
  }

  private static boolean binds(ServicePlan plan, ReplicaState replica) {
    return replica.key().isOf(plan) && replica.hasTokenOf(plan);
  }
}
