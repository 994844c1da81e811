package dev.muster.planner.admission;

import dev.muster.model.state.Assignment;
import dev.muster.model.state.AutoPlacement;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.Installation;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.PlacedImageJob;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.planner.placement.AssignmentDataFinder;
import dev.muster.planner.placement.ServiceDataFinder;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.NameSetMath;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a node out of a module's state, as if the module had never been there. No order is sent.
 */
public final class NodeFromModuleRemover {
  private final String node;
  private final boolean replaceable;
  private final List<String> stateful;

  private NodeFromModuleRemover(String node, boolean replaceable, List<String> stateful) {
    this.stateful = stateful;
    this.node = node;
    this.replaceable = replaceable;
  }

  /** Whether the module runs on the node, is about to, or has not finished leaving it. */
  public static boolean isAssigned(ModuleState state, String node) {
    Assignment assignment = state.assignments().get(node);
    return InputsUpdater.projected(state).placement().includes(node)
        || (assignment != null && (!assignment.order().removes() || assignment.awaitsRemoval()));
  }

  /** If Muster chose the node, it later chooses another, unless the module had data there. */
  public static ModuleState without(String node, ModuleState state, NodeStatesSnapshot fleet) {
    List<String> stateful =
        Optional.ofNullable(state.assignments().get(node)).stream()
            .flatMap(each -> each.order().services().keySet().stream())
            .filter(service -> new ServiceDataFinder(state, fleet).inUse(service, node).isPresent())
            .toList();
    return new NodeFromModuleRemover(
            node, AssignmentDataFinder.of(state, node, fleet).isEmpty(), stateful)
        .from(state);
  }

  private ModuleState from(ModuleState state) {
    Installation installation = state.installation();
    SortedMap<String, Assignment> assignments = new TreeMap<>(state.assignments());
    assignments.remove(node);
    PlacedImageJob job = state.job();
    return new ModuleState(
        installation
            .withInputs(from(installation.inputs()))
            .withPassed(from(installation.passed())),
        assignments,
        state.deployments().stream().map(this::from).toList(),
        job != null && job.node().equals(node) ? null : job);
  }

  private Deployment from(Deployment deployment) {
    DeploymentProgressState attempt = deployment.attempt();
    return deployment
        .withChanges(deployment.changes().stream().map(this::from).toList())
        .withAttempt(
            attempt == null
                ? null
                : attempt
                    .withInputs(from(unmoved(deployment)))
                    .withFallback(from(attempt.fallback()))
                    .withTouched(from(attempt.touched()))
                    .withTransfer(
                        attempt.transfer() == null
                            ? null
                            : attempt.transfer().withOther(from(attempt.transfer().other()))));
  }

  /** A module that was moving to the node keeps its old node, or it would have neither. */
  private DeploymentInputs unmoved(Deployment deployment) {
    DeploymentProgressState attempt = deployment.started();
    DeploymentInputs inputs = attempt.inputs();
    if (inputs.layout() != null) {
      return deployment.onlyMoves()
              && deployment.destinations().contains(node)
              && attempt.phase() == DeploymentProgressState.Phase.SENDING
          ? attempt.fallback()
          : inputs;
    }
    String stays =
        deployment.changes().stream()
            .flatMap(change ->
                change instanceof RequestedChange.Move move && move.to().contains(node)
                    ? move.from().stream()
                    : Stream.empty())
            .filter(left ->
                !attempt.touched().contains(left)
                    && !inputs.placement().includes(left)
                    && attempt.fallback().placement().includes(left))
            .findFirst()
            .orElse(null);
    if (stays == null) {
      return inputs;
    }
    SortedMap<String, SortedMap<String, ProviderLink>> links =
        new TreeMap<>(inputs.wired().links());
    Optional.ofNullable(attempt.fallback().wired().links().get(stays))
        .ifPresent(own -> links.put(stays, own));
    SortedSet<String> nodes = from(inputs.placement().nodes());
    nodes.add(stays);
    return inputs.withWired(new ResolvedWiring(links, inputs.wired().mesh())).withNodes(nodes);
  }

  private RequestedChange from(RequestedChange change) {
    return switch (change) {
      case RequestedChange.Up up ->
          up.withNodes(from(up.nodes()))
              .withAny(from(up.any(), up.nodes()))
              .withLayout(from(up.layout()));
      case RequestedChange.Assign assign when assign.node().equals(node) ->
          new RequestedChange.Unassign(node);
      case RequestedChange.Move move when move.to().contains(node) || move.from().contains(node) ->
          new RequestedChange.Move(new TreeSet<>(), new TreeSet<>(), null);
      case RequestedChange.Move move ->
          new RequestedChange.Move(move.from(), move.to(), from(move.layout()));
      case RequestedChange.Transfer transfer ->
          new RequestedChange.Transfer(transfer.parts(), from(transfer.inputs()), transfer.code());
      default -> change;
    };
  }

  private DeploymentInputs from(DeploymentInputs inputs) {
    // What was built goes with the last node that had it.
    boolean last = inputs.placement().includes(node) && inputs.placement().nodes().size() == 1;
    return inputs
        .withImages(inputs.images().withoutUnpullable(_ -> last))
        .withCarried(from(inputs.carried()))
        .withNodes(from(inputs.placement().nodes()))
        .withAny(from(inputs.any(), inputs.placement().nodes()))
        .withLayout(from(inputs.layout()));
  }

  private @Nullable Layout from(@Nullable Layout layout) {
    return layout == null ? null : layout.without(node, stateful);
  }

  private @Nullable AutoPlacement from(@Nullable AutoPlacement any, SortedSet<String> nodes) {
    return any != null && (any.named().contains(node) || (nodes.contains(node) && !replaceable))
        ? any.without(node)
        : any;
  }

  private SortedSet<String> from(SortedSet<String> nodes) {
    return NameSetMath.minus(nodes, List.of(node));
  }
}
