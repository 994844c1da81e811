package dev.muster.model.data;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.ExternalName;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.ServicePlan;
import java.time.Instant;
import java.util.List;
import java.util.SortedMap;

/**
 * One backup of what a module has on one node.
 *
 * @param id restic's, shortened as restic prints it
 * @param items the {@link DataItem#name}s of what it holds
 * @param secrets by name, the ids of the versions that its services had
 */
@GenerateWithMethods
public record Snapshot(
    String id,
    Instant time,
    String node,
    String installation,
    Reason reason,
    SortedMap<String, Service> services,
    List<String> items,
    SortedMap<String, String> secrets,
    long bytes,
    Check check)
    implements SnapshotBuilder.With {
  /** Small data changes by more than half in ordinary use. */
  private static final long LEAST_TO_SHRINK = 64 * 1024;

  /** Why it was taken. */
  public enum Reason {
    SCHEDULE,
    REQUEST,
    UPDATE,
    RESTORE
  }

  /** How a service's data was read. */
  public enum Method {
    /** By its {@code dump} command. */
    DUMP,
    /** As files, with their writers frozen for the last difference. */
    FROZEN,
    /** As files that nothing was writing to. */
    STOPPED
  }

  /** How its last verification ended. */
  public enum Check {
    NONE,
    PASSED,
    FAILED
  }

  /** {@code image} is empty for a process. */
  @ExternalName("SnapshotService")
  public record Service(Method method, String image) {
    public static Service of(Method method, ServicePlan plan) {
      return new Service(method, imageOf(plan));
    }

    public static String imageOf(ServicePlan plan) {
      ResolvedImage image = plan.image();
      return image == null ? "" : requireNonNullElse(image.pullable(), image.id());
    }
  }

  public boolean hasDumpOf(String service) {
    return services.containsKey(service)
        && requireNonNull(services.get(service)).method() == Method.DUMP;
  }

  /** Whether the two hold the same things in the same form, so that their sizes compare. */
  public boolean isLike(Snapshot other) {
    return services.keySet().equals(other.services.keySet())
        && services.keySet().stream().allMatch(name -> hasDumpOf(name) == other.hasDumpOf(name));
  }

  public boolean isMuchSmallerThan(long size) {
    return size >= LEAST_TO_SHRINK && bytes < size / 2;
  }
}
