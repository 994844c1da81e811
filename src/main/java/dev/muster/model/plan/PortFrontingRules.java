package dev.muster.model.plan;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CANNOT_FRONT;
import static dev.muster.model.ProblemCode.REPLICAS_COLLIDE;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Problem;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind.Ability;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** The rules for who holds a service's ports: its replica, or HAProxy in front of its replicas. */
public final class PortFrontingRules {
  public static final String LOOPBACK = "127.0.0.1";

  /** Where HAProxy itself answers, on a routed port, whether it has a healthy replica. */
  public static final String CHECK_PATH = "/.well-known/muster-ready";

  private PortFrontingRules() {}

  /** The entries of {@code ports} that HAProxy holds if the service is fronted. */
  public static List<Port> frontable(ReplicaSpec shape) {
    return shape.ports().stream()
        .filter(port -> port.protocol().equals("tcp") && !port.isRange() && hasOwnPorts(shape))
        .filter(port -> shape.has(Ability.PUBLISHES_PORTS) || !isAlsoDatagram(port, shape))
        .toList();
  }

  public static boolean asksForFront(ServicePlan plan) {
    List<Port> ports = frontable(plan.shape());
    return (!plan.offered().isEmpty() && !networkMode(plan.shape()).equals("host"))
        || ports.stream().anyMatch(port -> port.isHttp() || port.proxyProtocol())
        || (!ports.isEmpty()
            && (plan.slots().size() > 1 || plan.spec().update().asksToStartFirst()));
  }

  public static boolean expectsProxyProtocol(ReplicaSpec shape, int target) {
    return shape.ports().stream().anyMatch(port -> port.isTcp(target) && port.proxyProtocol());
  }

  /** Why a node cannot front this service; empty if it can. */
  public static Optional<Problem> obstacle(ServicePlan plan, HaProxyAvailability node) {
    if (node.lack() != null) {
      return obstacle(node.lack(), "Install the package haproxy (2.6 or later) on the node");
    }
    if (node.remoteDocker() && plan.shape().has(Ability.PUBLISHES_PORTS)) {
      return obstacle("its Docker engine is on another machine", "Run Muster on that machine");
    }
    return frontable(plan.shape()).stream()
        .flatMapToInt(port -> port.fixed().stream())
        .filter(number -> number < node.lowestPort())
        .boxed()
        .min(Comparator.naturalOrder())
        .flatMap(number ->
            obstacle(
                "Muster's user may not listen on port " + number,
                "Allow it with `sysctl net.ipv4.ip_unprivileged_port_start=" + number + "`"));
  }

  /** Refuses replicas that cannot run side by side, or a port that needs HAProxy and lacks it. */
  public static Optional<Problem> refusal(ServicePlan plan, HaProxyAvailability node) {
    Optional<Port> proxied = plan.shape().ports().stream().filter(Port::proxyProtocol).findFirst();
    Optional<Problem> unfronted =
        proxied.flatMap(port ->
            frontable(plan.shape()).contains(port)
                ? obstacle(plan, node)
                : obstacle("HAProxy cannot hold that port", "Take proxy_protocol off it"));
    if (unfronted.isPresent()) {
      return unfronted.map(why ->
          why.withMessage(
                  plan.name()
                      + " expects the PROXY protocol on port "
                      + proxied.orElseThrow().target()
                      + ", but "
                      + why.message())
              .withKey("services." + plan.name() + ".ports"));
    }
    if (plan.slots().size() < 2) {
      return Optional.empty();
    }
    String key = "services." + plan.name();
    String prefix = plan.name() + " has " + plan.slots().size() + " replicas, but ";
    Optional<String> held = SingleReplicaConstraints.ofOneService(behindFront(plan));
    if (held.isPresent()) {
      boolean port = held.get().startsWith("port");
      return Optional.of(
          Problem.of(REPLICAS_COLLIDE, prefix + "only one can have " + held.get())
              .withHint(
                  port
                      ? "Only TCP ports are shared. Run one replica, or leave the host port out so that each gets its own."
                      : "Run one replica, or leave that out.")
              .withKey(port ? key + ".ports" : key));
    }
    Optional<String> shared =
        SingleReplicaConstraints.ofOneService(plan.shape())
            .or(() -> plan.offered().stream().findFirst().map(port -> "port " + port.target()));
    return shared.flatMap(port ->
        obstacle(plan, node)
            .map(why ->
                why.withMessage(prefix + "they cannot share " + port + ": " + why.message())
                    .withHint(why.hint() + " Or run one replica.")
                    .withKey(key + ".ports")));
  }

  /** The shape of a replica behind HAProxy: the ports that HAProxy holds move to loopback. */
  public static ReplicaSpec behindFront(ServicePlan plan) {
    ReplicaSpec shape = plan.shape();
    List<Port> held = frontable(shape);
    List<Port> ports = new ArrayList<>();
    shape.ports().forEach(port -> ports.add(held.contains(port) ? backend(port.target()) : port));
    for (OfferedPort offered : plan.offered()) {
      if (hasOwnPorts(shape) && ports.stream().noneMatch(port -> port.isTcp(offered.target()))) {
        ports.add(backend(offered.target()));
      }
    }
    return shape.withPorts(ports.stream().distinct().toList());
  }

  /**
   * Whether a slot's new replica starts beside its old one.
   *
   * @param launched the shape that its replicas are started with
   */
  public static boolean startsFirst(
      ServicePlan plan, ReplicaSpec launched, boolean fronted, boolean stateful) {
    return requireNonNullElse(plan.spec().update().startFirst(), fronted && !stateful)
        && SingleReplicaConstraints.ofOneSlot(launched).isEmpty();
  }

  /** A container in another's network, or in the host's, publishes nothing. */
  public static boolean hasOwnPorts(ReplicaSpec shape) {
    return networkMode(shape).equals("bridge");
  }

  public static String networkMode(ReplicaSpec shape) {
    ContainerOptions container = shape.container();
    return requireNonNullElse(
        container == null ? null : container.namespaces().network(), "bridge");
  }

  /** A process uses one port number for a target, whatever the protocol. */
  private static boolean isAlsoDatagram(Port port, ReplicaSpec shape) {
    return shape.ports().stream()
        .anyMatch(other -> other.target() == port.target() && !other.protocol().equals("tcp"));
  }

  private static Port backend(int target) {
    return new Port(target, null, LOOPBACK, "tcp", null);
  }

  private static Optional<Problem> obstacle(String why, String remedy) {
    return Optional.of(Problem.of(CANNOT_FRONT, why).withHint(remedy + "."));
  }
}
