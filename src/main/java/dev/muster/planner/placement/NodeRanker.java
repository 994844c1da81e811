package dev.muster.planner.placement;

import dev.muster.model.ModuleId;
import dev.muster.model.ProblemException;
import dev.muster.model.report.NodeCapabilities;
import dev.muster.model.source.SettingValues;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.NodeOccupancy;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.PortOrNameClaim;
import dev.muster.model.state.ResolvedImages;
import dev.muster.planner.settings.SettingOperationPlanner;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Filters and ranks the nodes for one module's inputs. */
final class NodeRanker {
  private final ModulePlanningContext context;
  private final DeploymentInputs inputs;
  private final List<String> among;
  private final NodeOccupancy occupancy;
  private final NodeStatesSnapshot allowed;
  private final Map<String, List<PortOrNameClaim>> claims;

  NodeRanker(
      ModulePlanningContext context,
      DeploymentInputs inputs,
      List<String> among,
      NodeOccupancy occupancy) {
    this.context = context;
    this.inputs = inputs;
    this.among = among;
    this.occupancy = occupancy;
    this.allowed = context.meshView().org(context.module().org()).share(context.fleet());
    this.claims = occupancy.claims().stream().collect(Collectors.groupingBy(PortOrNameClaim::node));
  }

  /** The nodes that the org may use. */
  NodeStatesSnapshot allowed() {
    return allowed;
  }

  UnfitNodeSummary newUnfitNodes() {
    return new UnfitNodeSummary(context.fleet().nodes().size() - allowed.nodes().size());
  }

  /**
   * The org's nodes: those that can run the module's images as they are first, then those with the
   * fewest modules, then those with the least share reserved, then by name.
   */
  List<String> ranked() {
    return allowed.nodes().values().stream()
        .sorted(
            Comparator.comparing(this::needsOtherImages)
                .thenComparingInt(node -> occupancy.on(node.name()).modules())
                .thenComparingDouble(this::reservedShare))
        .map(NodeState::name)
        .toList();
  }

  Optional<UnfitReason> ofChoice(String name) {
    return allowed.node(name).node().isAmong(among)
        ? Optional.empty()
        : Optional.of(UnfitReason.of("not chosen by --on " + String.join(" --on ", among)));
  }

  /** Why the module cannot be put on the node now, apart from its wiring. */
  Optional<UnfitReason> ofNewNode(String name) {
    NodeState node = allowed.node(name);
    return ofChoice(name)
        .or(() -> ofState(node))
        .or(() ->
            Optional.ofNullable(occupancy.objections().get(name))
                .map(problem -> UnfitReason.of(problem, name)))
        .or(() ->
            rendered(
                name,
                spec ->
                    ofRuntimes(spec.services().values(), node)
                        .or(() -> ofRoom(spec, node))
                        .or(() -> ofSettings(name))));
  }

  /** Why the updated module cannot stay on the node. The node's current state is ignored. */
  Optional<UnfitReason> ofCurrentNode(String name) {
    return rendered(name, spec -> ofRoom(spec, allowed.node(name)));
  }

  static Optional<UnfitReason> ofState(NodeState node) {
    if (!node.isReady()) {
      return Optional.of(
          UnfitReason.of(node.reach() == NodeState.Reach.JOINING ? "yet to join" : "unreachable"));
    }
    if (node.node().draining()) {
      return Optional.of(UnfitReason.of("draining"));
    }
    return node.takesPlans()
        ? Optional.empty()
        : Optional.of(UnfitReason.of("unable to take a plan"));
  }

  private Optional<UnfitReason> rendered(
      String node, Function<ModuleSpec, Optional<UnfitReason>> check) {
    ModuleSpec spec;
    try {
      spec = context.renderer().shipped(inputs, node);
    } catch (ProblemException e) {
      return Optional.of(UnfitReason.of(e.problems().getFirst(), node));
    }
    return check.apply(spec);
  }

  static Optional<UnfitReason> ofRuntimes(Collection<ServiceSpec> services, NodeState node) {
    return services.stream()
        .map(service -> service.shape().runtime())
        .filter(
            runtime -> node.lastReport().capacity().filter(it -> it.isSilent(runtime)).isPresent())
        .findFirst()
        .map(kind -> UnfitReason.of(kind.outage()));
  }

  private Optional<UnfitReason> ofRoom(ModuleSpec spec, NodeState node) {
    String name = node.name();
    return ofClaims(PortAndNameClaims.of(context.owner(name), spec, inputs.controls()), List.of())
        .or(() ->
            ResourceReservations.shortage(
                ResourceReservations.of(spec, inputs.controls()),
                occupancy.own().getOrDefault(name, CpuAndMemory.NONE),
                occupancy.on(name),
                node));
  }

  /** {@code own} are those that the module's services have made on the same node. */
  Optional<UnfitReason> ofClaims(List<PortOrNameClaim> all, List<PortOrNameClaim> own) {
    for (PortOrNameClaim wanted : all) {
      Optional<PortOrNameClaim> rival =
          Stream.concat(
                  claims.getOrDefault(wanted.node(), List.of()).stream(),
                  own.stream().filter(each -> !each.key().equals(wanted.key())))
              .filter(wanted::clashesWith)
              .findFirst();
      if (rival.isPresent()) {
        ModuleId holder = rival.get().holder();
        return Optional.of(
            UnfitReason.of(wanted.subject() + " is taken")
                .detailed(
                    "by "
                        + (holder.org().equals(wanted.holder().org())
                            ? holder.name()
                            : "another org")));
      }
    }
    return Optional.empty();
  }

  /** A setting that has only per-node values limits the module to nodes that have one. */
  Optional<UnfitReason> ofSettings(String node) {
    SettingValues settings = inputs.settings();
    List<String> unsupplied = SettingOperationPlanner.unsupplied(context.template(inputs));
    return settings.pending(unsupplied, node).stream()
        .filter(name -> settings.byNode().values().stream().anyMatch(own -> own.containsKey(name)))
        .findFirst()
        .map(name -> UnfitReason.of("the setting " + name + " has no value there"));
  }

  private boolean needsOtherImages(NodeState node) {
    ResolvedImages images = inputs.images();
    return images.platform() != null
        && !images.sources().isEmpty()
        && node.lastReport()
            .capacity()
            .map(NodeCapabilities::platform)
            .filter(platform -> images.variant(platform).byService().isEmpty())
            .isPresent();
  }

  private double reservedShare(NodeState node) {
    CpuAndMemory reserved = occupancy.on(node.name()).reserved();
    CpuAndMemory all =
        node.lastReport()
            .capacity()
            .map(NodeCapabilities::resources)
            .orElse(CpuAndMemory.NONE)
            .atLeast(new CpuAndMemory(1, 1));
    return Math.max(
        (double) reserved.nanoCpus() / all.nanoCpus(), (double) reserved.memory() / all.memory());
  }
}
