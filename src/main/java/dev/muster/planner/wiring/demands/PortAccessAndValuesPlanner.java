package dev.muster.planner.wiring.demands;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.plan.ApplyWithValuesCommand;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.plan.ProviderCheckOrFactCommand;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.wiring.links.FactAndCheckCommands;
import dev.muster.planner.wiring.links.LastDeployedProvision;
import dev.muster.planner.wiring.links.LinksInUse;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.OtherModulesLookup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Plans each node's demands: which nodes may reach each provided or routed port, and which values
 * and queries each provider gets.
 */
public final class PortAccessAndValuesPlanner {
  private static final Comparator<DemandsOnProvider.Opening> ORDER =
      Comparator.comparing(DemandsOnProvider.Opening::service)
          .thenComparingInt(DemandsOnProvider.Opening::target)
          .thenComparing(DemandsOnProvider.Opening::reach);

  private PortAccessAndValuesPlanner() {}

  public static List<DemandsOnProvider> demands(
      OtherModulesLookup meshView, NodeStatesSnapshot fleet, ConsumerValuesPlanner planner) {
    SortedMap<Provider, List<ApplyWithValuesCommand>> briefings = new TreeMap<>();
    SortedMap<Provider, SortedSet<DemandsOnProvider.Opening>> openings = new TreeMap<>();
    SortedMap<Provider, SequencedSet<ProviderCheckOrFactCommand>> queries = new TreeMap<>();
    RouteUpstreams upstreams = new RouteUpstreams(meshView, fleet);
    List<RouteUpstreams.Route> routes = new ArrayList<>();
    for (WiredModule party : meshView.topology().parties()) {
      ModuleState state = meshView.of(party.module()).state();
      for (ResolvedWiring wired : LinksInUse.of(state)) {
        wired
            .links()
            .forEach((from, links) -> {
              links.forEach((provision, link) -> {
                ProviderLink.Dial dial = link.dial();
                if (dial != null) {
                  for (Provider site : TrafficPlanner.dialled(link, provision, meshView)) {
                    open(openings, fleet, site, dial.service(), dial.target(), dial.reach(), from);
                  }
                }
              });
            });
      }
      ConsumerValuesPlanner.versions(state)
          .forEach(
              inputs -> routes.addAll(upstreams.of(meshView.of(party.module()).context(), inputs)));
      ModulePlanningContext context = meshView.of(party.module()).context();
      List<String> provisions =
          ConsumerValuesPlanner.versions(state)
              .flatMap(inputs -> context.renderer().declared(inputs).provides().keySet().stream())
              .distinct()
              .sorted()
              .toList();
      for (String node :
          ConsumerValuesPlanner.versions(state)
              .flatMap(inputs -> inputs.placement().nodes().stream())
              .distinct()
              .filter(fleet.nodes()::containsKey)
              .toList()) {
        Provider provider = new Provider(node, party.module());
        for (String provision : provisions) {
          planner
              .valuesFor(provider, provision)
              .ifPresent(briefing ->
                  briefings.computeIfAbsent(provider, _ -> new ArrayList<>()).add(briefing));
          FactAndCheckCommands.of(new LastDeployedProvision(provider, provision, meshView))
              .forEach(query ->
                  queries.computeIfAbsent(provider, _ -> new LinkedHashSet<>()).add(query));
        }
      }
    }
    for (RouteUpstreams.Route route : routes) {
      // A host port stays open until the proxy has been told of the private network.
      Optional<RouteUpstreams.Route> old =
          upstreams
              .stillByHostPort(route)
              .filter(_ ->
                  !upstreams.inEffect(route).equals(route)
                      || !hasApplied(
                          briefings.getOrDefault(route.proxy(), List.of()),
                          fleet.node(route.from())));
      Stream.concat(Stream.of(route), old.stream())
          .forEach(each ->
              open(
                  openings,
                  fleet,
                  new Provider(each.consumer().node(), each.consumer().module()),
                  each.routed().service(),
                  each.routed().port(),
                  each.reach(),
                  each.from()));
    }
    return Stream.of(openings.keySet(), briefings.keySet(), queries.keySet())
        .flatMap(Set::stream)
        .distinct()
        .map(each ->
            new DemandsOnProvider(
                meshView.of(each.module()).context().owner(each.node()),
                List.copyOf(openings.getOrDefault(each, new TreeSet<>(ORDER))),
                briefings.getOrDefault(each, List.of()),
                List.copyOf(queries.getOrDefault(each, new LinkedHashSet<>()))))
        .toList();
  }

  private static boolean hasApplied(List<ApplyWithValuesCommand> values, NodeState node) {
    return values.stream().allMatch(each -> node.lastReport().resultOf(each.id()).isPresent());
  }

  private static void open(
      SortedMap<Provider, SortedSet<DemandsOnProvider.Opening>> openings,
      NodeStatesSnapshot fleet,
      Provider at,
      String service,
      int target,
      PortReachability reach,
      String from) {
    NodeState node = fleet.nodes().get(at.node());
    if (node == null) {
      return;
    }
    SortedSet<DemandsOnProvider.Opening> own =
        openings.computeIfAbsent(at, _ -> new TreeSet<>(ORDER));
    String address = reach == PortReachability.MESH ? node.node().meshAddress() : null;
    DemandsOnProvider.Opening bare =
        new DemandsOnProvider.Opening(service, target, reach, address, List.of());
    SortedSet<String> peers = new TreeSet<>();
    own.stream()
        .filter(each -> ORDER.compare(each, bare) == 0)
        .forEach(each -> peers.addAll(each.peers()));
    Optional.ofNullable(reach == PortReachability.MESH ? fleet.nodes().get(from) : null)
        // A node with no address of its own is on the same machine.
        .map(dialer ->
            requireNonNullElse(dialer.node().meshAddress(), node.node().addressOrLoopback()))
        .ifPresent(peers::add);
    own.remove(bare);
    own.add(new DemandsOnProvider.Opening(service, target, reach, address, List.copyOf(peers)));
  }
}
