package dev.muster.model.report;

import java.util.List;

/**
 * What one running replica uses.
 *
 * @param cpuSeconds since the replica started
 * @param memoryBytes without the file cache that the kernel would give up first
 * @param sampledAtMillis on its engine's monotonic clock, so only good for the time between two
 *     samples
 */
public record ReplicaUsage(
    String org,
    String module,
    String node,
    String service,
    int slot,
    String revision,
    double cpuSeconds,
    long memoryBytes,
    long sampledAtMillis) {
  /** The usage of a module's replicas. Those whose node does not answer in time are left out. */
  public record Listing(List<ReplicaUsage> replicas) {}
}
