package dev.muster.controller.query;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.MODULE_DOWN;
import static dev.muster.model.ProblemCode.NO_SUCH_SERVICE;
import static dev.muster.model.ProblemCode.SERVICE_NEEDED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.controller.nodes.NodeCalls;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Suggestions;
import dev.muster.model.Words;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ExecRunOrCopyCommand;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.ReplicaCommandRequest;
import dev.muster.store.Store;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Opens streams to replicas for {@code logs}, {@code exec}, {@code run} and {@code cp}. */
public final class ReplicaStreams {
  private final Store store;
  private final NodeRegistry registry;
  private final NodeCalls calls;

  public ReplicaStreams(Store store, NodeRegistry registry, NodeCalls calls) {
    this.store = store;
    this.registry = registry;
    this.calls = calls;
  }

  /** One stream of log lines for each node and, when following, one for the nodes to come. */
  public List<StreamEnd> logs(
      ModuleId module,
      List<String> services,
      @Nullable String node,
      LogQuery query,
      @Nullable Integer deployment) {
    NodeStatesSnapshot fleet = registry.fleet();
    Map<ResourceOwner, LogQuery> queries =
        deployment == null
            ? having(orders(module, node, services), services).stream()
                .collect(Collectors.toMap(Order::owner, _ -> query))
            : store.query(tx -> DeploymentLogs.of(tx, module, deployment, query, fleet));
    queries.keySet().removeIf(owner -> node != null && !owner.node().equals(node));
    for (ResourceOwner owner : queries.keySet()) {
      NodeState host = fleet.node(owner.node());
      if (host.isReady() && host.version() == null && (query.filters() || deployment != null)) {
        throw NodeState.tooOld(host.name(), "--grep, --until and --deployment").exception();
      }
      Problem unknown =
          host.lastReport().healthOf(owner).map(AssignmentHealth::unknown).orElse(null);
      if (host.isAway() || unknown != null) {
        Problem why =
            unknown == null || host.isAway() ? NodeState.unreachable(host.name()) : unknown;
        throw ProblemException.of(
            queries.size() == 1 ? why : why.withHint("Read one of the other nodes with --node."));
      }
    }
    Map<String, ResourceOwner> owners =
        queries.keySet().stream().collect(Collectors.toMap(ResourceOwner::node, owner -> owner));
    Queue<StreamEnd> opened = new ConcurrentLinkedQueue<>();
    try {
      NodeCalls.onEach(
          owners.keySet(),
          host ->
              opened.add(
                  calls.open(
                      host,
                      new NodeCallRequest.Logs(
                          requireNonNull(owners.get(host)),
                          services,
                          requireNonNull(queries.get(owners.get(host)))))));
      if (query.follow() && node == null && deployment == null) {
        opened.add(
            new NewNodeLogFollower(store, registry, calls)
                .follow(module, services, query, owners.values()));
      }
      return List.copyOf(opened);
    } catch (RuntimeException e) {
      opened.forEach(StreamEnd::close);
      throw e;
    }
  }

  public StreamEnd visit(ModuleId module, ReplicaCommandRequest request) {
    NodeStatesSnapshot fleet = registry.fleet();
    if (request.errand() instanceof ExecRunOrCopyCommand.Run
        || request.errand() instanceof ExecRunOrCopyCommand.CopyIn) {
      // These write even to a stopped service's data, which may have been copied already.
      ProblemException.throwIfAny(
          store.query(tx -> StoredModuleFinder.load(tx, module)).busyWithData().stream().toList());
    }
    // `run` may name a service that no order has.
    boolean checked =
        request.service() != null && !(request.errand() instanceof ExecRunOrCopyCommand.Run);
    List<Order> orders =
        orders(
            module,
            request.node(),
            checked ? List.of(requireNonNull(request.service())) : List.of());
    String service = request.service() != null ? request.service() : onlyService(orders);
    Function<Order, Optional<Integer>> running =
        order -> runningSlot(order, service, request.slot(), fleet);
    Order order = likeliest(having(orders, List.of(service)), running, fleet);
    ServicePlan plan = order.services().get(service);
    if (request.errand() instanceof ExecRunOrCopyCommand.Run(ExecOrRunCommand invocation)
        && (plan == null || plan.slots().isEmpty())) {
      return calls.open(
          order.owner().node(),
          store.write(tx -> OneOffRunPlanner.of(tx, fleet, order.owner(), service, invocation)));
    }
    int slot = running.apply(order).orElse(requireNonNullElse(request.slot(), 1));
    return calls.open(
        order.owner().node(),
        new NodeCallRequest.Visit(order.owner(), service, slot, request.errand()));
  }

  /** The module on {@code node}, or else on a node where the service runs. */
  public ResourceOwner ownerRunning(ModuleId module, @Nullable String node, String service) {
    NodeStatesSnapshot fleet = registry.fleet();
    return likeliest(
            having(orders(module, node, List.of(service)), List.of(service)),
            order -> runningSlot(order, service, null, fleet),
            fleet)
        .owner();
  }

  private static Order likeliest(
      List<Order> orders, Function<Order, Optional<Integer>> running, NodeStatesSnapshot fleet) {
    return orders.stream()
        .min(
            Comparator.comparing((Order each) -> running.apply(each).isEmpty())
                .thenComparing(each -> !fleet.node(each.owner().node()).isReady()))
        .orElseThrow();
  }

  private static String onlyService(List<Order> orders) {
    SortedSet<String> services = servicesOf(orders);
    if (services.size() != 1) {
      throw Problem.of(SERVICE_NEEDED, "name one of the services: " + Words.some(services))
          .exception();
    }
    return services.first();
  }

  private static SortedSet<String> servicesOf(List<Order> orders) {
    return orders.stream()
        .flatMap(order -> order.services().keySet().stream())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** The orders that have any of these services, or else all. */
  private static List<Order> having(List<Order> orders, List<String> services) {
    List<Order> some =
        orders.stream()
            .filter(order -> !Collections.disjoint(order.services().keySet(), services))
            .toList();
    return some.isEmpty() ? orders : some;
  }

  private static Optional<Integer> runningSlot(
      Order order, String service, @Nullable Integer slot, NodeStatesSnapshot fleet) {
    NodeState node = fleet.node(order.owner().node());
    return node.lastReport().healthOf(order.owner()).filter(_ -> node.isReady()).stream()
        .flatMap(health -> health.replicas().stream())
        .filter(replica -> replica.service().equals(service))
        .filter(replica -> slot == null || slot == replica.slot())
        .filter(
            replica -> replica.health() != Health.STOPPED && replica.health() != Health.COMPLETED)
        .min(Comparator.comparing(replica -> replica.health() != Health.HEALTHY))
        .map(ReplicaHealth::slot);
  }

  private List<Order> orders(ModuleId module, @Nullable String node, List<String> services) {
    List<Assignment> running = store.query(tx -> StoredModuleFinder.load(tx, module)).running();
    List<Order> orders =
        running.stream()
            .filter(each -> node == null || each.node().equals(node))
            .map(Assignment::order)
            .toList();
    if (orders.isEmpty()) {
      throw Problem.of(
              MODULE_DOWN,
              module + (node == null ? " runs on no node" : " does not run on " + node))
          .withFixes(module.command("status"))
          .exception();
    }
    SortedSet<String> known = servicesOf(running.stream().map(Assignment::order).toList());
    ProblemException.throwIfAny(
        services.stream()
            .filter(name -> !known.contains(name))
            .map(name -> Suggestions.unknown(NO_SUCH_SERVICE, name, known))
            .toList());
    return orders;
  }
}
