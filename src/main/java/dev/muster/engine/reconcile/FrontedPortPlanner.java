package dev.muster.engine.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.AssignmentPortsState;
import dev.muster.engine.runtime.Firewall;
import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.FrontedPort.Backend;
import dev.muster.engine.runtime.FrontedPort.Role;
import dev.muster.engine.runtime.ProxyListener;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.Problem;
import dev.muster.model.network.NodeAddresses;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.OfferedPort;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.model.spec.Port;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the fronted ports that an assignment needs, and whether HAProxy has them yet. */
final class FrontedPortPlanner {
  private final ReconcilePass pass;
  private final PortFrontingDecision layout;
  private final AssignmentPortsState traffic;
  private final List<FrontedPort> wanted = new ArrayList<>();

  /** The ports that the order itself asks for, and not an older replica or a consumer. */
  private final List<FrontedPort> ordered = new ArrayList<>();

  private final SortedSet<String> awaitingBriefing = new TreeSet<>();

  FrontedPortPlanner(ReconcilePass pass) {
    this.pass = pass;
    this.layout = pass.layout;
    this.traffic = pass.traffic();
    for (ServicePlan plan : layout.plans()) {
      if (layout.isFronted(plan) && (pass.work.prepared() || !layout.replicasOf(plan).isEmpty())) {
        addPublished(plan);
        plan.offered().forEach(offered -> addOffered(plan, offered));
      }
    }
  }

  /** Null while replicas cannot be seen: their traffic then stays as it is. */
  @Nullable List<FrontedPort> wanted() {
    return pass.unreachable() == null ? List.copyOf(wanted) : null;
  }

  /** Whether the order's ports listen and lead to its healthy replicas, and no other port does. */
  boolean areInPlace() {
    List<ProxyListener> listeners = wanted.stream().map(FrontedPort::listener).toList();
    return listeners.containsAll(traffic.open())
        && ordered.stream()
            .allMatch(each ->
                traffic.open().contains(each.listener())
                    && each.backends().stream().noneMatch(this::awaitsTraffic));
  }

  boolean awaitsTraffic(ReplicaState replica) {
    return backendsOf(replica).anyMatch(this::awaitsTraffic);
  }

  boolean isDraining(ReplicaState replica) {
    return pass.unreachable() == null
        && backendsOf(replica).anyMatch(backend -> !traffic.drained().contains(backend.id()));
  }

  /**
   * The port failures that fail the order. A port that the firewall blocks is not one: that is
   * checked when the port is new, so a later block is the administrator's choice.
   */
  List<Problem> failures() {
    return traffic.troubles().stream()
        .filter(trouble -> !Firewall.awaitsAdministrator(trouble.problem()))
        .flatMap(trouble ->
            ordered.stream()
                .filter(each -> each.listener().equals(trouble.listener()))
                .map(each -> trouble.problem().withKey("services." + each.service() + ".ports")))
        .toList();
  }

  /** Where clients reach a replica. Its own ports behind HAProxy are not shown. */
  List<PublishedPortAddress> endpoints(ReplicaInstance instance, ServicePlan plan) {
    if (!layout.isFronted(plan)) {
      return instance.endpoints();
    }
    List<Port> held = PortFrontingRules.frontable(plan.shape());
    List<Port> own = plan.shape().ports().stream().filter(port -> !held.contains(port)).toList();
    List<PublishedPortAddress> endpoints = new ArrayList<>(instance.endpoints());
    endpoints.removeIf(endpoint ->
        own.stream()
            .noneMatch(port ->
                port.target() == endpoint.target() && port.protocol().equals(endpoint.protocol())));
    for (Port port : instance.running() ? held : List.<Port>of()) {
      listener(plan, port)
          .ifPresent(listener ->
              endpoints.add(
                  new PublishedPortAddress(
                      port.target(),
                      "tcp",
                      listener.host().isEmpty() ? "0.0.0.0" : listener.host(),
                      listener.port())));
    }
    return endpoints;
  }

  private void addPublished(ServicePlan plan) {
    if (!plan.runs() && layout.replicasOf(plan).stream().allMatch(ReplicaState::isAtRest)) {
      return;
    }
    for (Port port : PortFrontingRules.frontable(plan.shape())) {
      listener(plan, port)
          .ifPresent(it -> add(plan, port.target(), it, null, other -> targetBehind(it, other)));
    }
  }

  private Optional<Integer> targetBehind(ProxyListener listener, ServicePlan plan) {
    return PortFrontingRules.frontable(plan.shape()).stream()
        .filter(port ->
            listener(plan, port)
                .filter(it -> it.overlaps(listener.host(), listener.port()))
                .isPresent())
        .map(Port::target)
        .findFirst();
  }

