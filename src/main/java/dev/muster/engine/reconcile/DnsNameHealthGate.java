package dev.muster.engine.reconcile;

import dev.muster.engine.runtime.HealthCheckResult;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ContainerOptions;
import java.util.Collections;
import java.util.Optional;

/** Keeps a service's name from resolving to a new replica until it is healthy, if others are. */
final class DnsNameHealthGate {
  private DnsNameHealthGate() {}

  /** Adding the name later briefly disconnects the replica, so it is done only where it helps. */
  static boolean isWithheld(ReconcilePass pass, ReplicaState replica, ServicePlan plan) {
    return pass.layout.startsFirst(plan)
        && !configuresItsNetwork(plan)
        && (pass.layout.isFronted(plan) || plan.hasHealthCheck())
        && hasHealthySibling(pass, replica)
        && mayHaveCallers(pass, plan);
  }

  static boolean isDue(ReconcilePass pass, ReplicaState replica, ReplicaInstance instance) {
    return pass.isUnnamed(replica)
        && !replica.canary()
        && replica.is(ReplicaPhase.Running.class)
        && (instance.check() == null
            || instance.check().state() == HealthCheckResult.State.PASSING
            || !hasHealthySibling(pass, replica));
  }

  private static boolean hasHealthySibling(ReconcilePass pass, ReplicaState replica) {
    return pass.replicasOf(replica.key().service()).stream()
        .anyMatch(other -> !other.key().equals(replica.key()) && other.healthySince() != null);
  }

  /** Any container may join a network that the file names. */
  private static boolean mayHaveCallers(ReconcilePass pass, ServicePlan plan) {
    return plan.networks().values().stream()
            .anyMatch(network -> network.spec().explicitName() != null)
        || pass.services().stream()
            .anyMatch(other ->
                !other.name().equals(plan.name())
                    && !Collections.disjoint(other.networks().keySet(), plan.networks().keySet()));
  }

  /** Routes, rules and an interface's sysctls would be lost with the interface. */
  static boolean configuresItsNetwork(ServicePlan plan) {
    return Optional.ofNullable(plan.shape().container())
        .map(ContainerOptions::privileges)
        .filter(it ->
            it.privileged()
                || it.capAdd().stream().anyMatch(name -> name.matches("(?i)(CAP_)?NET_ADMIN|ALL"))
                || it.sysctls().keySet().stream()
                    .anyMatch(name -> name.matches("net[./]ipv[46][./](conf|neigh)[./].*")))
        .isPresent();
  }
}
