package dev.muster.engine.network;

import static java.util.Objects.requireNonNull;

import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.ServiceSite;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Where one node sends the connections to spread services: to its own replicas, or to other nodes.
 */
record SpreadRoutes(NetworkPlan plan, String node, Set<String> deadPeers) {
  /** By service, the flows that a module has from this node to its own services. */
  SortedMap<String, List<PlannedFlow>> of(LocalModule module) {
    return plan.flows().stream()
        .filter(each ->
            each.flow().isWithinModule()
                && each.flow().from().equals(node)
                && each.flow().caller().equals(module.owner().module()))
        .collect(
            Collectors.groupingBy(
                each -> each.flow().service(), TreeMap::new, Collectors.toList()));
  }

  /**
   * The flows to other nodes that take new connections, each as often as it has replicas. None if
   * this node's replicas take them: those go first among replicas that are as healthy.
   */
  List<PlannedFlow> remote(List<PlannedFlow> flows, Optional<ServiceTargets> local) {
    List<PlannedFlow> open =
        flows.stream().filter(each -> each.state() != PlannedFlow.State.CLOSING).toList();
    List<PlannedFlow> others = open.stream().filter(each -> !each.flow().isLocal()).toList();
    List<PlannedFlow> reached =
        others.stream().filter(each -> !deadPeers.contains(each.flow().to())).toList();
    Optional<ServiceTargets> own = local.filter(_ -> others.size() < open.size());
    if (own.filter(each -> !each.best(ServiceTargets.Rank.READY).isEmpty()).isPresent()) {
      return List.of();
    }
    List<PlannedFlow> ready = weighted(reached, ServiceSite.Replicas::ready);
    if (!ready.isEmpty()
        || own.filter(each -> !each.best(ServiceTargets.Rank.NEW).isEmpty()).isPresent()) {
      return ready;
    }
    List<PlannedFlow> fresh = weighted(reached, ServiceSite.Replicas::fresh);
    if (!fresh.isEmpty()
        || own.filter(each -> each.starting() || !each.replicas().isEmpty()).isPresent()) {
      return fresh;
    }
    // With no controller, the other nodes' replica counts may be stale, so those nodes are tried
    // anyway.
    return reached.isEmpty() ? others : reached;
  }

  /**
   * What the other nodes are told of this one's replicas, for the services that a flow leads to.
   */
  SortedMap<String, ServiceSite.Replicas> report(List<LocalModule> modules) {
    SortedMap<String, ServiceSite.Replicas> report = new TreeMap<>();
    Set<String> asked =
        plan.flows().stream()
            .filter(each -> each.site() != null && each.flow().to().equals(node))
            .map(each -> ServiceSite.Replicas.keyOf(each.flow().callee(), each.flow().service()))
            .collect(Collectors.toSet());
    for (LocalModule module : modules) {
      for (ServiceTargets service : module.services()) {
        String key = ServiceSite.Replicas.keyOf(module.owner().module(), service.service());
        if (asked.contains(key)) {
          SortedMap<String, List<String>> addresses = new TreeMap<>();
          module
              .namedBridges()
              .forEach(bridge ->
                  addresses.put(bridge.network(), module.addressesOn(bridge, service.replicas())));
          report.put(key, service.summary(addresses));
        }
      }
    }
    return report;
  }

  private static List<PlannedFlow> weighted(
      List<PlannedFlow> flows, ToIntFunction<ServiceSite.Replicas> count) {
    ToIntFunction<PlannedFlow> weight =
        each -> count.applyAsInt(requireNonNull(each.site()).replicas());
    return IntStream.range(0, flows.stream().mapToInt(weight).max().orElse(0))
        .boxed()
        .flatMap(round -> flows.stream().filter(each -> weight.applyAsInt(each) > round))
        .toList();
  }
}