  /** The port stays open while the service is stopped, so that no consumer's address changes. */
  private void addOffered(ServicePlan plan, OfferedPort offered) {
    Integer number = layout.hostPort(plan, offered);
    if (number == null) {
      return;
    }
    int target = offered.target();
    ProxyListener.Mode mode =
        offered.http() ? ProxyListener.Mode.RELAYED_HTTP : ProxyListener.Mode.TCP;
    Function<ServicePlan, Optional<Integer>> targetIn =
        other ->
            other.offered().stream()
                .map(OfferedPort::target)
                .filter(its -> its == target)
                .findFirst();
    add(plan, target, new ProxyListener(PortFrontingRules.LOOPBACK, number, mode), null, targetIn);
    for (DemandsOnProvider.Opening opening : layout.openings(plan, offered)) {
      String host =
          opening.reach() != PortReachability.PRIVATE
              ? layout.hosts(opening.address()).get(opening.reach())
              : layout.answersOnHost(plan, offered) ? traffic.network().host() : null;
      if (host != null) {
        ProxyListener listener = new ProxyListener(host, number, mode, !opening.peers().isEmpty());
        add(plan, target, listener, opening, targetIn);
      }
    }
  }

  private Optional<ProxyListener> listener(ServicePlan plan, Port port) {
    Integer allocated =
        traffic.allocated().get(AssignmentPortsState.publishedKey(plan.name(), port));
    return port.fixed().stream()
        .boxed()
        .findFirst()
        .or(() -> Optional.ofNullable(allocated))
        .map(number ->
            new ProxyListener(
                requireNonNullElse(port.hostIp(), ""),
                number,
                port.isHttp() ? ProxyListener.Mode.HTTP : ProxyListener.Mode.TCP));
  }

  /** The newest plan gets the port, once no replica holds it directly. */
  private void add(
      ServicePlan plan,
      int target,
      ProxyListener listener,
      DemandsOnProvider.@Nullable Opening demand,
      Function<ServicePlan, Optional<Integer>> targetIn) {
    if (wanted.stream().anyMatch(each -> each.listener().overlaps(listener.host(), listener.port()))
        || pass.replicas().stream().anyMatch(replica -> holds(replica, listener))) {
      return;
    }
    List<ReplicaState> siblings = pass.replicasOf(plan.name());
    List<Backend> backends = new ArrayList<>();
    for (ReplicaState replica : siblings) {
      ReplicaInstance instance = pass.instance(replica.key());
      ServicePlan its = pass.planOf(replica).orElse(null);
      if (instance != null && instance.running() && its != null) {
        targetIn
            .apply(its)
            .ifPresent(port ->
                backends.add(
                    new Backend(
                        Backend.idOf(instance),
                        instance.withCheck(null),
                        port,
                        role(replica, instance, siblings),
                        drainTimeout(its, listener, siblings),
                        PortFrontingRules.expectsProxyProtocol(its.shape(), port),
                        replica.canary())));
      }
    }
    wanted.add(
        new FrontedPort(
            plan.name(),
            target,
            listener,
            demand != null,
            backends,
            demand == null ? List.of() : demand.peers(),
            demand == null ? blockOf(listener) : null,
            plan.hasReplicasElsewhere() && plan.runs(),
            pass.canaries.split(plan)));
    if (demand == null && plan.equals(pass.order.services().get(plan.name()))) {
      ordered.add(wanted.getLast());
    }
  }

  private @Nullable String blockOf(ProxyListener listener) {
    String host = traffic.network().host();
    return host != null && listener.host().matches("|0\\.0\\.0\\.0")
        ? host + "/" + NodeAddresses.PREFIX
        : null;
  }

  private boolean holds(ReplicaState replica, ProxyListener listener) {
    ReplicaInstance instance = pass.instance(replica.key());
    if (instance != null && instance.running()) {
      return instance.endpoints().stream()
          .anyMatch(endpoint ->
              endpoint.protocol().equals("tcp")
                  && listener.overlaps(endpoint.hostIp(), endpoint.hostPort()));
    }
    return (replica.is(ReplicaPhase.Launching.class) || replica.is(ReplicaPhase.BackingOff.class))
        && pass.planOf(replica).filter(plan -> layout.publishes(plan, listener)).isPresent();
  }

  /** A proxy with no routes yet would answer 404, so it waits while another replica serves. */
  private Role role(ReplicaState replica, ReplicaInstance instance, List<ReplicaState> siblings) {
    Role role = ReplicaRoles.of(pass, replica);
    String id = Backend.idOf(instance);
    if (role == Role.SERVE
        && traffic.unbriefed().contains(id)
        && siblings.stream()
            .filter(other -> other.healthySince() != null && !other.key().equals(replica.key()))
            .flatMap(other -> Stream.ofNullable(pass.instance(other.key())))
            .map(Backend::idOf)
            .anyMatch(traffic.serving()::contains)) {
      awaitingBriefing.add(id);
      return Role.KEEP;
    }
    return role;
  }

  /** With no healthy replica to take over, waiting for pooled connections only adds downtime. */
  private static Duration drainTimeout(
      ServicePlan plan, ProxyListener listener, List<ReplicaState> siblings) {
    return listener.mode() == ProxyListener.Mode.TCP
            && !plan.hasReplicasElsewhere()
            && siblings.stream().allMatch(each -> each.healthySince() == null)
        ? Duration.ZERO
        : plan.shape().stopGraceOrDefault();
  }

  private boolean awaitsTraffic(Backend backend) {
    return (backend.role() == Role.SERVE || awaitingBriefing.contains(backend.id()))
        && !traffic.serving().contains(backend.id());
  }

  private Stream<Backend> backendsOf(ReplicaState replica) {
    return wanted.stream()
        .flatMap(each -> each.backends().stream())
        .filter(backend -> ReplicaKey.of(backend.instance()).equals(replica.key()));
  }
}
