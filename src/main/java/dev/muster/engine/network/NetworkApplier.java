package dev.muster.engine.network;

import static java.util.Objects.requireNonNull;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.Subnet;
import dev.muster.support.ProcessId;
import java.io.IOException;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Brings the machine in line with a plan. Only one thread uses it. */
final class NetworkApplier {
  private final String node;
  private final WireGuardDevice device;
  private final NodeKeys keys;
  private final ServiceAddresses addresses;
  private final EndpointResolver endpoints;
  private final NameServers names;
  private final RuleTable rules;
  private final GuardTable guard;
  private final IptablesExemption exemption;
  private final BridgeSettings bridges;
  private final TunnelRoutes routes;
  private final TrackedConnections connections;
  private @Nullable AllowRules allowed;
  private int generation;
  private List<ProcessId> daemons = List.of();
  private Set<String> deviceAddresses = Set.of();
  private @Nullable NetworkPlan configured;

  NetworkApplier(
      NodeContext context,
      NetworkTools tools,
      WireGuardDevice device,
      NodeKeys keys,
      ServiceAddresses addresses,
      EndpointResolver endpoints) {
    this.node = context.node();
    this.device = device;
    this.keys = keys;
    this.addresses = addresses;
    this.endpoints = endpoints;
    String name = "muster_" + device.name();
    names =
        new NameServers(
            context.memoryDir().resolve("names"), context.stateDir().resolve("dnsmasq.log"), tools);
    rules = new RuleTable(tools, name, RulesetGeneration::read);
    guard =
        new GuardTable(
            context.memoryDir().resolve("guard"),
            context.stateDir().resolve("nft.log"),
            tools,
            name);
    exemption = new IptablesExemption(tools, name);
    bridges = new BridgeSettings(tools);
    routes = new TunnelRoutes(tools, device.name());
    connections = new TrackedConnections(tools);
  }

  /** Whether someone may have changed the rules, or a part has died. It starts no program. */
  boolean isDisturbed() {
    try {
      return RulesetGeneration.read() != generation
          || !device.exists()
          || !daemons.stream().allMatch(ProcessId::isAlive);
    } catch (IOException e) {
      return true;
    }
  }

  /**
   * With {@code verify}, it also looks for what others have changed. Returns the modules that have
   * failed on their own.
   */
  Map<ResourceOwner, String> apply(
      SpreadRoutes spread, List<LocalModule> modules, Map<String, Integer> mtus, boolean verify)
      throws IOException {
    NetworkPlan plan = spread.plan();
    boolean whole = verify || configured == null;
    if (whole) {
      // Read first, so that a change during this round leads to another.
      generation = RulesetGeneration.read();
    }
    Set<String> own = new HashSet<>(new AllowRuleBuilder(spread, modules).localAddresses());
    own.addAll(
        List.of(plan.addresses().host(), plan.addresses().probe(), plan.addresses().transit()));
    if (whole || !device.exists() || !own.equals(deviceAddresses)) {
      whole |= device.ensure(own);
      deviceAddresses = own;
    }
    boolean closed = false;
    try {
      Map<ResourceOwner, String> failures = applyRules(spread, modules, whole);
      closed = true;
      routes.apply(plan, node, modules, mtus);
      return failures;
    } finally {
      // A removed node is cut off even if the rules fail. No peer is let in without them.
      if (whole || !plan.equals(configured)) {
        configured = null;
        device.configure(plan, TunnelRoutes.rangesOfPeers(plan, node), keys, closed);
        configured = closed ? plan : null;
      }
    }
  }

  void remove() throws IOException {
    configured = null;
    allowed = null;
    device.remove();
    names.endOthers();
    guard.remove();
    exemption.set(false);
    rules.remove();
  }

  private Map<ResourceOwner, String> applyRules(
      SpreadRoutes spread, List<LocalModule> modules, boolean verify) throws IOException {
    NetworkPlan plan = spread.plan();
    Map<DnsView, Integer> ports = new HashMap<>();
    AllowRules next =
        new AllowRuleBuilder(spread, modules)
            .build(
                addresses,
                view -> {
                  if (!ports.containsKey(view)) {
                    ports.put(view, names.portOf(view, plan.addresses().host()));
                  }
                  return requireNonNull(ports.get(view));
                });
    rules.apply(
        NftRules.of(
            device.name(),
            plan,
            modules,
            next,
            host -> endpoints.of(host).map(InetAddress::getHostAddress).filter(Subnet::isAddress)),
        verify);
    guard.apply(NftRules.guard(device.name(), modules));
    AllowRules last = allowed;
    allowed = next;
    if (last != null) {
      connections.forgetDatagrams(last, next);
      connections.forgetPassedOn(last.forwards(), next.forwards());
    }
    daemons = Stream.concat(names.endOthers().stream(), guard.process().stream()).toList();
    boolean gained = false;
    for (LocalModule module : modules) {
      boolean provides =
          plan.flows().stream()
              .anyMatch(each -> each.flow().callee().equals(module.owner().module()));
      for (ContainerNetworks.Bridge bridge :
          provides ? module.docker().bridges() : module.namedBridges()) {
        gained |= bridges.apply(bridge);
      }
    }
    // A new bridge may mean that Docker has only just started, and made its chains.
    if (verify || gained) {
      exemption.set(true);
    }
    return next.failures();
  }
}
