package dev.muster.controller.secrets;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.model.ClockReading;
import dev.muster.model.secrets.RotateHookLocation;
import dev.muster.model.secrets.RotateHookSelection;
import dev.muster.model.secrets.Rotation;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.secrets.HookReplicaFinder;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.support.Randoms;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Runs the postponed hooks that bring a service to a secret's current version, once they can. */
final class PendingHookRunner {
  private static final long EVERY_MILLIS = 5_000;

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private long dueAt;

  PendingHookRunner(Store store, NodeRegistry registry, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
  }

  long step(ClockReading now) {
    if (now.millis() < dueAt) {
      return dueAt;
    }
    List<Secret> split = store.read(tx -> tx.secrets().split());
    if (split.isEmpty()) {
      return ClockReading.NEVER;
    }
    dueAt = now.millis() + EVERY_MILLIS;
    for (Secret secret : split) {
      if (store.write(tx -> repair(tx, secret.id(), registry.fleet(), now.wall()))) {
        signal.changedAndWake();
      }
    }
    return dueAt;
  }

  private static boolean repair(Tx tx, SecretId id, NodeStatesSnapshot fleet, Instant now) {
    Secret secret = tx.secrets().find(id).orElse(null);
    if (secret == null
        || !tx.secrets().rotations().open(id).isEmpty()
        || secret.holders().stream()
            .map(Secret.Holder::site)
            .anyMatch(
                site -> tx.restore().isWithheldOrUncompared(site.owner().module(), site.node()))) {
      return false;
    }
    List<Secret.Holder> left = new ArrayList<>();
    for (Secret.Holder holder : secret.holders()) {
      successor(tx, holder.site(), fleet)
          .filter(site ->
              site.equals(holder.site())
                  || Stream.concat(left.stream(), secret.holders().stream())
                      .noneMatch(other -> other.site().equals(site)))
          .ifPresent(site ->
              left.add(
                  new Secret.Holder(site, holder.version(), holder.certain(), holder.untried())));
    }
    if (!left.equals(secret.holders())) {
      SecretVersionCreator.keep(tx, secret.withHolders(left), now);
      return true;
    }
    SecretVersionCreator.updateConditions(tx, secret, now);
    if (left.stream()
        .noneMatch(
            holder -> holder.untried() && HookReplicaFinder.isHealthy(holder.site(), fleet))) {
      return false;
    }
    // A held module may be using a later value, which the hook would take from it.
    if (left.stream().allMatch(secret::isUnverified)
        && new SecretUsageIndex(tx, id.org(), fleet)
            .of(id).stream()
                .anyMatch(user ->
                    user.state().running().stream()
                        .anyMatch(
                            each -> tx.restore().isWithheldOrUncompared(user.id(), each.node())))) {
      return false;
    }
    tx.secrets()
        .rotations()
        .add(
            Rotation.waiting(
                Randoms.id(), secret, secret.current(), RotateHookSelection.RUNNING, null));
    return true;
  }

  /** A stateless service's hook acts on something remote, so it moves with the service. */
  private static Optional<RotateHookLocation> successor(
      Tx tx, RotateHookLocation site, NodeStatesSnapshot fleet) {
    return tx.modules()
        .installation(site.owner().module())
        .filter(each -> each.id().equals(site.owner().installation()))
        .flatMap(each -> HookReplicaFinder.successor(tx.modules().load(each), site, fleet))
        .or(() -> Optional.of(site).filter(_ -> exists(tx, site)));
  }

  private static boolean exists(Tx tx, RotateHookLocation site) {
    return tx.assignments().on(site.node()).stream()
        .anyMatch(listed -> listed.owner().equals(site.owner()));
  }
}
