package dev.muster.engine.usage;

import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.ResourceUsage;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.model.ModuleId;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.report.ReplicaUsage;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Measures the replicas that run here. */
public final class UsageMeter {
  private static final Logger LOG = LoggerFactory.getLogger(UsageMeter.class);

  private UsageMeter() {}

  /** {@code module} is null for all. A runtime that fails does not hide the other's replicas. */
  public static List<ReplicaUsage> read(NodeRuntimes runtimes, @Nullable ModuleId module) {
    List<ReplicaUsage> all = new ArrayList<>();
    for (ReplicaRuntime runtime : runtimes.all()) {
      if (runtime.observe() instanceof RuntimeObservation.Seen(List<ReplicaInstance> instances)) {
        List<ReplicaInstance> running =
            instances.stream()
                .filter(each ->
                    each.running()
                        && !each.isJobRun()
                        && (module == null || each.owner().module().equals(module)))
                .toList();
        try {
          if (!running.isEmpty()) {
            runtime.usage(running).forEach((instance, usage) -> all.add(named(instance, usage)));
          }
        } catch (ProblemException e) {
          LOG.debug("cannot measure replicas: {}", e.getMessage());
        }
      }
    }
    return all;
  }

  private static ReplicaUsage named(ReplicaInstance instance, ResourceUsage usage) {
    ResourceOwner owner = instance.owner();
    return new ReplicaUsage(
        owner.module().org(),
        owner.module().name(),
        owner.node(),
        instance.service(),
        instance.slot(),
        instance.revision(),
        usage.cpu().toNanos() / 1e9,
        usage.memoryBytes(),
        TimeUnit.NANOSECONDS.toMillis(usage.sampledAtNanos()));
  }
}
