package dev.muster.model.spec;

import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A top-level volume.
 *
 * @param explicitName the file's {@code name}; always set for an external one
 */
public record VolumeSpec(
    @Nullable String explicitName,
    boolean external,
    @Nullable String driver,
    SortedMap<String, String> driverOpts,
    SortedMap<String, String> labels) {
  /** Whether its options bind it to a folder of the node. */
  public boolean isBind() {
    return driverOpts.getOrDefault("o", "").matches("(.*,)?r?bind(,.*)?");
  }

  /** Whether it is on a server or a plugin's storage, so that every node mounts the same data. */
  public boolean isShared() {
    return (driver != null && !driver.equals("local"))
        || driverOpts.getOrDefault("type", "").matches("nfs4?|cifs|smb3|ceph|glusterfs");
  }
}
