package dev.muster.engine.network;

import static dev.muster.engine.network.Nft.chain;
import static dev.muster.engine.network.Nft.quoted;
import static dev.muster.engine.network.Nft.set;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.NetworkPeer;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NodeAddresses;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.Subnet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes the node's table of rules. Before any translation, each packet is judged by its interface
 * and addresses, and marked. The later chains, the guard and the machine's firewall go by that
 * mark.
 */
final class NftRules {
  /** On a packet or a connection that the private network carries. */
  static final int PERMITTED = 0x0100_0000;

  /** On a packet whose sender the table knows. */
  static final int KNOWN = 0x0200_0000;

  private static final String IS_PERMITTED = "meta mark & " + PERMITTED + " != 0";
  private static final String IS_OURS = "ct mark & " + PERMITTED + " != 0";
  private static final String MAKE_OURS = " ct mark set ct mark | " + PERMITTED;

  private final String device;
  private final NetworkPlan plan;
  private final List<LocalModule> modules;
  private final StringBuilder text = new StringBuilder();

  private NftRules(String device, NetworkPlan plan, List<LocalModule> modules) {
    this.device = quoted(device);
    this.plan = plan;
    this.modules = modules;
  }

  /** The chains of the table. {@code hostPorts} resolves what a limited org dials outside it. */
  static String of(
      String device,
      NetworkPlan plan,
      List<LocalModule> modules,
      AllowRules allowed,
      Function<String, Optional<String>> hostPorts) {
    NftRules rules = new NftRules(device, plan, modules);
    rules.verdicts();
    rules.bypassRawTable();
    rules.admission(allowed);
    rules.translation(allowed);
    rules.enforcement(allowed, hostPorts);
    return rules.text.toString();
  }

  /** The chains that close the tunnel and limited orgs while the table is gone. */
  static String guard(String device, List<LocalModule> modules) {
    List<String> closed =
        Stream.concat(
                Stream.of(device),
                modules.stream()
                    .filter(each -> each.planned().limits() != null)
                    .flatMap(each -> each.devices().stream()))
            .map(name -> "iifname " + quoted(name) + " drop")
            .toList();
    String judged = "meta mark & " + (PERMITTED | KNOWN) + " != 0 accept";
    return chain(
            "input",
            "filter hook input priority 1",
            Stream.concat(Stream.of(judged), closed.stream()))
        + chain(
            "forward",
            "filter hook forward priority 1",
            Stream.concat(
                Stream.of(judged, "oifname " + quoted(device) + " drop"), closed.stream()));
  }

  private void verdicts() {
    add(
        "permit",
        null,
        Stream.of("ct state invalid drop", MAKE_OURS.strip(), mark(PERMITTED | KNOWN) + " accept"));
    add("known", null, Stream.of(mark(KNOWN)));
    text.append(Nft.REFUSE);
  }

  /**
   * Docker 28 drops packets for a container from other interfaces before connections are tracked.
   */
  private void bypassRawTable() {
    String containers = set(modules.stream().flatMap(each -> each.sources().stream()));
    add(
        "before_raw",
        "filter hook prerouting priority -301",
        Stream.of(
            "iifname " + device + " " + mark(PERMITTED),
            "ip saddr " + containers + " ip daddr " + containers + " " + mark(PERMITTED)));
    add(
        "after_raw",
        "filter hook prerouting priority -299",
        Stream.of("meta mark set meta mark & " + Integer.toUnsignedString(~(PERMITTED | KNOWN))));
  }

  private void admission(AllowRules allowed) {
    String transits =
        set(
            Stream.concat(
                    Stream.of(plan.addresses()), plan.peers().stream().map(NetworkPeer::addresses))
                .map(NodeAddresses::transit));
    add(
        "from_tunnel",
        null,
        Stream.concat(
            Stream.of(
                "ip daddr " + plan.addresses().probe() + " ip protocol icmp goto permit",
                "ip saddr " + transits + " ip daddr " + transits + " ip protocol udp goto permit"),
            allowed.fromTunnel().stream().flatMap(AllowRule::filter)));
    for (int index = 0; index < modules.size(); index++) {
      String sources = set(modules.get(index).sources().stream());
      // A container that has only just started is unknown, so its packets are dropped and sent
      // again.
      add(
          "from_" + index,
          null,
          Stream.of(
                  Stream.of("ip saddr != " + sources + " return"),
                  allowed.fromModules().get(index).stream().flatMap(AllowRule::filter),
                  Stream.of(
                      "ip daddr "
                          + plan.range()
                          + " ip daddr != "
                          + sources
                          + " ip saddr != "
                          + set(modules.get(index).callers().stream())
                          + " return",
                      "goto known"))
              .flatMap(lines -> lines));
    }
    add(
        "admit",
        "filter hook prerouting priority -150",
        Stream.concat(
            Stream.of(
                IS_OURS + " ct direction reply goto permit",
                IS_OURS + " ct state related goto permit"),
            Stream.of(
                    allowed.forwards().all().stream()
                        .map(match -> IS_OURS + " " + match + " goto permit"),
                    bySender("from_"),
                    forwards(allowed).flatMap(AllowRule::filter))
                .flatMap(lines -> lines)));
  }

