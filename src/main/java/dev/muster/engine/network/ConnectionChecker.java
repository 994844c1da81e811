package dev.muster.engine.network;

import static java.util.Objects.requireNonNull;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.network.ConnectionCheck;
import dev.muster.model.network.Flow;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.NetworkPath;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.Subnet;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows one connection from a replica step by step: its name, the rules, the tunnel, the port.
 */
record ConnectionChecker(
    String node,
    LinuxNetwork.@Nullable Applied applied,
    List<NetworkPath> paths,
    ServiceAddresses addresses) {
  private static final Duration TIMEOUT = Duration.ofSeconds(5);

  ConnectionCheck check(ResourceOwner owner, ConnectionCheck.Request request, long pid)
      throws IOException {
    List<ConnectionCheck.Step> steps = new ArrayList<>();
    ReplicaNamespace replica = new ReplicaNamespace(pid);
    String address = request.host();
    if (!Subnet.isAddress(address)) {
      address = replica.lookUp(request.host(), TIMEOUT).orElse("");
      steps.add(
          new ConnectionCheck.Step(
              "name",
              !address.isEmpty(),
              request.host()
                  + (address.isEmpty()
                      ? " is not known. A service has a name only on the networks that it is on"
                      : " is " + address)));
    }
    LocalModule module =
        applied == null
            ? null
            : applied.modules().stream()
                .filter(each -> each.owner().equals(owner))
                .findFirst()
                .orElse(null);
    if (!address.isEmpty() && applied != null && module != null) {
      steps.addAll(judge(applied.plan(), module, address, request));
    }
    if (steps.stream().allMatch(ConnectionCheck.Step::passed)) {
      Optional<String> failure = replica.connect(address, request.port(), TIMEOUT);
      steps.add(
          new ConnectionCheck.Step(
              "connection",
              failure.isEmpty(),
              failure.orElse("port " + request.port() + " accepts it")));
    }
    return new ConnectionCheck(node, steps);
  }

  private List<ConnectionCheck.Step> judge(
      NetworkPlan plan, LocalModule module, String address, ConnectionCheck.Request request) {
    Flow flow =
        plan.flows().stream()
            .filter(each ->
                each.flow().from().equals(node)
                    && each.flow().caller().equals(module.owner().module()))
            .filter(each ->
                each.address().equals(address)
                    && each.flow().port() == request.port()
                    && each.state() != PlannedFlow.State.CLOSING)
            .min(Comparator.comparing(PlannedFlow::state))
            .map(PlannedFlow::flow)
            .orElse(null);
    if (flow == null) {
      return List.of(unbound(plan, module, Subnet.of(address), request));
    }
    ConnectionCheck.Step bound =
        rules(true, "it is bound to this port of " + flow.service() + " on " + flow.to());
    if (flow.isLocal()) {
      return List.of(bound);
    }
    Optional<NetworkPath> path =
        paths.stream().filter(each -> each.peer().equals(flow.to())).findFirst();
    return List.of(
        bound,
        new ConnectionCheck.Step(
            "tunnel",
            path.filter(NetworkPath::isUp).isPresent(),
            "the tunnel to "
                + flow.to()
                + path.map(each ->
                        each.isUp()
                            ? " takes packets of " + each.mtu() + " bytes"
                            : " is dead: " + Words.of(each.state()))
                    .orElse(" is not up yet")));
  }

  private ConnectionCheck.Step unbound(
      NetworkPlan plan, LocalModule module, Subnet address, ConnectionCheck.Request request) {
    Set<String> joined =
        module
            .service(request.service())
            .map(each -> each.names().names().keySet())
            .orElse(Set.of());
    for (ContainerNetworks.Bridge bridge : module.docker().bridges()) {
      Subnet subnet = Subnet.of(bridge.subnet());
      if (subnet.contains(address)) {
        if (!joined.isEmpty() && !joined.contains(bridge.network())) {
          return rules(false, request.service() + " is not on the network of that address");
        }
        return module.services().stream()
            .filter(each ->
                plan.flows().stream()
                    .map(PlannedFlow::flow)
                    .noneMatch(flow ->
                        flow.isWithinModule()
                            && !flow.isLocal()
                            && flow.callee().equals(module.owner().module())
                            && flow.service().equals(each.service())))
            .filter(each ->
                bridge.named()
                    && each.names().names().containsKey(bridge.network())
                    && each.replicas().isEmpty())
            .filter(each -> addresses.address(subnet, each.service()).equals(address.address(0)))
            .findFirst()
            .map(each -> rules(false, "no replica of " + each.service() + " runs"))
            .orElse(rules(true, "it is on the same network"));
      }
    }
    if (plan.flows().stream()
        .anyMatch(each ->
            each.flow().isWithinModule()
                && each.flow().callee().equals(module.owner().module())
                && requireNonNull(each.site()).subnets().entrySet().stream()
                    .anyMatch(subnet ->
                        joined.contains(subnet.getKey())
                            && Subnet.of(subnet.getValue()).contains(address)))) {
      return rules(true, "it is on the same network, on another node");
    }
    if (Subnet.of(plan.range()).contains(address)
        && plan.ranges().map(Subnet::of).anyMatch(address::overlaps)) {
      return rules(
          false,
          "the module is not bound to this port of that address, so the private network is closed to it");
    }
    ModuleNetwork.Limits limits = module.planned().limits();
    boolean closed =
        limits != null
            && LimitRules.CLOSED.stream().map(Subnet::of).anyMatch(address::overlaps)
            && limits.ranges().stream().map(Subnet::of).noneMatch(address::overlaps)
            && limits.hostPorts().values().stream()
                .noneMatch(ports -> ports.contains(request.port()));
    return closed
        ? rules(
            false,
            "the org may not reach private addresses. A mesh admin can allow this one: muster org set "
                + module.owner().module().org()
                + " --allow-network "
                + address)
        : rules(true, "it is none of the private network's addresses that " + node + " knows");
  }

  private static ConnectionCheck.Step rules(boolean passed, String detail) {
    return new ConnectionCheck.Step("rules", passed, detail);
  }
}
