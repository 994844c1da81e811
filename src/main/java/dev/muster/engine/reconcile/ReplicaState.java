package dev.muster.engine.reconcile;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.plan.ServicePlan;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What the engine remembers of one replica.
 *
 * @param token the restart token that it was last started under
 * @param run its last run that has been accounted for; empty before the first
 * @param proven whether its whole assignment has passed since it was started under that token
 * @param served whether it has ever been healthy, and so may have been sent requests
 * @param canary whether it gets only a canary's share of the requests
 */
@GenerateWithMethods
public record ReplicaState(
    ReplicaKey key,
    String token,
    ReplicaPhase life,
    String run,
    CrashHistory crashes,
    ReplicaGateProgress trial,
    boolean proven,
    SortedMap<String, DeliveredSecretVersions> secrets,
    boolean served,
    boolean canary)
    implements ReplicaStateBuilder.With {

  static ReplicaState create(ReplicaKey key, String token, ReplicaPhase life, long now) {
    return new ReplicaState(
        key,
        token,
        life,
        "",
        CrashHistory.NONE,
        ReplicaGateProgress.begin(true, now),
        false,
        new TreeMap<>(),
        false,
        false);
  }

  /** Moves to {@code next}, and counts an interruption that is not the replica's fault. */
  ReplicaState interrupted(ReplicaPhase next) {
    return withLife(next).withCrashes(crashes.interrupted());
  }

  boolean hasTokenOf(ServicePlan plan) {
    return token.equals(plan.restartToken());
  }

  /** To be stopped if need be, then started and judged as if it were new. */
  ReplicaState startedOver(String nextToken, long now) {
    return withToken(nextToken)
        .withLife(new ReplicaPhase.Stopping())
        .withCrashes(crashes.recovered().withStreak(0))
        .withTrial(ReplicaGateProgress.begin(true, now))
        .withProven(false);
  }

  boolean is(Class<? extends ReplicaPhase> state) {
    return state.isInstance(life);
  }

  /** Whether it was stopped from outside after it had passed. Deployments go on without it. */
  boolean isLeftStopped() {
    return proven && is(ReplicaPhase.StoppedFromOutside.class);
  }

  /** Whether it has no process and will get none by itself. */
  boolean isAtRest() {
    return is(ReplicaPhase.Stopped.class)
        || is(ReplicaPhase.Completed.class)
        || is(ReplicaPhase.Crashed.class)
        || is(ReplicaPhase.StoppedFromOutside.class);
  }

  /** Whether it is in a start that has neither passed nor failed yet. */
  boolean isRestarting() {
    return is(ReplicaPhase.Stopping.class)
        || (!isAtRest() && trial.fresh() && trial.passedAt() == null && trial.fault() == null);
  }

  public @Nullable Long healthySince() {
    return life instanceof ReplicaPhase.Running running ? running.healthySince() : null;
  }
}
