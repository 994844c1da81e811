package dev.muster.engine.network;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.Flow;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.ServiceNames;
import dev.muster.model.network.Subnet;
import dev.muster.support.Failures;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a plan's flows and the modules' services into {@link AllowRules}. */
final class AllowRuleBuilder {
  /** Finds the port of a name server. */
  interface NamePorts {
    int of(DnsView view) throws IOException;
  }

  private static final int DNS = 53;

  private final NetworkPlan plan;
  private final String node;
  private final List<LocalModule> modules;
  private final SpreadRoutes spread;
  private final Map<ResourceOwner, String> failures = new HashMap<>();

  AllowRuleBuilder(SpreadRoutes spread, List<LocalModule> modules) {
    this.spread = spread;
    this.plan = spread.plan();
    this.node = spread.node();
    this.modules = modules;
  }

  AllowRules build(ServiceAddresses addresses, NamePorts names) {
    List<List<AllowRule>> fromModules =
        modules.stream().map(module -> from(module, addresses, names)).toList();
    return new AllowRules(
        Stream.concat(fromTunnel().stream(), new SpreadAllowRules(spread, modules).fromTunnel())
            .toList(),
        toProviders("", PlannedFlow::onHost),
        fromModules,
        PortForwards.of(spread, modules),
        failures);
  }

  /**
   * The addresses that the node takes as its own, so that a container in its network sees the one
   * that was dialled. A server may choose its certificate by that.
   */
  List<String> localAddresses() {
    return plan.flows().stream()
        .filter(each -> each.flow().to().equals(node))
        .filter(each ->
            calleeOf(each.flow())
                .flatMap(module -> module.service(each.flow().service()))
                .filter(service -> Objects.equals(service.hostPorts().get(each.flow().port()), 0))
                .isPresent())
        .map(PlannedFlow::address)
        .distinct()
        .toList();
  }

  private List<AllowRule> from(LocalModule module, ServiceAddresses addresses, NamePorts names) {
    List<AllowRule> allowed = new ArrayList<>();
    ModuleServices services = new ModuleServices(module, spread.of(module));
    // Most services see the same names, and working those out for each would be quadratic.
    Map<List<Object>, Integer> servers = new HashMap<>();
    for (ContainerNetworks.Bridge bridge : module.namedBridges()) {
      Subnet subnet = Subnet.of(bridge.subnet());
      String from = "iifname " + Nft.quoted(bridge.device()) + " ";
      for (ServiceNames service : services.on(bridge)) {
        Optional<ServiceTargets> local = module.service(service.service());
        attempt(
            module,
            () -> {
              String address = addresses.address(subnet, service.service());
              List<String> remote =
                  spread.remote(services.flowsTo(service.service()), local).stream()
                      .map(PlannedFlow::ingress)
                      .toList();
              List<String> targets =
                  remote.isEmpty()
                      ? local
                          .map(each ->
                              module.addressesOn(bridge, each.best(ServiceTargets.Rank.UNHEALTHY)))
                          .orElse(List.of())
                      : remote;
              allowed.add(
                  new AllowRule(
                      from + "ip daddr " + address,
                      address,
                      targets,
                      0,
                      local.filter(ServiceTargets::starting).isPresent()));
              if (local.isPresent()) {
                String resolver = addresses.resolver(subnet, service.service());
                ServiceNames asker = local.get().names();
                List<Object> sight =
                    List.of(asker.names().keySet(), asker.links(), asker.forwards());
                Integer port = servers.get(sight);
                if (port == null) {
                  port = names.of(DnsView.of(services, asker, addresses));
                  servers.put(sight, port);
                }
                allowed.add(toNames(from + AllowRule.toPort(resolver, DNS), resolver, port));
              }
            });
      }
      List<String> elsewhere = services.subnetsElsewhere(bridge);
      if (!elsewhere.isEmpty()) {
        allowed.add(
            AllowRule.direct(
                "ip saddr "
                    + Nft.set(module.sendersOn(bridge).stream())
                    + " ip daddr "
                    + Nft.set(elsewhere.stream())));
      }
    }
    // With older Dockers, a container on an internal network has a default route too.
    String outward =
        module.docker().bridges().stream()
            .filter(ContainerNetworks.Bridge::internal)
            .map(bridge -> "iifname != " + Nft.quoted(bridge.device()) + " ")
            .collect(Collectors.joining());
    allowed.addAll(
        toProviders(
            outward + "ip saddr " + Nft.set(module.callers().stream()) + " ",
            each -> each.flow().caller().equals(module.owner().module())));
    ModuleNetwork.Limits limits = module.planned().limits();
    if (limits != null) {
      // A container that Muster gave no resolver asks the machine's, which may be in a closed
      // range.
      String match =
          outward + LimitRules.closedUnless(limits) + " meta l4proto { tcp, udp } th dport " + DNS;
      attempt(module, () -> allowed.add(toNames(match, "", names.of(DnsView.OUTSIDE_ONLY))));
    }
    return allowed;
  }

