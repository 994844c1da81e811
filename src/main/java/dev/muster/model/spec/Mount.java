package dev.muster.model.spec;

import dev.muster.model.GenerateWithMethods;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** An entry of a service's {@code volumes}. */
public sealed interface Mount {
  String target();

  boolean readOnly();

  /**
   * A volume.
   *
   * @param source the key of a top-level volume, or null for an anonymous one
   */
  record Volume(
      @Nullable String source,
      String target,
      boolean readOnly,
      boolean noCopy,
      @Nullable String subpath,
      SortedMap<String, String> labels)
      implements Mount {}

  /**
   * A path of the host.
   *
   * @param source absolute
   * @param relative the path from the module's folder, where the file gave a relative one
   * @param shipment the copy sent to the node, which then derives the source; null if mounted in
   *     place
   * @param content for configuration that is mounted in place, the hash that makes it part of the
   *     revision
   * @param inode of the file that {@code up} last found to have replaced the one a replica had
   *     mounted
   */
  @GenerateWithMethods
  record Bind(
      String source,
      @Nullable String relative,
      String target,
      boolean readOnly,
      boolean createHostPath,
      @Nullable String propagation,
      @Nullable String selinux,
      @Nullable String recursive,
      @Nullable Ship ship,
      @Nullable ShippedBind shipment,
      @Nullable String content,
      @Nullable String inode)
      implements Mount, MountBindBuilder.With {

    /** Files mount the machine's time zone without saying that they only read it. */
    public boolean isMachineSetting() {
      return source.matches("/etc/(localtime|timezone)");
    }

    /** The source as a user would write it. */
    public String written() {
      return relative == null
          ? source
          : relative.matches("\\.\\.?(/.*)?") ? relative : "./" + relative;
    }

    /** The same mount with another source, which is never created if it is missing. */
    public Bind from(String path, @Nullable ShippedBind shipped) {
      return withSource(path).withCreateHostPath(false).withShipment(shipped);
    }

    /** The same mount, with what is known of its files. */
    public Bind withFiles(
        @Nullable ShippedBind copy, @Nullable String hash, @Nullable String file) {
      return withShipment(copy).withContent(hash).withInode(file);
    }

    /** The hash of its content, where that is part of the revision. */
    public @Nullable String revisedContent() {
      return shipment == null || shipment.seed() || shipment.restored()
          ? content
          : shipment.bundle();
    }

    /** Whether a rollback has replaced the module's folder with a stored copy. */
    public boolean isRestored() {
      return shipment != null && shipment.restored();
    }
  }

  /** How a relative bind reaches a node other than the machine that ran {@code up}. */
  enum Ship {
    /** Configuration: part of the revision. */
    ALWAYS,
    /** Data: seeded once, never overwritten. */
    ONCE
  }

  /** A folder in memory. */
  record Tmpfs(String target, boolean readOnly, @Nullable Long size, @Nullable Integer mode)
      implements Mount {}
}
