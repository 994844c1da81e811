package dev.muster.planner.network;

import static java.util.Objects.requireNonNull;

import dev.muster.model.ResourceOwner;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.Org;
import dev.muster.model.network.Flow;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.NetworkPeer;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.NodeAddresses;
import dev.muster.model.network.NodePair;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.ServiceSite;
import dev.muster.model.network.Subnet;
import dev.muster.model.state.Mesh;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out each member's plan, with only the flows and peers that it needs itself. */
public final class NetworkPlanner {
  /**
   * All that the plans depend on, apart from the last ones.
   *
   * @param needs by node
   * @param closing the flows that are no longer wanted, and whose connections may still finish
   * @param relays the node that relays each pair's tunnel
   * @param restoring whether some nodes may have flows that the store does not know
   */
  public record Input(
      SortedMap<String, List<SubnetNeeds>> needs,
      WiredTraffic traffic,
      List<Flow> closing,
      List<Org> orgs,
      SortedMap<NodePair, String> relays,
      boolean restoring) {}

  private final NetworkMembers members;
  private final NodeStatesSnapshot fleet;
  private final Input input;
  private final String range;
  private final SortedMap<String, NetworkPlan> old;
  private final NetworkAddresses addresses;
  private final SortedMap<String, List<ModuleNetwork>> modules = new TreeMap<>();
  private final Map<String, List<PlannedFlow>> flows = new HashMap<>();
  private final Map<String, SortedSet<String>> peers = new HashMap<>();

  public NetworkPlanner(
      Mesh mesh,
      NetworkMembers members,
      NodeStatesSnapshot fleet,
      SortedMap<String, NetworkPlan> last,
      Input input) {
    this.members = members;
    this.fleet = fleet;
    this.input = input;
    List<Subnet> routes =
        fleet.nodes().keySet().stream()
            .flatMap(node -> members.reportOf(node).stream())
            .flatMap(report -> report.routes().stream())
            .distinct()
            .flatMap(route -> Subnet.parse(route).stream())
            .toList();
    String stored = members.settings().range();
    range = stored != null ? stored : AddressPool.defaultRange(routes);
    old = new TreeMap<>(last);
    old.values().removeIf(plan -> !plan.range().equals(range));
    addresses = new NetworkAddresses(Subnet.of(range), mesh.salt(), old, routes);
  }

  /** The pairs of nodes that need a tunnel for their flows, if both are members. */
  public static Set<NodePair> pairs(WiredTraffic traffic, List<Flow> closing) {
    return Stream.concat(traffic.flows().stream().map(WiredTraffic.Wanted::flow), closing.stream())
        .filter(flow -> !flow.isLocal())
        .map(flow -> NodePair.of(flow.from(), flow.to()))
        .collect(Collectors.toSet());
  }

  public SortedMap<String, NetworkPlan> plans() {
    Map<List<Object>, List<HostPort>> hostPorts =
        input.traffic().direct().stream()
            .collect(
                Collectors.groupingBy(
                    each -> List.of(each.flow().from(), each.flow().caller()),
                    Collectors.flatMapping(
                        each -> Stream.ofNullable(each.address()), Collectors.toList())));
    input
        .needs()
        .forEach((node, needs) ->
            modules.put(
                node,
                needs.stream()
                    .map(each ->
                        module(
                            each,
                            hostPorts.getOrDefault(
                                List.of(node, each.owner().module()), List.of())))
                    .toList()));
    input.traffic().flows().forEach(this::add);
    for (Flow flow : input.closing()) {
      last(flow).ifPresent(planned -> add(planned.withState(PlannedFlow.State.CLOSING)));
    }
    input
        .relays()
        .forEach((pair, relay) -> {
          connect(pair.first(), relay);
          connect(pair.second(), relay);
        });
    Map<String, String> keys = new HashMap<>();
    modules.keySet().forEach(node -> keys.put(node, keyOf(node)));
    SortedMap<String, NetworkPlan> plans = new TreeMap<>();
    modules.forEach((node, own) ->
        plans.put(
            node,
            new NetworkPlan(
                range,
                addresses.block(node),
                requireNonNull(keys.get(node)),
                members.settings().keyGeneration(),
                own,
                sortedFlowsOf(node),
                peersOf(node).stream()
                    .map(other -> peer(node, other, requireNonNull(keys.get(other))))
                    .toList(),
                input.restoring() ? members.settings().revokedKeys() : null)));
    return plans;
  }

  private List<PlannedFlow> sortedFlowsOf(String node) {
    return flows.getOrDefault(node, List.of()).stream()
        .map(each -> Map.entry(each.flow().id(), each))
        .sorted(Map.Entry.comparingByKey())
        .map(Map.Entry::getValue)
        .toList();
  }

