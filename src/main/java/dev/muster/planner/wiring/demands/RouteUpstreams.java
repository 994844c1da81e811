package dev.muster.planner.wiring.demands;

import dev.muster.model.ResourceOwner;
import dev.muster.model.access.HostPort;
import dev.muster.model.network.Flow;
import dev.muster.model.network.NetworkPath;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.report.OfferedPortStatus;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.Provision;
import dev.muster.model.wiring.RoutedPort;
import dev.muster.model.wiring.WithSchema;
import dev.muster.planner.network.NetworkMembers;
import dev.muster.planner.wiring.links.LastDeployedProvision;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.OtherModulesLookup;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.SortedMap;
import java.util.stream.Stream;

/** How providers reach their consumers' routed ports, according to the nodes' last reports. */
record RouteUpstreams(OtherModulesLookup meshView, NodeStatesSnapshot fleet) {
  /**
   * A routed port as one provider reaches it.
   *
   * @param byHostPort how it would without the private network
   */
  record Route(
      ResourceOwner consumer,
      RoutedPort routed,
      Provider proxy,
      PortReachability reach,
      PortReachability byHostPort) {
    String from() {
      return proxy.node();
    }

    Flow flow() {
      return new Flow(
          proxy.module(),
          proxy.node(),
          consumer.module(),
          consumer.node(),
          routed.service(),
          routed.port(),
          true);
    }
  }

  /** Every path from a provider to a routed port of these inputs. */
  List<Route> of(ModulePlanningContext context, DeploymentInputs inputs) {
    Map<String, List<LastDeployedProvision>> proxies = new HashMap<>();
    SequencedSet<Route> routes = new LinkedHashSet<>();
    for (String node : inputs.wired().links().keySet()) {
      for (String provision : inputs.wired().on(node).keySet()) {
        for (SortedMap<String, String> entry : context.renderer().with(inputs, node, provision)) {
          RoutedPort.of(entry)
              .ifPresent(routed ->
                  proxies
                      .computeIfAbsent(provision, _ -> proxies(inputs, provision))
                      .forEach(proxy -> routes.add(route(context.owner(node), routed, proxy))));
        }
      }
    }
    return List.copyOf(routes);
  }

  private List<LastDeployedProvision> proxies(DeploymentInputs inputs, String provision) {
    return providers(inputs, provision)
        .map(provider -> new LastDeployedProvision(provider, provision, meshView))
        .filter(provided ->
            provided.passed().map(Provision::takes).filter(WithSchema::routes).isPresent())
        .toList();
  }

  /** Empty until the node has opened it. */
  Optional<HostPort> address(Route route) {
    if (route.reach() == PortReachability.PRIVATE) {
      return offering(route)
          .filter(each -> each.hosts().containsKey(PortReachability.PRIVATE))
          .flatMap(_ -> meshView.network().reportOf(route.consumer().node()))
          .flatMap(report -> report.addressOf(route.flow()))
          .map(address -> new HostPort(address, route.routed().port()));
    }
    return offering(route).stream()
        .flatMap(each ->
            Stream.ofNullable(each.hosts().get(route.reach()))
                .filter(host -> host.matches("[A-Za-z0-9._:-]+"))
                .map(host -> new HostPort(host, each.port())))
        .findFirst();
  }

  /** For a route on the private network, the same by a host port, while that is still open. */
  Optional<Route> stillByHostPort(Route route) {
    return Optional.of(
            new Route(
                route.consumer(),
                route.routed(),
                route.proxy(),
                route.byHostPort(),
                route.byHostPort()))
        .filter(old ->
            route.reach() == PortReachability.PRIVATE
                && old.reach() != PortReachability.LOOPBACK
                && isFronted(old)
                && address(old).isPresent());
  }

  /** A route moves onto the private network only once that is known to work. */
  Route inEffect(Route route) {
    Flow flow = route.flow();
    boolean works =
        address(route).isPresent()
            && (flow.isLocal()
                || meshView
                    .network()
                    .path(flow.from(), flow.to())
                    .filter(NetworkPath::isUp)
                    .isPresent());
    return works ? route : stillByHostPort(route).orElse(route);
  }

  Optional<OfferedPortStatus> offering(Route route) {
    return AssignmentReportLookup.progress(fleet, route.consumer()).stream()
        .flatMap(progress -> progress.offerings().stream())
        .filter(each ->
            each.service().equals(route.routed().service())
                && each.target() == route.routed().port())
        .findFirst();
  }

  Stream<Provider> providers(DeploymentInputs inputs, String provision) {
    return inputs.wired().links().values().stream()
        .flatMap(links -> Stream.ofNullable(links.get(provision)))
        .map(ProviderLink::provider)
        .filter(provider ->
            fleet.nodes().containsKey(provider.node())
                && meshView.topology().module(provider.module()).isPresent())
        .distinct()
        .flatMap(provider -> LastDeployedProvision.sitesOf(provider, provision, meshView).stream())
        .distinct();
  }

  /** Whether the node last reported a healthy replica of the service, or unknown health. */
  boolean canServe(ResourceOwner owner, String service) {
    return AssignmentReportLookup.health(fleet, owner)
        .map(health ->
            health.unknown() != null
                || health.replicas().stream()
                    .anyMatch(each -> each.service().equals(service) && each.healthyFor() != null))
        .orElse(true);
  }

  boolean isFronted(Route route) {
    return AssignmentReportLookup.progress(fleet, route.consumer())
        .map(OrderProgress::ports)
        .filter(ports -> ports.fronted().contains(route.routed().service()))
        .isPresent();
  }

  Route route(ResourceOwner consumer, RoutedPort routed, LastDeployedProvision provider) {
    NetworkMembers network = meshView.network();
    String from = provider.node().name();
    return new Route(
        consumer,
        routed,
        new Provider(from, provider.owner().module()),
        network.reach(from, provider.hasContainers(), consumer.node()),
        network.byHostPort(from, provider.hasContainers(), consumer.node()));
  }
}
