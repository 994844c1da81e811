package dev.muster.engine.network;

import static java.util.Objects.requireNonNull;

import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.network.Flow;
import dev.muster.model.network.PlannedFlow;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps a spread service's published ports answering on a node that has no replica for them. A
 * connection goes through the tunnel to the same port of a node that has.
 *
 * @param allowed those of the ports that are passed on just now
 * @param all a match for each port that may be
 * @param fromProxy those by which HAProxy passes on what it has accepted already
 */
record PortForwards(List<AllowRule> allowed, List<String> all, List<AllowRule> fromProxy) {
  static PortForwards of(SpreadRoutes routes, List<LocalModule> modules) {
    PortForwards forwards =
        new PortForwards(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    routes.plan().flows().stream()
        .filter(each ->
            each.flow().isWithinModule()
                && each.flow().from().equals(routes.node())
                && each.onHost())
        .collect(
            Collectors.groupingBy(
                each -> List.of(each.flow().callee(), each.flow().service()),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .forEach(flows -> {
          Flow flow = flows.getFirst().flow();
          List<String> targets = hosts(routes, flows, LocalModule.serviceOf(modules, flow));
          String elsewhere = routes.plan().addresses().elsewhere();
          for (String port : flows.stream().flatMap(PortForwards::ports).distinct().toList()) {
            String match = "meta nfproto ipv4 fib daddr type local " + port;
            forwards.all.add(match);
            forwards.fromProxy.add(
                new AllowRule(
                    "ip daddr " + elsewhere + " " + port,
                    "",
                    hosts(routes, flows, Optional.empty()),
                    0,
                    false));
            if (!targets.isEmpty()) {
              forwards.allowed.add(new AllowRule(match, "", targets, 0, false));
            }
          }
        });
    return forwards;
  }

  Set<String> targetsOf(String match) {
    return allowed.stream()
        .filter(each -> each.match().equals(match))
        .flatMap(each -> each.targets().stream())
        .collect(Collectors.toSet());
  }

  private static List<String> hosts(
      SpreadRoutes routes, List<PlannedFlow> flows, Optional<ServiceTargets> local) {
    return routes.remote(flows, local).stream()
        .flatMap(each -> routes.plan().peer(each.flow().to()).stream())
        .map(peer -> peer.addresses().host())
        .toList();
  }

  /** A match for each port that the flow's caller passes on. */
  static Stream<String> ports(PlannedFlow flow) {
    return requireNonNull(flow.site()).published().stream()
        .map(port -> port.replaceFirst("(.*)/(.*)", "$2 dport $1"));
  }
}
