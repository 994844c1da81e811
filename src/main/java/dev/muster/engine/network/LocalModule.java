package dev.muster.engine.network;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.ModuleNetwork;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One assignment, with what the plan, the reconciler and Docker each say of it. */
record LocalModule(ModuleNetwork planned, List<ServiceTargets> services, ContainerNetworks docker) {
  ResourceOwner owner() {
    return planned.owner();
  }

  List<ContainerNetworks.Bridge> ownBridges() {
    return docker.bridges().stream().filter(ContainerNetworks.Bridge::own).toList();
  }

  List<ContainerNetworks.Bridge> namedBridges() {
    return docker.bridges().stream().filter(ContainerNetworks.Bridge::named).toList();
  }

  /** The names of its own bridges, as nftables matches them, those yet to be made included. */
  List<String> devices() {
    String prefix = ModuleNetworks.bridgePrefix(owner());
    return Stream.concat(
            Stream.of(prefix + "*"),
            ownBridges().stream()
                .map(ContainerNetworks.Bridge::device)
                .filter(name -> !name.startsWith(prefix)))
        .toList();
  }

  /** Where only its own containers send from. Others may join any network that is not named. */
  List<String> callers() {
    return Stream.concat(
            namedBridges().stream().map(ContainerNetworks.Bridge::subnet),
            docker.endpointsOff(namedBridges()).stream().map(ContainerNetworks.Endpoint::address))
        .toList();
  }

  List<String> addressesOn(ContainerNetworks.Bridge bridge, List<ServiceTargets.Replica> replicas) {
    return replicas.stream()
        .flatMap(replica -> docker.endpointsOf(replica.container()).stream())
        .filter(endpoint -> endpoint.device().equals(bridge.device()))
        .map(ContainerNetworks.Endpoint::address)
        .toList();
  }

  /** Each replica's address on the network that has its default route. */
  List<String> outwardAddresses(List<ServiceTargets.Replica> replicas) {
    return replicas.stream()
        .flatMap(replica -> docker.endpointsOf(replica.container()).stream().limit(1))
        .map(ContainerNetworks.Endpoint::address)
        .toList();
  }

  List<ContainerNetworks.Endpoint> onForeignBridges() {
    return docker.endpointsOff(ownBridges());
  }

  /** Its own subnets, and its containers' addresses elsewhere. */
  List<String> sources() {
    return Stream.concat(
            ownBridges().stream().map(ContainerNetworks.Bridge::subnet),
            onForeignBridges().stream().map(ContainerNetworks.Endpoint::address))
        .toList();
  }

  Optional<ServiceTargets> service(String name) {
    return services.stream().filter(each -> each.service().equals(name)).findFirst();
  }

  /** False while Docker's list lags behind its events. */
  boolean knowsAllAddresses() {
    return services.stream()
        .flatMap(each -> each.replicas().stream())
        .allMatch(replica ->
            docker.containers().stream().anyMatch(each -> each.id().equals(replica.container())));
  }

  boolean hasNamesOf(List<ServiceTargets> others) {
    return services.stream()
        .map(ServiceTargets::names)
        .toList()
        .containsAll(others.stream().map(ServiceTargets::names).toList());
  }
}
