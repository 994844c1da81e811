package dev.muster.model.spec;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A service's {@code healthcheck}. A null field takes the image's value, or else Docker's default.
 *
 * @param probe null keeps the image's test
 */
public record HealthCheck(
    @Nullable HealthCheckProbe probe,
    @Nullable Duration interval,
    @Nullable Duration timeout,
    @Nullable Integer retries,
    @Nullable Duration startPeriod,
    @Nullable Duration startInterval) {
  public static final HealthCheck DISABLED =
      new HealthCheck(new HealthCheckProbe.Disabled(), null, null, null, null, null);
}
