package dev.muster.engine.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.AssignmentPortsState;
import dev.muster.engine.runtime.ProxyListener;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.OfferedPort;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.plan.ResourceWithNodeName;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.NetworkSpec;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind.Ability;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides whether HAProxy holds each service's ports, and so how its replicas are started. */
final class PortFrontingDecision {
  private final ReconcilePass pass;
  private final AssignmentPortsState traffic;
  private final SortedSet<String> fronted;

  PortFrontingDecision(
      ReconcilePass pass, AssignmentPortsState traffic, SortedSet<String> fronted) {
    this.pass = pass;
    this.traffic = traffic;
    this.fronted = new TreeSet<>(fronted);
  }

  /** A fronted revision stays fronted, so scaling it down does not interrupt traffic. */
  void decide() {
    fronted.retainAll(plans().stream().map(PortFrontingDecision::keyOf).toList());
    for (ServicePlan plan : pass.services()) {
      if (PortFrontingRules.asksForFront(plan)
          && PortFrontingRules.obstacle(plan, traffic.frontage()).isEmpty()
          && (plan.slots().size() > 1 || needsNoRestart(plan))) {
        fronted.add(keyOf(plan));
      }
    }
  }

  SortedSet<String> fronted() {
    return fronted;
  }

  boolean isFronted(ServicePlan plan) {
    return fronted.contains(keyOf(plan));
  }

  /** The order's plans, then those that older replicas run. */
  List<ServicePlan> plans() {
    return Stream.concat(
            pass.services().stream(),
            pass.orders.earlier().stream()
                .filter(
                    plan -> replicasOf(plan).stream().anyMatch(replica -> !pass.isWanted(replica))))
        .toList();
  }

  List<ReplicaState> replicasOf(ServicePlan plan) {
    return pass.replicasOf(plan.name()).stream().filter(each -> each.key().isOf(plan)).toList();
  }

  /** The service as its runtime is to start it. */
  ServicePlan launched(ServicePlan plan) {
    if (isFronted(plan)) {
      return plan.with(PortFrontingRules.behindFront(plan));
    }
    ReplicaSpec shape = plan.shape();
    if (plan.offered().isEmpty() || !PortFrontingRules.hasOwnPorts(shape)) {
      return plan;
    }
    List<Port> ports = new ArrayList<>(shape.ports());
    plan.offered().forEach(offered -> publishDirectly(plan, offered, ports));
    return plan.with(shape.withPorts(List.copyOf(ports)));
  }

  boolean startsFirst(ServicePlan plan) {
    boolean stateful =
        plan.mountsData() || pass.data.stream().anyMatch(item -> item.isFolderOf(plan.name()));
    return PortFrontingRules.startsFirst(plan, launched(plan).shape(), isFronted(plan), stateful);
  }

  /** Whether the replica holds a port that HAProxy is to take over, and so must restart. */
  boolean isMisplaced(ReplicaState replica, ServicePlan plan) {
    return isFronted(plan) && publishesDirectly(replica, plan);
  }

  /** Whether a replica of {@code next} needs a port that is held for or by one of {@code old}. */
  boolean needsPortOf(ServicePlan next, ServicePlan old) {
    List<Port> held =
        Stream.concat(old.shape().ports().stream(), launched(old).shape().ports().stream())
            .toList();
    return launched(next).shape().ports().stream()
        .anyMatch(port -> held.stream().anyMatch(port::clashesWith));
  }

  /** Whether HAProxy still holds a port that the service publishes itself. */
  boolean awaitsPort(ServicePlan plan) {
    return traffic.open().stream().anyMatch(listener -> publishes(plan, listener));
  }

  boolean publishes(ServicePlan plan, ProxyListener listener) {
    return launched(plan).shape().ports().stream()
        .anyMatch(port ->
            port.protocol().equals("tcp")
                && listener.overlaps(
                    requireNonNullElse(port.hostIp(), ""), port.fixed().orElse(0)));
  }

  /** Null until the order has been prepared. */
  @Nullable Integer hostPort(ServicePlan plan, OfferedPort offered) {
    return traffic.allocated().get(AssignmentPortsState.offeredKey(plan.name(), offered.target()));
  }

  /** The known addresses at which an offered port can be opened. */
  SortedMap<PortReachability, String> hosts(@Nullable String meshAddress) {
    SortedMap<PortReachability, String> hosts = new TreeMap<>();
    hosts.put(PortReachability.LOOPBACK, PortFrontingRules.LOOPBACK);
    Optional.ofNullable(traffic.containersHost())
        .ifPresent(host -> hosts.put(PortReachability.CONTAINERS, host));
    Optional.ofNullable(meshAddress).ifPresent(host -> hosts.put(PortReachability.MESH, host));
    return hosts;
  }

