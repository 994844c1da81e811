package dev.muster.model.view;

import dev.muster.model.Problem;
import dev.muster.model.report.DiskUsage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code stats}. A node that does not answer is named in {@code warnings}. */
public record Stats(List<ReplicaRow> replicas, List<NodeRow> nodes, List<Problem> warnings) {

  /**
   * One replica. One that does not run has no CPU and memory.
   *
   * @param cpuPercent of one core
   * @param outOfMemory how many of its restarts followed a kill for lack of memory
   */
  public record ReplicaRow(
      String module,
      String service,
      int slot,
      String node,
      String revision,
      @Nullable Double cpuPercent,
      @Nullable Long memoryBytes,
      int restarts,
      int outOfMemory) {}

  /** One node. {@code cpuPercent} is of all its cores. */
  public record NodeRow(
      String name,
      double cpuPercent,
      long memoryBytes,
      long usedMemoryBytes,
      List<DiskUsage> disks) {}
}