  /** A subnet stays for as long as the assignment does, since older replicas may be on it. */
  private ModuleNetwork module(SubnetNeeds needs, List<HostPort> hostPorts) {
    ResourceOwner owner = needs.owner();
    SortedMap<String, String> subnets = new TreeMap<>();
    Optional.ofNullable(old.get(owner.node()))
        .flatMap(plan -> plan.of(owner))
        .ifPresent(last -> subnets.putAll(last.subnets()));
    needs
        .addresses()
        .forEach((network, count) ->
            addresses
                .subnet(owner, network, count)
                .ifPresent(subnet -> subnets.put(network, subnet)));
    Optional<Org> org =
        input.orgs().stream().filter(each -> each.name().equals(owner.module().org())).findFirst();
    return new ModuleNetwork(
        owner,
        addresses.address(owner),
        subnets,
        org.filter(Org::allowHost).isPresent()
            ? null
            : new ModuleNetwork.Limits(
                org.map(Org::networks).orElse(List.of()),
                hostPorts.stream()
                    .collect(
                        Collectors.groupingBy(
                            HostPort::host,
                            TreeMap::new,
                            Collectors.mapping(
                                HostPort::port, Collectors.toCollection(TreeSet::new))))));
  }

  private void add(WiredTraffic.Wanted wanted) {
    Flow flow = wanted.flow();
    if (!modules.containsKey(flow.from()) || !modules.containsKey(flow.to())) {
      return;
    }
    List<String> sources = new ArrayList<>();
    modules.getOrDefault(flow.from(), List.of()).stream()
        .filter(each -> each.owner().module().equals(flow.caller()))
        .forEach(each -> sources.addAll(each.ranges()));
    if (wanted.onHost()) {
      sources.add(NodeAddresses.of(addresses.block(flow.from())).host());
    }
    add(
        new PlannedFlow(
            flow,
            addressOf(wanted),
            addresses.ingress(flow),
            List.copyOf(sources),
            wanted.onHost(),
            wanted.state(),
            wanted.site() == null ? null : siteOf(flow, wanted.site())));
  }

  private ServiceSite siteOf(Flow flow, ServiceSite site) {
    SortedMap<String, String> subnets = new TreeMap<>();
    modules.getOrDefault(flow.to(), List.of()).stream()
        .filter(each -> flow.isWithinModule() && each.owner().module().equals(flow.callee()))
        .forEach(each -> subnets.putAll(each.subnets()));
    return site.reporting(
        subnets,
        members
            .reportOf(flow.to())
            .map(report ->
                report.replicas().get(ServiceSite.Replicas.keyOf(flow.callee(), flow.service())))
            .orElse(ServiceSite.Replicas.NONE));
  }

  private void add(PlannedFlow planned) {
    Flow flow = planned.flow();
    if (modules.containsKey(flow.from()) && modules.containsKey(flow.to())) {
      flows.computeIfAbsent(flow.from(), _ -> new ArrayList<>()).add(planned);
      if (!flow.isLocal()) {
        flows.computeIfAbsent(flow.to(), _ -> new ArrayList<>()).add(planned);
        connect(flow.from(), flow.to());
      }
    }
  }

  /**
   * A node cannot tell its processes apart. So where two modules' processes use one service on two
   * nodes, the later gets the address of its own node's replicas.
   */
  private String addressOf(WiredTraffic.Wanted wanted) {
    Flow flow = wanted.flow();
    if (flow.routed()) {
      return addresses.ingress(flow);
    }
    String shared = addresses.service(flow);
    if (!wanted.onHost() || wanted.site() != null) {
      return shared;
    }
    Optional<PlannedFlow> last = last(flow).filter(PlannedFlow::onHost);
    if (last.isPresent()) {
      return last.get().address();
    }
    boolean taken =
        Stream.concat(flows.getOrDefault(flow.from(), List.of()).stream(), lastFlowsOn(flow.from()))
            .anyMatch(other ->
                other.onHost()
                    && other.state() != PlannedFlow.State.CLOSING
                    && other.address().equals(shared)
                    && other.flow().from().equals(flow.from())
                    && !other.flow().caller().equals(flow.caller())
                    && !other.flow().to().equals(flow.to()));
    return taken ? addresses.ingress(flow) : shared;
  }

  private Optional<PlannedFlow> last(Flow flow) {
    return lastFlowsOn(flow.from()).filter(each -> each.flow().equals(flow)).findFirst();
  }

  private Stream<PlannedFlow> lastFlowsOn(String node) {
    return Optional.ofNullable(old.get(node)).stream().flatMap(plan -> plan.flows().stream());
  }

  private void connect(String one, String other) {
    peers.computeIfAbsent(one, _ -> new TreeSet<>()).add(other);
    peers.computeIfAbsent(other, _ -> new TreeSet<>()).add(one);
  }

  private SortedSet<String> peersOf(String node) {
    return peers.getOrDefault(node, Collections.emptySortedSet());
  }

  /** A new key comes into use only when both ends of every tunnel can be told at once. */
  private String keyOf(String node) {
    NetworkReport report = members.reportOf(node).orElseThrow();
    NetworkPlan last = old.get(node);
    boolean told = last != null && last.key().equals(report.newestKey());
    boolean allListen =
        !input.restoring()
            && fleet.node(node).isReady()
            && peersOf(node).stream().allMatch(peer -> fleet.node(peer).isReady());
    return told || allListen ? report.newestKey() : report.key();
  }

  private NetworkPeer peer(String node, String other, String key) {
    return new NetworkPeer(
        other,
        key,
        fleet.node(other).node().meshAddress(),
        members.reportOf(other).orElseThrow().port(),
        addresses.block(other),
        input.relays().get(NodePair.of(node, other)));
  }
}
