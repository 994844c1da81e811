package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.CANNOT_JOIN_NETWORK;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.SingleReplicaConstraints;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.NodeOccupancy;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.PortOrNameClaim;
import dev.muster.planner.network.NetworkMembers;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.SpreadNetworks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Says whether a node can take more of a spread module, and books what it has taken. */
final class SpreadNodeFilter {
  private final ModulePlanningContext context;
  private final DeploymentInputs inputs;
  private final ModuleSpec spec;
  private final NodeOccupancy occupancy;
  private final NodeRanker nodes;
  private final WiringConstraints wiring;
  private final Set<String> occupied;
  private final Map<String, Integer> replicas = new HashMap<>();
  private final Map<String, CpuAndMemory> reserved = new HashMap<>();
  private final Map<String, List<PortOrNameClaim>> claimed = new HashMap<>();
  private final Map<String, Optional<UnfitReason>> admitted = new HashMap<>();
  private final Map<String, Boolean> talks = new HashMap<>();

  /** {@code occupied} are the nodes that the module is on. */
  SpreadNodeFilter(
      ModulePlanningContext context,
      DeploymentInputs inputs,
      NodeOccupancy occupancy,
      Set<String> occupied) {
    this.context = context;
    this.inputs = inputs;
    this.occupancy = occupancy;
    this.occupied = occupied;
    spec = context.renderer().spec(inputs);
    nodes = new NodeRanker(context, inputs, requireNonNull(inputs.layout()).among(), occupancy);
    wiring = new WiringConstraints(context, inputs);
  }

  NodeRanker nodes() {
    return nodes;
  }

  /** Why the file or {@code --on} rules the node out. */
  Optional<UnfitReason> ofRules(ServiceGroup group, String node) {
    if (!nodes.allowed().nodes().containsKey(node)) {
      return Optional.of(UnfitReason.of("not for this org"));
    }
    return nodes
        .ofChoice(node)
        .or(() ->
            group.rules().stream()
                .filter(rule -> !rule.admits(context.fleet().node(node)))
                .findFirst()
                .map(rule -> UnfitReason.of("does not meet " + rule.text())));
  }

  /** Why the node can start no replica of the group now. */
  Optional<UnfitReason> ofNewReplica(ServiceGroup group, String node) {
    NodeState state = context.fleet().node(node);
    return NodeRanker.ofState(state)
        .or(() ->
            Optional.ofNullable(occupancy.objections().get(node))
                .map(problem -> UnfitReason.of(problem, node)))
        .or(() -> NodeRanker.ofRuntimes(group.services(), state))
        .or(() -> admitted.computeIfAbsent(node, this::ofModule));
  }

  /** Why the node can have no replica of the group, even one that it has already. */
  Optional<UnfitReason> ofAnyReplica(ServiceGroup group, String node) {
    if (context.fleet().node(node).lastReport().report() != null
        && context.meshView().network().reportOf(node).isEmpty()) {
      return Optional.of(UnfitReason.of("its Muster is too old"));
    }
    try {
      return context
          .renderer()
          .unshippable(inputs, node, group.names())
          .map(problem -> UnfitReason.of(problem, node))
          .or(() ->
              group.services().stream().anyMatch(this::talksToOthers)
                  ? ofNetwork(node)
                  : Optional.empty());
    } catch (ProblemException e) {
      return Optional.of(UnfitReason.of(e.problems().getFirst(), node));
    }
  }

  /**
   * Why the node has no room to go from {@code has} replicas of the service to {@code more} more.
   */
  Optional<UnfitReason> ofRoom(ServiceSpec service, String node, int has, int more) {
    int limit = service.rules().maxPerNode();
    if (limit > 0 && has + more > limit) {
      return Optional.of(UnfitReason.of("at max_replicas_per_node"));
    }
    if (has + more > 1) {
      Optional<String> single = SingleReplicaConstraints.beside(service.shape());
      if (single.isPresent()) {
        return Optional.of(UnfitReason.of("only one replica on a node can have " + single.get()));
      }
    }
    return (has == 0 && more > 0
        ? nodes.ofClaims(claimsOf(service, node), claimed.getOrDefault(node, List.of()))
        : Optional.<UnfitReason>empty());
  }

  Optional<UnfitReason> ofReservations(CpuAndMemory more, String node) {
    return more.equals(CpuAndMemory.NONE)
        ? Optional.empty()
        : ResourceReservations.shortage(
            reserved.getOrDefault(node, CpuAndMemory.NONE).plus(more),
            occupancy.own().getOrDefault(node, CpuAndMemory.NONE),
            occupancy.on(node),
            context.fleet().node(node));
  }

  int replicasOn(String node) {
    return replicas.getOrDefault(node, 0);
  }

  void book(ServiceSpec service, String node, int more) {
    replicas.merge(node, more, Integer::sum);
    reserved.merge(node, ResourceReservations.of(service, more), CpuAndMemory::plus);
  }

  /** Keeps the module's other services from the ports that the service has on the node. */
  void claim(ServiceSpec service, String node) {
    if (!service.shape().ports().isEmpty()) {
      claimed.computeIfAbsent(node, _ -> new ArrayList<>()).addAll(claimsOf(service, node));
    }
  }

  private List<PortOrNameClaim> claimsOf(ServiceSpec service, String node) {
    return PortAndNameClaims.of(context.owner(node), service);
  }

  private Optional<UnfitReason> ofModule(String node) {
    return occupied.contains(node)
        ? Optional.empty()
        : nodes
            .ofSettings(node)
            .or(() -> wiring.ofNeeds(node, occupied.stream().limit(1).toList(), false));
  }

  private Optional<UnfitReason> ofNetwork(String node) {
    NetworkMembers members = context.meshView().network();
    if (members.isMember(node) || nodes.allowed().nodes().size() == 1) {
      return Optional.empty();
    }
    return Optional.of(
        UnfitReason.of(
            members
                .obstacle(node)
                .orElseGet(() ->
                    Problem.of(CANNOT_JOIN_NETWORK, "the private network is not on yet")
                        .withFixes("muster network private")),
            node));
  }

  private boolean talksToOthers(ServiceSpec service) {
    return talks.computeIfAbsent(
        service.name(),
        name ->
            spec.services().values().stream()
                .anyMatch(other ->
                    !other.name().equals(name) && SpreadNetworks.connect(service, other, spec)));
  }
}
