package dev.muster.engine.network;

import static java.util.Objects.requireNonNull;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.ServiceNames;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * A module's services as one node sees them: its own, and those that it reaches on other nodes.
 *
 * @param flows by service; none unless the module is spread
 */
record ModuleServices(LocalModule module, SortedMap<String, List<PlannedFlow>> flows) {
  boolean isSpread() {
    return !flows.isEmpty();
  }

  List<PlannedFlow> flowsTo(String service) {
    return flows.getOrDefault(service, List.of());
  }

  List<ServiceNames> on(ContainerNetworks.Bridge bridge) {
    SortedMap<String, ServiceNames> all = new TreeMap<>();
    Stream.concat(
            module.services().stream().map(ServiceTargets::names),
            flows.values().stream()
                .flatMap(List::stream)
                .filter(each -> each.state() != PlannedFlow.State.CLOSING)
                .map(each -> requireNonNull(each.site()).names())
                .distinct())
        .forEach(names -> all.merge(names.service(), names, ServiceNames::plus));
    return all.values().stream()
        .filter(each -> each.names().containsKey(bridge.network()))
        .toList();
  }

  /** The addresses of a service's running replicas on a network, on all nodes. */
  List<String> replicasOn(ContainerNetworks.Bridge bridge, String service) {
    return Stream.concat(
            module.service(service).stream()
                .flatMap(local -> module.addressesOn(bridge, local.replicas()).stream()),
            flowsTo(service).stream()
                .filter(each -> !each.flow().isLocal() && each.state() != PlannedFlow.State.CLOSING)
                .flatMap(each ->
                    requireNonNull(each.site())
                        .replicas()
                        .addresses()
                        .getOrDefault(bridge.network(), List.of())
                        .stream()))
        .toList();
  }

  /** The same network's subnets on the other nodes. */
  List<String> subnetsElsewhere(ContainerNetworks.Bridge bridge) {
    return flows.values().stream()
        .flatMap(List::stream)
        .filter(each -> !each.flow().isLocal())
        .flatMap(
            each -> Stream.ofNullable(requireNonNull(each.site()).subnets().get(bridge.network())))
        .distinct()
        .toList();
  }
}