  List<DemandsOnProvider.Opening> openings(ServicePlan plan, OfferedPort offered) {
    return traffic.openings().stream()
        .filter(it -> it.service().equals(plan.name()) && it.target() == offered.target())
        .toList();
  }

  /**
   * Whether the private network leads to a port of the node, and not straight to the containers.
   * HAProxy balances each HTTP request, and reaches a container whose answers would take another
   * way.
   */
  boolean answersOnHost(ServicePlan plan, OfferedPort offered) {
    ReplicaSpec shape = plan.shape();
    if (!shape.has(Ability.PUBLISHES_PORTS)
        || PortFrontingRules.networkMode(shape).equals("host")) {
      return true;
    }
    List<NetworkSpec> outward =
        plan.networks().values().stream()
            .map(ResourceWithNodeName::spec)
            .filter(each -> !each.internal())
            .toList();
    return isFronted(plan)
        && (offered.http()
            || PortFrontingRules.expectsProxyProtocol(shape, offered.target())
            || DnsNameHealthGate.configuresItsNetwork(plan)
            || outward.isEmpty()
            || outward.stream().anyMatch(each -> each.external() || !each.isBridge()));
  }

  boolean isWantedByOtherNodes(ServicePlan plan, OfferedPort offered) {
    return openings(plan, offered).stream().anyMatch(it -> it.reach() == PortReachability.MESH);
  }

  /**
   * The node's address, if a port that HAProxy does not hold listens there. Docker opens it to the
   * whole network, so it does that only for a container that starts while another node needs it.
   */
  @Nullable String directMeshAddress(ServicePlan plan, OfferedPort offered) {
    if (!OfferedPortReports.isPublishedByDocker(plan)) {
      return offered.meshAddress();
    }
    Integer number = hostPort(plan, offered);
    List<ReplicaInstance> running =
        replicasOf(plan).stream()
            .flatMap(replica -> Stream.ofNullable(pass.instance(replica.key())))
            .filter(ReplicaInstance::running)
            .toList();
    boolean listens =
        running.isEmpty()
            ? isWantedByOtherNodes(plan, offered)
            : running.stream()
                .flatMap(instance -> instance.endpoints().stream())
                .anyMatch(endpoint ->
                    Objects.equals(endpoint.hostPort(), number)
                        && !hosts(null).containsValue(endpoint.hostIp()));
    return listens ? offered.meshAddress() : null;
  }

  private void publishDirectly(ServicePlan plan, OfferedPort offered, List<Port> ports) {
    Integer number = hostPort(plan, offered);
    if (number == null) {
      return;
    }
    int target = offered.target();
    List<String> hosts =
        hosts(directMeshAddress(plan, offered)).values().stream().distinct().toList();
    if (plan.shape().has(Ability.PUBLISHES_PORTS)) {
      hosts.forEach(host -> ports.add(new Port(target, number.toString(), host, "tcp", null)));
      return;
    }
    // A process listens on one port, and on one address or all.
    Optional<Port> listed = ports.stream().filter(port -> port.isTcp(target)).findFirst();
    String host = listed.isEmpty() && hosts.size() == 1 ? PortFrontingRules.LOOPBACK : null;
    Port own = new Port(target, number.toString(), host, "tcp", null);
    if (listed.isEmpty()) {
      ports.add(own);
    } else if (listed.get().fixed().isEmpty()) {
      ports.set(ports.indexOf(listed.get()), own);
    }
  }

  private boolean needsNoRestart(ServicePlan plan) {
    return replicasOf(plan).stream()
        .noneMatch(each ->
            each.is(ReplicaPhase.Launching.class)
                || !pass.canSee(each)
                || publishesDirectly(each, plan));
  }

  private boolean publishesDirectly(ReplicaState replica, ServicePlan plan) {
    ReplicaInstance instance = pass.instance(replica.key());
    if (instance == null || !instance.running()) {
      return false;
    }
    List<Integer> numbers =
        Stream.concat(
                PortFrontingRules.frontable(plan.shape()).stream()
                    .flatMap(port -> port.fixed().stream().boxed()),
                plan.offered().stream()
                    .flatMap(offered -> Stream.ofNullable(hostPort(plan, offered))))
            .toList();
    return instance.endpoints().stream()
        .anyMatch(
            endpoint -> endpoint.protocol().equals("tcp") && numbers.contains(endpoint.hostPort()));
  }

  static String keyOf(ServicePlan plan) {
    return plan.name() + "@" + plan.revision();
  }
}
