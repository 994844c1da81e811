package dev.muster.planner.placement;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.NodeLoad;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.ServiceOverrides;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What a module reserves on a node. A stopped service counts, so that it can always start again.
 */
public final class ResourceReservations {
  private ResourceReservations() {}

  public static SortedMap<String, CpuAndMemory> byNode(List<ModuleWorkload> workloads) {
    SortedMap<String, CpuAndMemory> all = new TreeMap<>();
    workloads.forEach(workload ->
        all.put(
            workload.owner().node(),
            workload.services().values().stream()
                .map(plan -> of(plan.spec(), plan.slots().size()))
                .reduce(CpuAndMemory.NONE, CpuAndMemory::plus)));
    return all;
  }

  static CpuAndMemory of(ModuleSpec spec, ServiceOverrides controls) {
    return spec.services().values().stream()
        .map(service -> of(service, controls.replicasOf(service)))
        .reduce(CpuAndMemory.NONE, CpuAndMemory::plus);
  }

  /** Why a node has no room for {@code wanted}. The module may keep what it {@code holds}. */
  public static Optional<UnfitReason> shortage(
      CpuAndMemory wanted, CpuAndMemory holds, NodeLoad load, NodeState node) {
    if (wanted.minus(holds).equals(CpuAndMemory.NONE)) {
      return Optional.empty();
    }
    CpuAndMemory free =
        node.lastReport()
            .capacity()
            .map(each -> each.resources().minus(load.reserved()))
            .orElse(null);
    if (free == null) {
      return Optional.of(UnfitReason.of("its Muster is too old to report its CPUs and memory"));
    }
    CpuAndMemory lack = wanted.minus(free.atLeast(holds));
    if (lack.memory() > 0) {
      return Optional.of(
          UnfitReason.of("no room for " + wanted.memoryText() + " of memory")
              .detailed(free.memoryText() + " unreserved"));
    }
    return lack.nanoCpus() > 0
        ? Optional.of(
            UnfitReason.of("no room for " + wanted.cpusText())
                .detailed(free.cpusText() + " unreserved"))
        : Optional.empty();
  }

  static CpuAndMemory of(ServiceSpec service, int replicas) {
    return requireNonNullElse(service.reserved(), CpuAndMemory.NONE).times(replicas);
  }
}
