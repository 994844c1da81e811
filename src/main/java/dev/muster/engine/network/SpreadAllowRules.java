package dev.muster.engine.network;

import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.Subnet;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the other nodes of a spread module may reach here. Each has checked its own containers'
 * networks.
 */
record SpreadAllowRules(SpreadRoutes routes, List<LocalModule> modules) {
  Stream<AllowRule> fromTunnel() {
    return routes.plan().flows().stream()
        .filter(each -> each.flow().isWithinModule() && !each.flow().from().equals(routes.node()))
        .collect(
            Collectors.groupingBy(PlannedFlow::ingress, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .flatMap(this::toService)
        .distinct();
  }

  private Stream<AllowRule> toService(List<PlannedFlow> flows) {
    PlannedFlow first = flows.getFirst();
    String from =
        "ip saddr " + Nft.set(flows.stream().flatMap(each -> each.sources().stream())) + " ";
    List<AllowRule> allowed = new ArrayList<>();
    Optional<ServiceTargets> service = LocalModule.serviceOf(modules, first.flow());
    List<LocalModule> own =
        modules.stream()
            .filter(module -> module.owner().module().equals(first.flow().callee()))
            .toList();
    allowed.add(
        new AllowRule(
            from + "ip daddr " + first.ingress(),
            first.ingress(),
            service.stream()
                .flatMap(each ->
                    own.stream()
                        .flatMap(module ->
                            module
                                .namedAddresses(each.best(ServiceTargets.Rank.UNHEALTHY))
                                .stream()))
                .toList(),
            0,
            service.filter(ServiceTargets::starting).isPresent()));
    allowed.add(
        AllowRule.direct(
            from
                + "ip daddr "
                + Nft.set(
                    own.stream()
                        .flatMap(module -> module.namedBridges().stream())
                        .map(bridge -> Subnet.of(bridge.subnet()).lowerHalf().toString()))));
    // With no replica here, a caller waits for one, or until its node has chosen another.
    boolean serves =
        service.filter(each -> !each.best(ServiceTargets.Rank.NEW).isEmpty()).isPresent();
    flows.stream()
        .flatMap(PortForwards::ports)
        .map(port -> from + "ip daddr " + routes.plan().addresses().host() + " " + port)
        .forEach(match ->
            allowed.add(
                serves ? AllowRule.direct(match) : new AllowRule(match, "", List.of(), 0, true)));
    return allowed.stream();
  }
}
