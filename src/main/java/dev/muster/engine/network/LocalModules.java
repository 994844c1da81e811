package dev.muster.engine.network;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.plan.ServicePlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Collects what the reconciler and Docker say of each assignment. It is kept in memory-backed
 * storage, so that a new engine which cannot see the replicas leaves their traffic as it is.
 */
final class LocalModules {

  private record Stored(List<LocalModule> modules) {}

  private final StateFile<Stored> file;
  private final Map<ResourceOwner, List<ServiceTargets>> targets = new ConcurrentHashMap<>();

  /** The services that were started with no replica in an order, as by {@code run}. */
  private final Map<ResourceOwner, Map<String, ServiceTargets>> guests = new ConcurrentHashMap<>();

  private Map<ResourceOwner, ContainerNetworks> docker = new HashMap<>();

  LocalModules(Path path) {
    file = new StateFile<>(path, Stored.class);
    for (LocalModule module : file.read().map(Stored::modules).orElse(List.of())) {
      targets.put(module.owner(), module.services());
      docker.put(module.owner(), module.docker());
    }
  }

  List<ServiceTargets> targetsOf(ResourceOwner owner) {
    return targets.getOrDefault(owner, List.of());
  }

  void setTargets(ResourceOwner owner, List<ServiceTargets> services) {
    targets.put(owner, services);
    services.forEach(service ->
        Optional.ofNullable(guests.get(owner)).ifPresent(own -> own.remove(service.service())));
  }

  void admit(ResourceOwner owner, ServicePlan service) {
    if (targetsOf(owner).stream().noneMatch(each -> each.service().equals(service.name()))) {
      guests
          .computeIfAbsent(owner, _ -> new ConcurrentSkipListMap<>())
          .put(service.name(), ServiceTargets.none(service));
    }
  }

  /** The targets are read first, so that Docker's list is never older than they are. */
  List<LocalModule> of(
      NetworkPlan plan, Supplier<Optional<Map<ResourceOwner, ContainerNetworks>>> lister)
      throws IOException {
    Map<ResourceOwner, List<ServiceTargets>> services = new HashMap<>();
    for (ModuleNetwork module : plan.modules()) {
      services.put(
          module.owner(),
          Stream.concat(
                  targetsOf(module.owner()).stream(),
                  guests.getOrDefault(module.owner(), Map.of()).values().stream())
              .toList());
    }
    lister
        .get()
        .ifPresentOrElse(
            listed -> docker = listed,
            () ->
                services.replaceAll(
                    (_, all) -> all.stream().map(ServiceTargets::inDoubt).toList()));
    List<LocalModule> modules =
        plan.modules().stream()
            .map(each ->
                new LocalModule(
                    each,
                    services.getOrDefault(each.owner(), List.of()),
                    docker.getOrDefault(each.owner(), ContainerNetworks.NONE)))
            .toList();
    file.write(new Stored(modules));
    return modules;
  }

  void clear() throws IOException {
    file.write(null);
  }

  void keepOnly(NetworkPlan plan) {
    targets.keySet().removeIf(owner -> plan.of(owner).isEmpty());
    guests.keySet().removeIf(owner -> plan.of(owner).isEmpty());
  }
}
