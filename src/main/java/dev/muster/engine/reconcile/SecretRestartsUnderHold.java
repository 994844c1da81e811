package dev.muster.engine.reconcile;

import static dev.muster.model.ProblemCode.SECRET_NOT_DELIVERED;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import java.util.List;
import java.util.stream.Stream;

/** Under a hold, restarts replicas one at a time for a new secret, keeping their revisions. */
record SecretRestartsUnderHold(ReconcilePass pass) {
  void restartNext() {
    if (pass.updatesSecrets()
        && pass.unreachable() == null
        && pass.replicas().stream()
            .noneMatch(replica -> isRestarting(replica) || hasFailed(replica))) {
      pass.replicas().stream()
          .filter(this::isDue)
          .findFirst()
          .ifPresent(replica -> pass.move(replica, new ReplicaPhase.Stopping()));
    }
  }

  boolean areUnderWay() {
    return pass.updatesSecrets()
        && pass.replicas().stream()
            .anyMatch(replica -> isDue(replica) || isRestarting(replica) || hasFailed(replica));
  }

  List<Problem> failures() {
    return Stream.concat(
            pass.replicas().stream()
                .filter(replica -> hasFailed(replica) && replica.trial().logsRead())
                .map(replica -> requireNonNull(replica.trial().fault())),
            pass.replicas().stream()
                .filter(this::cannotRestart)
                .map(replica ->
                    Problem.of(
                            SECRET_NOT_DELIVERED,
                            replica.key()
                                + " cannot be given the secret, since the node has lost the record of its revision")
                        .withHint("`resume` and `rollback` replace it.")))
        .toList();
  }

  /** A node whose files were put back can find a replica that no plan of its own describes. */
  private boolean cannotRestart(ReplicaState replica) {
    return pass.updatesSecrets()
        && replica.is(ReplicaPhase.Running.class)
        && pass.planOf(replica).isEmpty()
        && pass.order.secretUpdates().stream()
            .anyMatch(update -> update.restarted().contains(replica.key().service()));
  }

  /** One with no plan is never judged, so it would hold up the others for good. */
  private boolean isRestarting(ReplicaState replica) {
    return replica.isRestarting() && pass.planOf(replica).isPresent();
  }

  /** Counts only proven replicas: one of a failed version may fail whatever its secret is. */
  private boolean hasFailed(ReplicaState replica) {
    return pass.updatesSecrets()
        && replica.proven()
        && replica.trial().fresh()
        && replica.trial().fault() != null;
  }

  boolean isDue(ReplicaState replica) {
    return replica.is(ReplicaPhase.Running.class)
        && !pass.order.awaits(replica.key().service())
        && pass.order.secretUpdates().stream()
            .anyMatch(update ->
                update.isDue(
                    replica.key().service(), ReplicaSecretVersions.numbers(pass, replica)));
  }
}
