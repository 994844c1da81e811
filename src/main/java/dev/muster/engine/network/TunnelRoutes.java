package dev.muster.engine.network;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.host.HostRoutes;
import dev.muster.model.network.NetworkPeer;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.Subnet;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Which addresses go into the tunnel, and to which peer. Only those in use are routed. */
final class TunnelRoutes {
  /** High, so that a route of the machine's own to the same range wins. */
  private static final String METRIC = "7422";

  private final NetworkTools tools;
  private final String device;
  private Map<Subnet, String> applied = Map.of();

  TunnelRoutes(NetworkTools tools, String device) {
    this.tools = tools;
    this.device = device;
  }

  /** By node, the ranges that a peer may send from, and that are sent to it. */
  static Map<String, Set<String>> rangesOfPeers(NetworkPlan plan, String node) {
    Map<String, Set<String>> ranges = new HashMap<>();
    BiConsumer<String, String> add =
        (peer, range) ->
            ranges.computeIfAbsent(peer, _ -> new TreeSet<>()).add(Subnet.of(range).toString());
    for (NetworkPeer peer : plan.peers()) {
      add.accept(peer.node(), peer.addresses().host());
      add.accept(peer.node(), peer.addresses().probe());
      add.accept(requireNonNullElse(peer.via(), peer.node()), peer.addresses().transit());
    }
    for (PlannedFlow each : plan.flows()) {
      if (!each.flow().to().equals(node)) {
        add.accept(each.flow().to(), each.ingress());
        Optional.ofNullable(each.site())
            .ifPresent(site ->
                site.subnets().values().forEach(subnet -> add.accept(each.flow().to(), subnet)));
      } else if (!each.flow().isLocal()) {
        each.sources().forEach(source -> add.accept(each.flow().from(), source));
      }
    }
    return ranges;
  }

  /**
   * Services' addresses are routed too. So the node answers ARP for them, and nothing that is sent
   * to one can leave in clear, even with no rules.
   */
  void apply(NetworkPlan plan, String node, List<LocalModule> modules, Map<String, Integer> mtus)
      throws IOException {
    Map<Subnet, String> wanted = new HashMap<>();
    Set<Subnet> transits =
        plan.peers().stream()
            .map(peer -> Subnet.of(peer.addresses().transit()))
            .collect(Collectors.toSet());
    BiConsumer<String, String> add =
        (range, peer) ->
            wanted.put(
                Subnet.of(range),
                "src "
                    + (transits.contains(Subnet.of(range))
                        ? plan.addresses().transit()
                        : plan.addresses().host())
                    + " mtu "
                    + mtus.getOrDefault(peer, WireGuardDevice.MTU));
    modules.forEach(module ->
        module
            .namedBridges()
            .forEach(
                bridge -> add.accept(Subnet.of(bridge.subnet()).upperHalf().toString(), node)));
    for (PlannedFlow each : plan.flows()) {
      add.accept(
          each.flow().from().equals(node) ? each.address() : each.ingress(), each.flow().to());
    }
    add.accept(plan.addresses().elsewhere(), node);
    rangesOfPeers(plan, node)
        .forEach((peer, ranges) -> ranges.forEach(range -> add.accept(range, peer)));
    plan.peers().forEach(peer -> add.accept(peer.addresses().probe(), node));

    Set<Subnet> present = Set.copyOf(HostRoutes.through(device::equals));
    StringBuilder commands = new StringBuilder();
    present.stream()
        .filter(route -> !wanted.containsKey(route))
        .forEach(route -> commands.append("route delete " + route + " dev " + device + "\n"));
    wanted.forEach((route, options) -> {
      if (!present.contains(route) || !options.equals(applied.get(route))) {
        commands.append(
            "route replace "
                + route
                + " dev "
                + device
                + " metric "
                + METRIC
                + " "
                + options
                + "\n");
      }
    });
    if (!commands.isEmpty()) {
      applied = Map.of();
      tools.feed(commands.toString(), "ip", "-force", "-batch", "-");
    }
    applied = wanted;
  }
}
