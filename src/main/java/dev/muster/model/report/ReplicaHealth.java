package dev.muster.model.report;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * The engine's verdict on one replica.
 *
 * @param healthyFor how long its current run has been healthy without a break; null if it is not
 * @param settled whether that has reached {@code monitor}, or the replica had passed before it was
 *     stopped from outside
 * @param detail why it is not healthy; else empty
 * @param fault what it did, under this generation, that fails a gate
 * @param footprint what it may have done to data; null until it has run
 * @param secrets the version of each secret that it was given
 * @param run differs for each start; null from an engine that does not say
 * @param crashes those of its restarts that followed a crash; null along with the run
 * @param outOfMemory how often it was killed for lack of memory
 */
@GenerateWithMethods
public record ReplicaHealth(
    String service,
    int slot,
    String revision,
    String restartToken,
    Health health,
    int restarts,
    @Nullable Duration healthyFor,
    boolean settled,
    String detail,
    @Nullable Problem fault,
    @Nullable ReplicaDataImpact footprint,
    List<PublishedPortAddress> endpoints,
    SortedMap<String, Integer> secrets,
    @Nullable String run,
    @Nullable Integer crashes,
    boolean stoppedFromOutside,
    int outOfMemory)
    implements ReplicaHealthBuilder.With {

  public String name() {
    return service + "." + slot;
  }

  public int crashCount() {
    return requireNonNullElse(crashes, restarts);
  }

  ReplicaHealth timeless() {
    return healthyFor == null ? this : withHealthyFor(Duration.ZERO);
  }

  ReplicaHealth after(Duration time) {
    return healthyFor == null ? this : withHealthyFor(healthyFor.plus(time));
  }
}
