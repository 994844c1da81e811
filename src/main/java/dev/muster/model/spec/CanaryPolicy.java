package dev.muster.model.spec;

import dev.muster.model.GenerateWithMethods;
import java.time.Duration;
import java.util.List;

/**
 * How a service's new revision is tried on a share of the requests.
 *
 * @param steps rising percentages
 * @param each how long a step takes at least
 * @param manual whether it waits for {@code promote} after the last step
 */
@GenerateWithMethods
public record CanaryPolicy(List<Integer> steps, Duration each, boolean manual)
    implements CanaryPolicyBuilder.With {
  public static final CanaryPolicy DEFAULT =
      new CanaryPolicy(List.of(5, 25, 50), Duration.ofMinutes(2), false);

  /** The old revision keeps some requests, to be compared with. */
  public static final int MOST_PERCENT = 99;
}
