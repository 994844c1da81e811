package dev.muster.model.spec;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.GenerateWithMethods;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * One service: what its replicas run, and how they are managed. Only the shape is part of a
 * revision.
 *
 * @param replicas null where the file states no count, which then is 1
 * @param dependsOn with those that {@code links}, {@code volumes_from} and shared namespaces imply
 * @param reserved by each replica, for placement; null for nothing
 * @param placement null where the file says nothing of it, and in an order
 * @param schedule null unless it is a scheduled job
 */
@GenerateWithMethods
public record ServiceSpec(
    String name,
    ReplicaSpec shape,
    @Nullable ImageSource image,
    @Nullable Integer replicas,
    SortedMap<String, Dependency> dependsOn,
    RestartPolicy restart,
    UpdatePolicy update,
    @Nullable CpuAndMemory reserved,
    @Nullable PlacementRules placement,
    @Nullable BackupCommands backup,
    @Nullable Schedule schedule)
    implements ServiceSpecBuilder.With {

  public BackupCommands backupCommands() {
    return requireNonNullElse(backup, BackupCommands.NONE);
  }

  public PlacementRules rules() {
    PlacementRules written = requireNonNullElse(placement, PlacementRules.NONE);
    return schedule != null && schedule.eachNode()
        ? new PlacementRules(
            "global", written.constraints(), written.preferences(), written.maxPerNode())
        : written;
  }

  public ServiceSpec with(RestartPolicy restarting, UpdatePolicy updating) {
    return withRestart(restarting).withUpdate(updating);
  }

  /** For a rollback: {@code rollback_config} replaces {@code update_config}. */
  public ServiceSpec forRollback() {
    return withUpdate(requireNonNullElse(update.rollback(), update));
  }
}
