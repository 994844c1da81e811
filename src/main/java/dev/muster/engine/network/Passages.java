package dev.muster.engine.network;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.network.Flow;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.Subnet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that may pass on one node, by where it comes from.
 *
 * @param fromModules in the order of the modules
 */
record Passages(List<Passage> fromTunnel, List<Passage> fromHost, List<List<Passage>> fromModules) {
  /** Finds the port of a name server. */
  interface NamePorts {
    int of(NameView view) throws IOException;
  }

  private static final int DNS = 53;

  static Passages of(
      NetworkPlan plan,
      String node,
      List<LocalModule> modules,
      ServiceAddresses addresses,
      NamePorts names)
      throws IOException {
    Builder builder = new Builder(plan, node, modules);
    List<List<Passage>> fromModules = new ArrayList<>();
    for (LocalModule module : modules) {
      List<Passage> own = builder.withinModule(module, addresses, names);
      // With older Dockers, a container on an internal network has a default route too.
      String outward =
          module.docker().bridges().stream()
              .filter(ContainerNetworks.Bridge::internal)
              .map(bridge -> "iifname != " + Nft.quoted(bridge.device()) + " ")
              .collect(Collectors.joining());
      own.addAll(
          builder.toProviders(
              outward, each -> each.flow().caller().equals(module.owner().module())));
      ModuleNetwork.Limits limits = module.planned().limits();
      if (limits != null) {
        // A container that Muster gave no resolver asks the machine's, which may be in a closed
        // range.
        String match =
            outward
                + LimitRules.closedUnless(limits)
                + " meta l4proto { tcp, udp } th dport "
                + DNS;
        own.add(
            new Passage(
                match,
                "",
                List.of(plan.addresses().host()),
                names.of(NameView.OUTSIDE_ONLY),
                false));
      }
      fromModules.add(own);
    }
    return new Passages(
        builder.fromTunnel(), builder.toProviders("", PlannedFlow::onHost), fromModules);
  }

  /**
   * The addresses that the node takes as its own, so that a container in its network sees the one
   * that was dialled. A server may choose its certificate by that.
   */
  static List<String> localAddresses(NetworkPlan plan, String node, List<LocalModule> modules) {
    return plan.flows().stream()
        .filter(each -> each.flow().to().equals(node))
        .filter(each ->
            modules.stream()
                .anyMatch(module ->
                    module
                        .calleeOf(each.flow())
                        .filter(service ->
                            Objects.equals(service.hostPorts().get(each.flow().port()), 0))
                        .isPresent()))
        .map(PlannedFlow::address)
        .distinct()
        .toList();
  }

  Stream<Passage> all() {
    return Stream.concat(Stream.of(fromTunnel, fromHost), fromModules.stream())
        .flatMap(List::stream);
  }

  private record Builder(NetworkPlan plan, String node, List<LocalModule> modules) {
    List<Passage> withinModule(LocalModule module, ServiceAddresses addresses, NamePorts names)
        throws IOException {
      List<Passage> passages = new ArrayList<>();
      for (ContainerNetworks.Bridge bridge : module.namedBridges()) {
        Subnet subnet = Subnet.of(bridge.subnet());
        String from = "iifname " + Nft.quoted(bridge.device()) + " ";
        for (ServiceTargets service : module.services()) {
          if (service.names().names().containsKey(bridge.network())) {
            String address = addresses.address(subnet, service.service());
            List<String> targets =
                service.best(ServiceTargets.Rank.UNHEALTHY).stream()
                    .flatMap(replica -> module.docker().endpointsOf(replica.container()).stream())
                    .filter(endpoint -> endpoint.device().equals(bridge.device()))
                    .map(ContainerNetworks.Endpoint::address)
                    .toList();
            passages.add(
                new Passage(from + "ip daddr " + address, address, targets, 0, service.starting()));
            String resolver = addresses.resolver(subnet, service.service());
            int port = names.of(NameView.of(module, service.names(), addresses));
            passages.add(
                new Passage(
                    from + Passage.toPort(resolver, DNS),
                    resolver,
                    List.of(plan.addresses().host()),
                    port,
                    false));
          }
        }
      }
      return passages;
    }

    List<Passage> toProviders(String from, Predicate<PlannedFlow> which) {
      Map<String, Passage> byMatch = new LinkedHashMap<>();
      plan.flows().stream()
          .filter(each -> each.flow().from().equals(node) && which.test(each))
          .sorted(Comparator.comparing(PlannedFlow::state))
          .forEach(each ->
              byMatch.computeIfAbsent(
                  from + Passage.toPort(each.address(), each.flow().port()),
                  match -> to(match, each.address(), each)));
      return List.copyOf(byMatch.values());
    }

    /** The callers of one port share a rule. A flow that is closing is refused at its caller. */
    List<Passage> fromTunnel() {
      return plan.flows().stream()
          .filter(each -> !each.flow().from().equals(node) && !each.sources().isEmpty())
          .collect(
              Collectors.groupingBy(
                  each -> List.of(each.ingress(), each.address(), each.flow().port()),
                  LinkedHashMap::new,
                  Collectors.toList()))
          .values()
          .stream()
          .map(flows -> {
            PlannedFlow first = flows.getFirst();
            String sources = Nft.set(flows.stream().flatMap(each -> each.sources().stream()));
            return toReplicas(
                Passage.toPort(first.ingress(), first.flow().port()) + " ip saddr " + sources,
                first.ingress(),
                first);
          })
          .toList();
    }

    private Passage to(String match, String address, PlannedFlow planned) {
      if (planned.state() == PlannedFlow.State.CLOSING) {
        return new Passage(match, address, List.of(), 0, false);
      }
      return planned.flow().isLocal()
          ? toReplicas(match, address, planned)
          : new Passage(match, address, List.of(planned.ingress()), 0, false);
    }

    private Passage toReplicas(String match, String address, PlannedFlow planned) {
      Flow flow = planned.flow();
      for (LocalModule module : modules) {
        ServiceTargets service = module.calleeOf(flow).orElse(null);
        if (service != null) {
          Integer hostPort = service.hostPorts().get(flow.port());
          List<String> targets =
              hostPort != null
                  ? List.of(hostPort == 0 ? planned.address() : plan.addresses().host())
                  : service.best(ServiceTargets.Rank.NEW).stream()
                      .flatMap(replica ->
                          module.docker().endpointsOf(replica.container()).stream().limit(1))
                      .map(ContainerNetworks.Endpoint::address)
                      .toList();
          return new Passage(
              match, address, targets, requireNonNullElse(hostPort, 0), service.starting());
        }
      }
      return new Passage(match, address, List.of(), 0, false);
    }
  }
}
