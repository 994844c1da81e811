package dev.muster.model.secrets;

import dev.muster.model.Bytes;
import dev.muster.model.spec.SecretChangePolicy;
import dev.muster.model.spec.SecretDriverRef;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code secret ls}. */
public record SecretListing(List<Row> secrets) {
  /**
   * One secret.
   *
   * @param name {@code MODULE/NAME} for one from a module's file or variable
   * @param pending the target version of a rotation that is under way
   */
  public record Row(
      String name,
      int version,
      @Nullable Integer pending,
      Instant changedAt,
      @Nullable SecretDriverRef source,
      List<Use> usedBy) {}

  /**
   * A service that runs with it.
   *
   * @param keys what the module calls it, and so what {@code status} lists it under
   * @param stale how many of its replicas run with another value
   */
  public record Use(
      String module,
      String service,
      SecretChangePolicy onChange,
      boolean rotates,
      List<String> nodes,
      int stale,
      List<String> keys) {}

  /** {@code secret get}. */
  public record Value(String name, int version, @Nullable String value, Bytes base64) {}

  /** {@code secret driver ls}. */
  public record Drivers(List<DriverRow> drivers) {}

  /** One driver, with the secrets that it supplies. */
  public record DriverRow(String name, String type, String target, List<String> secrets) {}
}
