package dev.muster.world.fake;

import dev.muster.engine.runtime.DiskUpkeep;
import dev.muster.engine.runtime.KeptLogs;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.report.NodeUsage;
import dev.muster.model.report.PrunedItem;
import java.util.List;
import java.util.Map;

/** A node with endless disks, which keeps no old logs. */
public final class FakeUpkeep implements KeptLogs, DiskUpkeep {
  @Override
  public void keep(ReplicaRuntime runtime, ReplicaInstance instance, boolean removed) {}

  @Override
  public List<Log> of(ResourceOwner owner, List<ReplicaInstance> present) {
    return List.of();
  }

  @Override
  public void purge(ResourceOwner owner) {}

  @Override
  public List<String> shortages() {
    return List.of();
  }

  @Override
  public void follow(Map<ModuleWorkload, Boolean> assignments) {}

  @Override
  public NodeUsage usage() {
    return new NodeUsage(0, 0, 0, 0, List.of());
  }

  @Override
  public List<PrunedItem> prune(boolean dryRun) {
    return List.of();
  }
}
