package dev.muster.engine.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.plan.Order;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.HealthCheck;
import dev.muster.model.spec.RestartPolicy;
import java.time.Duration;

/** The numbers and definitions by which replicas are judged. */
final class ReplicaHealthThresholds {
  /** Apps often crash until their database is up. */
  static final long CRASH_GRACE_MILLIS = 60_000;

  /** How long after its start period a replica may take to turn healthy, at the least. */
  static final long PATIENCE_MILLIS = 5 * 60_000;

  /** The same where the usual time is unknown, as for a job. */
  static final long LONG_PATIENCE_MILLIS = 60 * 60_000;

  /** A run shorter than this is assumed to have ended by itself. */
  static final long INSTANT_EXIT_MILLIS = 1_000;

  /** A run this long resets the back-off. */
  static final long GOOD_RUN_MILLIS = 10_000;

  /** How long a runtime may be unreachable before a deployment stops waiting for it. */
  static final long STALL_MILLIS = 30_000;

  static final long RETRY_MILLIS = 5_000;
  static final long LIST_DATA_MILLIS = 3_000;
  static final int COMPLETIONS_KEPT = 1_000;

  /** Docker's default for both the interval and the timeout of a check. */
  private static final Duration CHECK_TIME = Duration.ofSeconds(30);

  private static final int CHECK_RETRIES = 3;
  private static final long FIRST_BACK_OFF_MILLIS = 250;
  private static final long LONGEST_BACK_OFF_MILLIS = 30_000;
  private static final long LONGEST_GATE_BACK_OFF_MILLIS = 4_000;

  private ReplicaHealthThresholds() {}

  static long backOff(ReplicaState replica, ServicePlan plan) {
    boolean atGate = !replica.proven() && replica.trial().fault() == null;
    long longest = atGate ? LONGEST_GATE_BACK_OFF_MILLIS : LONGEST_BACK_OFF_MILLIS;
    long doubled = FIRST_BACK_OFF_MILLIS << Math.clamp(replica.crashes().streak() - 1, 0, 10);
    return Math.max(plan.spec().restart().delay().toMillis(), Math.min(doubled, longest));
  }

  static long monitor(ServicePlan plan) {
    return plan.spec().update().monitor().toMillis();
  }

  /**
   * The time that a replica has to turn healthy or complete.
   *
   * @param undecided whether its check has yet to give a first verdict
   */
  static long timeLimit(ServicePlan plan, Order order, boolean undecided) {
    Duration stated = plan.spec().update().deadline();
    if (stated != null) {
      return stated.toMillis();
    }

    HealthCheck check = plan.shape().healthCheck();
    ResolvedImage image = plan.image();
    Duration startPeriod = image == null ? Duration.ZERO : image.startPeriod();
    if (check != null && check.startPeriod() != null) {
      startPeriod = check.startPeriod();
    }
    // The timing of an image's own check is unknown here, but Docker follows it.
    boolean unknownTiming = undecided && image != null && image.hasHealthCheck();
    long least =
        order.awaits(plan.name()) || unknownTiming ? LONG_PATIENCE_MILLIS : PATIENCE_MILLIS;
    return startPeriod.toMillis() + Math.max(least, check == null ? 0 : untilVerdict(check));
  }

  /** Time for each of the check's tries, and for one more that straddles the start period's end. */
  private static long untilVerdict(HealthCheck check) {
    Duration oneTry =
        requireNonNullElse(check.interval(), CHECK_TIME)
            .plus(requireNonNullElse(check.timeout(), CHECK_TIME));
    long tries = requireNonNullElse(check.retries(), CHECK_RETRIES) + 1L;
    return Math.min(oneTry.toMillis(), Integer.MAX_VALUE) * tries;
  }

  /** Whether exiting 0 is a completion. */
  static boolean mayComplete(ServicePlan plan, Order order) {
    return order.awaits(plan.name())
        || (plan.shape().ports().isEmpty()
            && plan.offered().isEmpty()
            && !plan.hasHealthCheck()
            && plan.spec().restart().when() != RestartPolicy.When.ALWAYS);
  }
}
