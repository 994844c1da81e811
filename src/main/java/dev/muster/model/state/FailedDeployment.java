package dev.muster.model.state;

import dev.muster.model.ProblemCode;
import org.jspecify.annotations.Nullable;

/** A module's last deployment that failed, until a later one has made up for it. */
public record FailedDeployment(int number, String cause) {
  /**
   * What is left after a deployment has reached its stage. A {@code scale}, or a deployment that
   * the controller began, passes without showing that what failed has been dealt with.
   */
  public static @Nullable FailedDeployment after(
      @Nullable FailedDeployment before, Deployment moved) {
    return switch (moved.stage()) {
      case ROLLED_BACK, PAUSED, FAILED ->
          moved.problems().stream().allMatch(why -> why.is(ProblemCode.CANCELLED))
              ? before
              : new FailedDeployment(moved.number(), moved.cause());
      case DONE, UNCHANGED ->
          before == null
                  || ChangePlanningRule.LIFTS_HOLD.isOnAny(moved.changes())
                  || moved.cause().equals(before.cause)
              ? null
              : before;
      default -> before;
    };
  }
}