  private interface Step {
    void run() throws IOException;
  }

  /** A failure in one module must not hold up the rules of the others. */
  private void attempt(LocalModule module, Step step) {
    try {
      step.run();
    } catch (IOException | ProblemException e) {
      failures.putIfAbsent(module.owner(), Failures.reason(e));
    }
  }

  private AllowRule toNames(String match, String address, int port) {
    return new AllowRule(match, address, List.of(plan.addresses().host()), port, false);
  }

  private List<AllowRule> toProviders(String from, Predicate<PlannedFlow> which) {
    Map<String, List<AllowRule>> byMatch = new LinkedHashMap<>();
    plan.flows().stream()
        .filter(each ->
            each.flow().from().equals(node) && !each.flow().isWithinModule() && which.test(each))
        .sorted(Comparator.comparing(PlannedFlow::state))
        .forEach(each ->
            byMatch.computeIfAbsent(
                from + AllowRule.toPort(each.address(), each.flow().port()),
                match -> toProvider(match, each)));
    return byMatch.values().stream().flatMap(List::stream).toList();
  }

  private List<AllowRule> toProvider(String match, PlannedFlow planned) {
    if (planned.state() == PlannedFlow.State.CLOSING) {
      return List.of(new AllowRule(match, planned.address(), List.of(), 0, false));
    }
    if (planned.site() != null) {
      return toSpreadProvider(match, planned);
    }
    return planned.flow().isLocal()
        ? toReplicas(match, planned.address(), planned)
        : List.of(new AllowRule(match, planned.address(), List.of(planned.ingress()), 0, false));
  }

  private List<AllowRule> toSpreadProvider(String match, PlannedFlow first) {
    List<PlannedFlow> flows =
        plan.flows().stream()
            .filter(each ->
                each.site() != null
                    && each.flow().from().equals(node)
                    && each.flow().caller().equals(first.flow().caller())
                    && each.address().equals(first.address())
                    && each.flow().port() == first.flow().port())
            .toList();
    List<String> remote =
        spread.remote(flows, LocalModule.serviceOf(modules, first.flow())).stream()
            .map(PlannedFlow::ingress)
            .toList();
    return remote.isEmpty()
        ? toReplicas(match, first.address(), first)
        : List.of(new AllowRule(match, first.address(), remote, 0, false));
  }

  /** The callers of one port share a rule. A flow that is closing is refused at its caller. */
  private List<AllowRule> fromTunnel() {
    return plan.flows().stream()
        .filter(each ->
            !each.flow().from().equals(node)
                && !each.flow().isWithinModule()
                && !each.sources().isEmpty())
        .collect(
            Collectors.groupingBy(
                each -> List.of(each.ingress(), each.address(), each.flow().port()),
                LinkedHashMap::new,
                Collectors.toList()))
        .values()
        .stream()
        .flatMap(flows -> {
          PlannedFlow first = flows.getFirst();
          String sources = Nft.set(flows.stream().flatMap(each -> each.sources().stream()));
          return toReplicas(
              AllowRule.toPort(first.ingress(), first.flow().port()) + " ip saddr " + sources,
              first.ingress(),
              first)
              .stream();
        })
        .toList();
  }

  private List<AllowRule> toReplicas(String match, String address, PlannedFlow planned) {
    LocalModule module = calleeOf(planned.flow()).orElse(null);
    if (module == null) {
      return List.of(new AllowRule(match, address, List.of(), 0, false));
    }
    ServiceTargets service = module.service(planned.flow().service()).orElseThrow();
    List<String> replicas = module.outwardAddresses(service.best(ServiceTargets.Rank.NEW));
    Integer hostPort = service.hostPorts().get(planned.flow().port());
    if (hostPort == null) {
      return List.of(new AllowRule(match, address, replicas, 0, service.starting()));
    }
    AllowRule onHost =
        new AllowRule(
            match,
            address,
            List.of(hostPort == 0 ? planned.address() : plan.addresses().host()),
            hostPort,
            false);
    // HAProxy carries no UDP.
    return replicas.isEmpty()
        ? List.of(onHost)
        : List.of(new AllowRule("ip protocol udp " + match, address, replicas, 0, false), onHost);
  }

  private Optional<LocalModule> calleeOf(Flow flow) {
    return modules.stream()
        .filter(module ->
            module.owner().module().equals(flow.callee())
                && module.service(flow.service()).isPresent())
        .findFirst();
  }
}
