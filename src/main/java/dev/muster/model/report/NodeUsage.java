package dev.muster.model.report;

import java.util.List;

/**
 * What a node's whole machine uses.
 *
 * @param busyTicks of all its processors since it booted, out of {@code allTicks}
 */
public record NodeUsage(
    long busyTicks, long allTicks, long memoryBytes, long usedMemoryBytes, List<DiskUsage> disks) {}
