package dev.muster.planner.health;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.network.Flow;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.OfferedPortStatus;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.spec.Port;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.ServiceOverrides;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.AssignmentView.ProvidedPort;
import dev.muster.model.view.AssignmentView.ReplicaView;
import dev.muster.model.view.ServiceAddress;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.NameSetMath;
import dev.muster.planner.workload.SpreadNetworks;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What {@code status} says of a module's assignments. */
public final class AssignmentViews {
  /** What the store has of a module's secrets, by the module's keys. */
  @FunctionalInterface
  public interface Secrets {
    /** The version in force. */
    SecretVersionRef current(String key, SecretVersionRef version);

    default boolean hasSameValue(String key, int version, SecretVersionRef current) {
      return version == current.number();
    }
  }

  private AssignmentViews() {}

  public static List<AssignmentView> of(
      ModuleState state, NodeStatesSnapshot fleet, Secrets current) {
    return of(state, fleet, current, _ -> true);
  }

  /** Covers only the {@code wanted} nodes, so the state needs only their assignments. */
  public static List<AssignmentView> of(
      ModuleState state, NodeStatesSnapshot fleet, Secrets current, Predicate<String> wanted) {
    SortedMap<String, SecretVersionRef> secrets =
        new TreeMap<>(
            state
                .active()
                .map(active -> active.started().inputs())
                .orElse(state.installation().inputs())
                .secrets());
    secrets.replaceAll(current::current);
    SortedSet<String> nodes = new TreeSet<>(InputsUpdater.projected(state).placement().nodes());
    state.assignments().values().stream()
        .filter(each -> !each.order().removes() || !each.passed())
        .forEach(each -> nodes.add(each.node()));
    return nodes.stream()
        .filter(wanted)
        .map(node -> view(state, fleet.node(node), secrets, current))
        .toList();
  }

  /**
   * The state of a passed assignment of an idle module that is not held. Empty if it cannot be told
   * from the node's report alone, without the order.
   */
  public static Optional<AssignmentView.State> plainState(
      @Nullable AssignmentHealth stated, long generation, NodeState node) {
    if (!node.isReady()) {
      return Optional.of(AssignmentView.State.UNKNOWN);
    }
    if (stated == null || stated.generation() != generation || stated.unknown() != null) {
      return Optional.empty();
    }
    boolean runs = false;
    for (ReplicaHealth replica : stated.replicas()) {
      if (replica.health() != Health.HEALTHY && replica.health() != Health.COMPLETED) {
        return Optional.empty();
      }
      runs |= replica.health() == Health.HEALTHY;
    }
    return runs ? Optional.of(AssignmentView.State.HEALTHY) : Optional.empty();
  }

  /** The services of a spread module that have lost their last node. */
  public static List<String> missing(Installation installation) {
    Layout layout = installation.inputs().layout();
    return layout == null ? List.of() : layout.missing();
  }

  /** Where the replicas that a module's orders ask for can be reached. */
  public static List<ServiceAddress> addresses(ModuleState state, NodeStatesSnapshot fleet) {
    Layout layout = state.installation().inputs().layout();
    SequencedSet<ServiceAddress> all = new LinkedHashSet<>();
    SortedMap<String, ServicePlan> plans = new TreeMap<>();
    for (Assignment each : state.running()) {
      all.addAll(addresses(each.order(), fleet.node(each.node())));
      plans.putAll(each.order().services());
    }
    for (ServicePlan plan : plans.values()) {
      for (String node :
          layout == null || !plan.runs()
              ? List.<String>of()
              : NameSetMath.minus(layout.answeringFor(plan.name()), layout.sitesOf(plan.name()))) {
        for (Port port : SpreadNetworks.forwardedPorts(plan.spec())) {
          all.add(
              new ServiceAddress(
                  plan.name(),
                  node,
                  PortUrls.of(
                      plan,
                      new PublishedPortAddress(
                          port.target(), port.protocol(), "", port.fixed().orElseThrow()),
                      fleet.node(node).node())));
        }
      }
    }
    return List.copyOf(all);
  }

  private static AssignmentView view(
      ModuleState state,
      NodeState node,
      SortedMap<String, SecretVersionRef> secrets,
      Secrets store) {
    Assignment assignment = state.assignments().get(node.name());
    Optional<AssignmentHealth> health =
        Optional.ofNullable(assignment)
            .flatMap(each -> node.lastReport().healthOf(each.order().owner()));
    Optional<Deployment> open = state.active().or(state::queued);
    Problem unknown =
        node.isReady()
            ? health.map(AssignmentHealth::unknown).orElse(null)
            : NodeState.unreachable(node.name());
    List<ReplicaView> replicas =
        health.stream()
            .flatMap(each -> each.replicas().stream())
            .map(replica -> replica(replica, secrets, store))
            .toList();
    AssignmentView.State verdict;
    if (assignment == null || (assignment.order().removes() && assignment.passed())) {
      verdict = AssignmentView.State.WAITING;
    } else if (unknown != null) {
      verdict = AssignmentView.State.UNKNOWN;
    } else if (open.filter(each -> each.stage() != DeploymentStage.DEFERRED || !assignment.passed())
        .isPresent()) {
      verdict = AssignmentView.State.UPDATING;
    } else if (assignment.passed()
        && health.filter(each -> each.generation() < assignment.order().generation()).isPresent()) {
      // The node has lost the order that it passed, and gets it again.
      verdict = AssignmentView.State.WAITING;
    } else {
      verdict = atRest(state.installation(), assignment.order(), node, replicas);
    }
    String detail = unknown == null ? null : unknown.message();
    List<String> missing = missing(state.installation());
    if (verdict == AssignmentView.State.HEALTHY && !missing.isEmpty()) {
      verdict = AssignmentView.State.UNHEALTHY;
      detail = "no node runs " + Words.some(missing);
    }
    return new AssignmentView(
        state.id().org(),
        state.id().name(),
        node.name(),
        verdict,
        detail,
        open.map(Deployment::number).orElse(null),
        List.of(),
        List.of(),
        replicas,
        assignment == null ? List.of() : addresses(assignment.order(), node),
        assignment == null ? List.of() : provided(assignment.order(), node),
        InputsUpdater.projected(state).layout() != null,
        List.of());
  }

