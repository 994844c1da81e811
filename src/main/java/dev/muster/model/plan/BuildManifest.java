package dev.muster.model.plan;

import dev.muster.model.ExternalName;
import java.util.List;

/**
 * The files of a controller's Muster, for a node that upgrades.
 *
 * @param id the name of its folder
 * @param processor that its Java runtime is for
 */
public record BuildManifest(String version, String id, String processor, List<Entry> files) {
  /** {@code hash} is the SHA-256 of its content. */
  @ExternalName("BuildFile")
  public record Entry(String path, long size, String hash, boolean executable) {}
}