  private void translation(AllowRules allowed) {
    add(
        "translate_tunnel",
        null,
        allowed.fromTunnel().stream().flatMap(each -> each.translation("")));
    for (int index = 0; index < modules.size(); index++) {
      add(
          "translate_" + index,
          null,
          allowed.fromModules().get(index).stream().flatMap(each -> each.translation("")));
    }
    add(
        "translate",
        "nat hook prerouting priority -101",
        Stream.concat(
            Stream.of("meta mark & " + PERMITTED + " == 0 return"),
            Stream.concat(
                forwards(allowed).flatMap(each -> each.translation("")), bySender("translate_"))));
    add(
        "translate_host",
        "nat hook output priority -101",
        Stream.of(allowed.fromHost(), allowed.forwards().allowed(), allowed.forwards().fromProxy())
            .flatMap(List::stream)
            .flatMap(each -> each.translation(MAKE_OURS)));
    // Translating a source to itself keeps Docker from masquerading it.
    add(
        "sources",
        "nat hook postrouting priority 99",
        Stream.concat(
            Stream.concat(
                standIns(),
                modules.stream()
                    .map(module ->
                        IS_OURS
                            + " oifname "
                            + device
                            + " ip saddr "
                            + set(
                                module.callers().stream()
                                    .filter(source ->
                                        module.planned().subnets().values().stream()
                                            .noneMatch(subnet ->
                                                Subnet.of(subnet).contains(Subnet.of(source)))))
                            + " snat ip to "
                            + module.planned().address())),
            Stream.of(
                IS_OURS
                    + " ip saddr "
                    + set(modules.stream().flatMap(each -> each.sources().stream()))
                    + " snat ip to ip saddr")));
  }

  /**
   * The sources that a reply could not find: clients of a port that is passed on, and others'
   * nodes.
   */
  private Stream<String> standIns() {
    String peers = set(plan.peers().stream().map(peer -> peer.addresses().host()));
    return Stream.concat(
        Stream.of(
            IS_OURS
                + " ct status dnat ip daddr "
                + peers
                + " snat ip to "
                + plan.addresses().host()),
        modules.stream()
            .flatMap(module ->
                module.namedBridges().stream()
                    .filter(bridge -> !module.unrouted(bridge).isEmpty())
                    .map(bridge ->
                        IS_OURS
                            + " iifname "
                            + device
                            + " ip daddr "
                            + set(module.unrouted(bridge).stream())
                            + " snat ip to "
                            + ServiceAddresses.standIn(Subnet.of(bridge.subnet())))));
  }

  /** Not for another node, which would pass it back, nor for a limited org. */
  private Stream<AllowRule> forwards(AllowRules allowed) {
    String others =
        Stream.concat(
                Stream.of(device),
                modules.stream()
                    .filter(each -> each.planned().limits() != null)
                    .flatMap(each -> each.devices().stream())
                    .map(Nft::quoted))
            .map(name -> "iifname != " + name + " ")
            .collect(Collectors.joining());
    return allowed.forwards().allowed().stream()
        .map(each -> new AllowRule(others + each.match(), "", each.targets(), 0, false));
  }

  private void enforcement(AllowRules allowed, Function<String, Optional<String>> hostPorts) {
    String clamp = " tcp flags & syn == syn tcp option maxseg size set rt mtu";
    List<String> forward =
        new ArrayList<>(
            List.of(
                "oifname " + device + clamp,
                "iifname " + device + clamp,
                IS_PERMITTED + " accept",
                "oifname " + device + " meta mark & " + KNOWN + " != 0 goto refuse",
                "oifname " + device + " drop",
                "iifname " + device + " goto refuse"));
    List<String> input =
        new ArrayList<>(
            List.of(
                IS_PERMITTED + " accept",
                "iifname " + device + " goto refuse",
                "iifname != \"lo\" ip daddr "
                    + set(
                        Stream.concat(
                            Stream.of(plan.block()),
                            plan.flows().stream().map(PlannedFlow::address)))
                    + " goto refuse"));
    for (int index = 0; index < modules.size(); index++) {
      LocalModule module = modules.get(index);
      ModuleNetwork.Limits limits = module.planned().limits();
      if (limits != null) {
        limit(index, LimitRules.of(limits, hostPorts));
        for (String name : module.devices()) {
          forward.add("iifname " + quoted(name) + " goto outside_" + index);
          input.add("iifname " + quoted(name) + " goto node_" + index);
        }
      }
    }
    add("forward", "filter hook forward priority -1", forward.stream());
    add("input", "filter hook input priority -1", input.stream());
    add(
        "output",
        "filter hook output priority -1",
        Stream.concat(
            allowed.fromHost().stream()
                .filter(each -> each.targets().isEmpty() && each.starting())
                .map(each -> each.match() + " drop"),
            Stream.of(
                "oifname "
                    + device
                    + " ip saddr "
                    + plan.addresses().host()
                    + " ct state new ct mark & "
                    + PERMITTED
                    + " == 0 goto refuse")));
  }

  private void limit(int index, LimitRules limits) {
    add("node_" + index, null, limits.input());
    add(
        "outside_" + index,
        null,
        Stream.concat(
            modules.get(index).devices().stream()
                .map(name -> "oifname " + quoted(name) + " accept"),
            limits.forward(plan.range())));
  }

  private Stream<String> bySender(String chains) {
    List<String> lines =
        new ArrayList<>(List.of("iifname " + device + " goto " + chains + "tunnel"));
    for (int index = 0; index < modules.size(); index++) {
      for (String name : modules.get(index).devices()) {
        lines.add("iifname " + quoted(name) + " jump " + chains + index);
      }
      for (ContainerNetworks.Endpoint shared : modules.get(index).onForeignBridges()) {
        lines.add(
            "iifname "
                + quoted(shared.device())
                + " ip saddr "
                + shared.address()
                + " jump "
                + chains
                + index);
      }
    }
    return lines.stream();
  }

  private static String mark(int bits) {
    return "meta mark set meta mark | " + bits;
  }

  private void add(String name, @Nullable String hook, Stream<String> rules) {
    text.append(chain(name, hook, rules));
  }
}