  private static AssignmentView.State atRest(
      Installation installation, Order order, NodeState node, List<ReplicaView> replicas) {
    Collection<ServicePlan> services = order.services().values();
    if (installation.hold() == DeploymentStage.PAUSED) {
      return AssignmentView.State.PAUSED;
    }
    if (replicas.stream().anyMatch(replica -> replica.health() == Health.UNHEALTHY)) {
      return AssignmentView.State.UNHEALTHY;
    }
    List<ServicePlan> active = services.stream().filter(plan -> !plan.stopped()).toList();
    Set<String> names = active.stream().map(ServicePlan::name).collect(Collectors.toSet());
    List<Health> states =
        replicas.stream()
            .filter(replica -> names.contains(replica.service()))
            .map(ReplicaView::health)
            .toList();
    if (active.size() < services.size() && states.stream().allMatch(Health.COMPLETED::equals)) {
      return AssignmentView.State.STOPPED;
    }
    if (node.lastReport().statement() == null) {
      return AssignmentView.State.UNKNOWN;
    }
    long well =
        states.stream().filter(each -> each == Health.HEALTHY || each == Health.COMPLETED).count();
    if (well >= active.stream().mapToInt(plan -> plan.replicas().size()).sum()
        && !order.removes()) {
      return isScaledToZero(installation, active, states)
          ? AssignmentView.State.STOPPED
          : AssignmentView.State.HEALTHY;
    }
    return installation.hold() == null
        ? AssignmentView.State.WAITING
        : AssignmentView.State.UNHEALTHY;
  }

  /** Whether a service has no replica wanted, and all that is left has run to its end. */
  private static boolean isScaledToZero(
      Installation installation, List<ServicePlan> active, List<Health> states) {
    ServiceOverrides controls = installation.inputs().controls();
    Predicate<ServicePlan> atZero = plan -> controls.replicasOf(plan.spec()) == 0;
    // A service that its file leaves at 0 is only a tool for `run`, unless there is no other.
    boolean scaledDown =
        active.stream().anyMatch(atZero.and(plan -> controls.scale().containsKey(plan.name())))
            || (!active.isEmpty() && active.stream().allMatch(atZero));
    return scaledDown
        && active.stream().allMatch(plan -> plan.spec().schedule() == null)
        && states.stream().allMatch(Health.COMPLETED::equals);
  }

  private static ReplicaView replica(
      ReplicaHealth replica, SortedMap<String, SecretVersionRef> inForce, Secrets store) {
    SortedMap<String, AssignmentView.SecretVersions> secrets = new TreeMap<>();
    replica
        .secrets()
        .forEach((name, running) -> {
          SecretVersionRef current = inForce.get(name);
          int wanted = current == null ? running : current.number();
          boolean same = current != null && store.hasSameValue(name, running, current);
          secrets.put(name, new AssignmentView.SecretVersions(same ? wanted : running, wanted));
        });
    return new ReplicaView(
        replica.service(),
        replica.slot(),
        replica.revision(),
        replica.health(),
        replica.restarts(),
        replica.detail().isEmpty() ? null : replica.detail(),
        secrets,
        replica.endpoints(),
        replica.outOfMemory());
  }

  private static List<ProvidedPort> provided(Order order, NodeState node) {
    return node.lastReport().progressOf(order.owner()).stream()
        .flatMap(progress -> progress.offerings().stream())
        .flatMap(offering ->
            Optional.ofNullable(offering.hosts().get(PortReachability.MESH))
                .map(host ->
                    new ProvidedPort(
                        offering.service(),
                        offering.target(),
                        host,
                        offering.port(),
                        offering.peers()))
                .or(() -> privatelyProvided(order, node, offering))
                .stream())
        .toList();
  }

  private static Optional<ProvidedPort> privatelyProvided(
      Order order, NodeState node, OfferedPortStatus offering) {
    SortedMap<String, String> addresses = new TreeMap<>();
    node.lastReport()
        .network()
        .ifPresent(report ->
            report
                .flows()
                .forEach((id, address) ->
                    Flow.callerOf(id, order.owner(), offering.service(), offering.target())
                        .ifPresent(caller -> addresses.put(caller, address))));
    return addresses.values().stream()
        .findFirst()
        .map(address ->
            new ProvidedPort(
                offering.service(),
                offering.target(),
                address,
                offering.target(),
                List.copyOf(addresses.keySet())));
  }

  private static List<ServiceAddress> addresses(Order order, NodeState node) {
    return node.lastReport().healthOf(order.owner()).stream()
        .flatMap(health -> health.replicas().stream())
        .filter(
            replica -> replica.health() != Health.STOPPED && replica.health() != Health.COMPLETED)
        .flatMap(replica ->
            Optional.ofNullable(order.services().get(replica.service())).stream()
                .flatMap(plan ->
                    replica.endpoints().stream().map(port -> PortUrls.of(plan, port, node.node())))
                .map(url -> new ServiceAddress(replica.service(), node.name(), url)))
        .distinct()
        .toList();
  }
}
