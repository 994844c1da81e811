package dev.muster.engine.runtime;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.NodeCapabilities;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.support.ThisBuild;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The runtimes of one node. */
public record NodeRuntimes(
    List<ReplicaRuntime> all,
    ImageProvider images,
    ShippedFiles shipments,
    PortProxy front,
    Firewall firewall,
    NodeNetwork network,
    DataTools dataTools,
    BootAndSecretsSetupCheck host,
    KeptLogs logs,
    DiskUpkeep upkeep,
    EngineUpgrader upgrader) {

  public ReplicaRuntime of(RuntimeKind kind) {
    return all.stream().filter(runtime -> runtime.kind() == kind).findFirst().orElseThrow();
  }

  /** The runtimes share one machine, so this takes their maximum and not their sum. */
  public NodeCapabilities capacity(Set<RuntimeKind> blind) {
    return new NodeCapabilities(
        all.stream()
            .map(ReplicaRuntime::resources)
            .reduce(CpuAndMemory.NONE, CpuAndMemory::atLeast),
        Stream.of(RuntimeKind.values())
            .filter(kind ->
                blind.contains(kind) || all.stream().noneMatch(runtime -> runtime.kind() == kind))
            .map(Words::of)
            .toList(),
        images.platform().orElse(null),
        true,
        true,
        ThisBuild.version(),
        upkeep.shortages(),
        upgrader.status());
  }

  public List<ReplicaRuntime> usedBy(ModuleWorkload workload) {
    return workload.services().values().stream()
        .map(service -> service.shape().runtime())
        .distinct()
        .map(this::of)
        .toList();
  }

  /**
   * The workload for one runtime to check or prepare, with {@code local} applied to each service. A
   * port that the owner holds in another runtime or through HAProxy is left out: it is released
   * when needed, but this runtime would report it as taken.
   */
  public ModuleWorkload asSeenBy(
      ReplicaRuntime runtime, ModuleWorkload workload, UnaryOperator<ServicePlan> local) {
    Set<Integer> held =
        instancesOf(workload.owner()).stream()
            .filter(instance -> instance.runtime() != runtime.kind())
            .flatMap(instance -> instance.endpoints().stream())
            .map(PublishedPortAddress::hostPort)
            .collect(Collectors.toCollection(HashSet::new));
    front.listeners(workload.owner()).forEach(listener -> held.add(listener.port()));
    SortedMap<String, ServicePlan> services = new TreeMap<>(workload.services());
    services.replaceAll((_, service) -> {
      ReplicaSpec shape = service.shape();
      List<Port> ports =
          shape.ports().stream().filter(port -> !held.contains(port.fixed().orElse(-1))).toList();
      return local.apply(service.with(shape.withPorts(ports)));
    });
    return new ModuleWorkload(workload.owner(), services);
  }

  /** The owner's instances in every runtime that answers, by service and slot. */
  public List<ReplicaInstance> instancesOf(ResourceOwner owner) {
    return all.stream()
        .flatMap(runtime ->
            runtime.observe() instanceof RuntimeObservation.Seen seen
                ? seen.instances().stream()
                : Stream.empty())
        .filter(instance -> instance.owner().equals(owner))
        .sorted(
            Comparator.comparing(ReplicaInstance::service).thenComparingInt(ReplicaInstance::slot))
        .toList();
  }

  /** What the owner has in these runtimes, its seeded binds, and what restores have replaced. */
  public List<PersistentDataItem> data(ResourceOwner owner, Collection<RuntimeKind> used) {
    return Stream.of(
            used.stream().flatMap(kind -> of(kind).data(owner).stream()),
            shipments.data(owner).stream(),
            dataTools.kept(owner).stream())
        .flatMap(items -> items)
        .toList();
  }
}
