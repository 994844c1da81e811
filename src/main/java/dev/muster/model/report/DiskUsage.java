package dev.muster.model.report;

import java.util.Optional;

/**
 * One file system that a node keeps its work on.
 *
 * @param inodes 0 where it has no fixed number
 */
public record DiskUsage(String path, long bytes, long freeBytes, long inodes, long freeInodes) {
  /** A tenth of a large disk is still plenty. */
  private static final long PLENTY_BYTES = 5L << 30;

  /** What it is nearly out of, as a sentence that changes only with whole percents. */
  public Optional<String> shortage() {
    if (freeBytes < Math.min(bytes / 10, PLENTY_BYTES)) {
      return Optional.of(
          "the disk of " + path + " has " + 100 * freeBytes / bytes + "% of its space left");
    }
    return freeInodes < inodes / 20
        ? Optional.of(
            "the disk of " + path + " has " + 100 * freeInodes / inodes + "% of its inodes left")
        : Optional.empty();
  }
}
