package dev.muster.engine.reconcile;

import static dev.muster.model.ProblemCode.ERRORS_ROSE;

import dev.muster.engine.runtime.FrontedPort;
import dev.muster.model.Problem;
import java.util.List;

/** Decides whether a replica gets traffic. */
final class ReplicaRoles {
  private ReplicaRoles() {}

  static FrontedPort.Role of(ReconcilePass pass, ReplicaState replica) {
    List<ReplicaState> stable =
        pass.replicasOf(replica.key().service()).stream()
            .filter(each -> each.healthySince() != null && each.crashes().last() == null)
            .toList();
    if (pass.canaries.isOut(replica)
        || (failsRequests(pass, replica)
            && stable.stream().anyMatch(each -> standsIn(each, replica)))) {
      return FrontedPort.Role.DRAIN;
    }
    if (replica.is(ReplicaPhase.Launching.class)) {
      return FrontedPort.Role.KEEP;
    }
    // One that is recovering from a crash gets traffic only if no other is stable.
    if (!(replica.life() instanceof ReplicaPhase.Running running)
        || running.ailment() != null
        || (replica.crashes().last() != null
            && stable.stream().anyMatch(each -> each.canary() == replica.canary()))) {
      return FrontedPort.Role.DRAIN;
    }
    if (running.healthySince() != null) {
      return FrontedPort.Role.SERVE;
    }
    // A promoted canary leaves its networks for a moment to get its name.
    return replica.served() && pass.isUnnamed(replica)
        ? FrontedPort.Role.DRAIN
        : FrontedPort.Role.KEEP;
  }

  private static boolean failsRequests(ReconcilePass pass, ReplicaState replica) {
    Problem fault = replica.trial().fault();
    return pass.isWanted(replica)
        ? (fault != null && fault.is(ERRORS_ROSE))
        : pass.isWithdrawing(replica.key().service());
  }

  /** Only slot by slot, so that a few good replicas are not given the load of many. */
  private static boolean standsIn(ReplicaState other, ReplicaState replica) {
    return other.key().sharesSlotWith(replica.key()) && !other.key().equals(replica.key());
  }
}
