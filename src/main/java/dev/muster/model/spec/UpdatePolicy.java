package dev.muster.model.spec;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.GenerateWithMethods;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A service's {@code deploy.update_config}.
 *
 * @param parallelism 0 for all at once
 * @param startFirst null where the file leaves the choice to Muster
 * @param onFailure likewise
 * @param rollback its {@code rollback_config}, filled in from this; null if it has none
 * @param deadline the time that a replica has to turn healthy or complete; null to derive it
 * @param errors null for the usual limits
 */
@GenerateWithMethods
public record UpdatePolicy(
    int parallelism,
    Duration delay,
    Duration monitor,
    @Nullable Boolean startFirst,
    @Nullable OnFailure onFailure,
    double maxFailureRatio,
    @Nullable UpdatePolicy rollback,
    @Nullable Duration deadline,
    @Nullable CanaryPolicy canary,
    @Nullable ErrorLimits errors)
    implements UpdatePolicyBuilder.With {
  public static final UpdatePolicy DEFAULT =
      new UpdatePolicy(
          1, Duration.ZERO, Duration.ofSeconds(10), null, null, 0, null, null, null, null);

  /** The file's ratio has single precision, but 0.7 of 10 must give 7. */
  private static final double SLACK = 1e-4;

  /** Compose's {@code failure_action}. */
  public enum OnFailure {
    ROLLBACK,
    PAUSE
  }

  @Override
  public UpdatePolicy withDeadline(@Nullable Duration time) {
    return with()
        .rollback(rollback == null ? null : rollback.withDeadline(time))
        .deadline(time)
        .build();
  }

  @Override
  public UpdatePolicy withErrors(@Nullable ErrorLimits limits) {
    return with()
        .rollback(rollback == null ? null : rollback.withErrors(limits))
        .errors(limits)
        .build();
  }

  public ErrorLimits errorLimits() {
    return requireNonNullElse(errors, ErrorLimits.DEFAULT);
  }

  public UpdatePolicy startingFirst() {
    return with()
        .startFirst(true)
        .rollback(
            rollback == null || rollback.startFirst() != null ? rollback : rollback.startingFirst())
        .build();
  }

  public boolean asksToStartFirst() {
    return Boolean.TRUE.equals(startFirst);
  }

  /** How many of these replicas may fail. One always has to pass. */
  public int tolerated(int replicas) {
    return Math.max(0, Math.min((int) (maxFailureRatio * replicas + SLACK), replicas - 1));
  }
}
