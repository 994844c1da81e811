package dev.muster.engine.network;

import static java.util.function.Predicate.not;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.Flow;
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

  /** The replicas here of the service that a flow leads to. */
  static Optional<ServiceTargets> serviceOf(List<LocalModule> modules, Flow flow) {
    return modules.stream()
        .filter(module -> module.owner().module().equals(flow.callee()))
        .flatMap(module -> module.service(flow.service()).stream())
        .findFirst();
  }

  /** Each replica's first address on a named network. */
  List<String> namedAddresses(List<ServiceTargets.Replica> replicas) {
    return replicas.stream()
        .flatMap(replica ->
            docker.endpointsOf(replica.container()).stream()
                .filter(endpoint -> namedBridge(endpoint).isPresent())
                .limit(1))
        .map(ContainerNetworks.Endpoint::address)
        .toList();
  }

  /** The addresses on a named network of the containers whose default route leads through none. */
  List<String> unrouted(ContainerNetworks.Bridge bridge) {
    return docker.containers().stream()
        .map(ContainerNetworks.Container::endpoints)
        .filter(endpoints ->
            !endpoints.isEmpty()
                && namedBridge(endpoints.getFirst())
                    .filter(not(ContainerNetworks.Bridge::internal))
                    .isEmpty())
        .flatMap(List::stream)
        .filter(endpoint -> endpoint.device().equals(bridge.device()))
        .map(ContainerNetworks.Endpoint::address)
        .toList();
  }

  /** Where the containers on a bridge send from: those on several networks have a choice. */
  List<String> sendersOn(ContainerNetworks.Bridge bridge) {
    return Stream.concat(
            Stream.of(bridge.subnet()),
            docker.containers().stream()
                .map(ContainerNetworks.Container::endpoints)
                .filter(endpoints ->
                    endpoints.stream()
                        .anyMatch(endpoint -> endpoint.device().equals(bridge.device())))
                .flatMap(List::stream)
                .filter(endpoint -> !endpoint.device().equals(bridge.device()))
                .map(ContainerNetworks.Endpoint::address))
        .toList();
  }

  private Optional<ContainerNetworks.Bridge> namedBridge(ContainerNetworks.Endpoint endpoint) {
    return namedBridges().stream()
        .filter(bridge -> bridge.device().equals(endpoint.device()))
        .findFirst();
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
