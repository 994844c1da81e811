package dev.muster.engine.reconcile;

import static java.util.Objects.requireNonNull;

import dev.muster.model.Bytes;
import dev.muster.model.plan.ServicePlan;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Which versions of its secrets each replica has. A version that changes neither the revision nor
 * the restart token is one of {@code on_change: none}, and only its files are delivered.
 */
final class ReplicaSecretVersions {
  private ReplicaSecretVersions() {}

  /**
   * The engine's records can be lost or put back, so they are compared with the files. A replica
   * that has another value than was thought is due for a restart.
   */
  static void checkAgainstFiles(ReconcilePass pass) {
    for (ReplicaState replica : pass.replicas()) {
      Map<String, Bytes> files = pass.secretFiles(replica);
      SortedMap<String, DeliveredSecretVersions> given = new TreeMap<>(replica.secrets());
      pass.orders
          .boundPlan(replica)
          .ifPresent(plan ->
              plan.secrets()
                  .forEach((name, version) -> {
                    DeliveredSecretVersions thought = given.get(name);
                    if (thought != null
                        && thought.inFiles().equals(version.id())
                        && !files.getOrDefault(name, version.value()).equals(version.value())) {
                      given.put(name, DeliveredSecretVersions.UNKNOWN);
                    }
                  }));
      if (!given.equals(replica.secrets())) {
        pass.put(replica.withSecrets(given).withToken(""));
      }
    }
  }

  /** A replica with no record is assumed to have the versions of its restart token. */
  static void assumeWhereUnknown(ReconcilePass pass) {
    for (ReplicaState replica : pass.replicas()) {
      if (replica.is(ReplicaPhase.Running.class) && replica.secrets().isEmpty()) {
        pass.orders.boundPlan(replica).ifPresent(plan -> pass.put(started(replica, plan)));
      }
    }
  }

  /** The plan with the versions that the replica is bound to until its batch comes. */
  static ServicePlan bound(ReconcilePass pass, ReplicaState replica, ServicePlan plan) {
    return plan.withSecrets(pass.orders.boundPlan(replica).orElse(plan).secrets());
  }

  static ReplicaState started(ReplicaState replica, ServicePlan plan) {
    SortedMap<String, DeliveredSecretVersions> given = new TreeMap<>();
    plan.secrets()
        .forEach((name, version) ->
            given.put(name, new DeliveredSecretVersions(version.number(), version.id())));
    return replica.withSecrets(given);
  }

  static ReplicaState delivered(ReplicaState replica, ServicePlan plan) {
    SortedMap<String, DeliveredSecretVersions> given = new TreeMap<>(replica.secrets());
    given.replaceAll((name, had) ->
        new DeliveredSecretVersions(had.started(), requireNonNull(plan.secrets().get(name)).id()));
    return replica.withSecrets(given);
  }

  /** The plan whose files a running replica still lacks. */
  static Optional<ServicePlan> undelivered(ReconcilePass pass, ReplicaState replica) {
    boolean despiteHold =
        pass.updatesSecrets() && !new SecretRestartsUnderHold(pass).isDue(replica);
    return (despiteHold ? pass.orders.boundPlan(replica) : pass.wanted(replica))
        .filter(plan ->
            replica.is(ReplicaPhase.Running.class)
                && (despiteHold || !pass.order.isFrozen())
                && replica.hasTokenOf(plan)
                && !delivered(replica, plan).equals(replica));
  }

  /** The secret versions that the replica runs with or, if it has not started, will get. */
  static SortedMap<String, Integer> numbers(ReconcilePass pass, ReplicaState replica) {
    SortedMap<String, Integer> numbers = new TreeMap<>();
    pass.orders
        .boundPlan(replica)
        .ifPresent(
            plan -> plan.secrets().forEach((name, version) -> numbers.put(name, version.number())));
    if (!replica.isAtRest()) {
      replica.secrets().forEach((name, given) -> numbers.put(name, given.started()));
    }
    return numbers;
  }
}
