package dev.muster.planner.admission;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.IMAGE_ON_ONE_NODE;
import static dev.muster.model.ProblemCode.NODE_DRAINING;
import static dev.muster.model.ProblemCode.OVERBOOKED;
import static dev.muster.model.ProblemCode.PLACEMENT_CHANGED;
import static dev.muster.model.ProblemCode.STATEFUL;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.state.AutoPlacement;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeLoad;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.placement.ResourceReservations;
import dev.muster.planner.placement.UnfitNodeSummary;
import dev.muster.planner.workload.InputsUpdater;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Supplier;

/** Warnings about where a change puts a module. */
public final class PlacementWarnings {
  private PlacementWarnings() {}

  public static List<Problem> of(
      ModuleState state,
      PlannedChange proposal,
      NodeStatesSnapshot fleet,
      Supplier<SortedMap<String, NodeLoad>> others) {
    List<Problem> warnings = new ArrayList<>();
    DeploymentInputs before = InputsUpdater.projected(state);
    DeploymentInputs after = proposal.inputs();
    List<String> draining =
        after.placement().nodes().stream()
            .filter(
                node -> !before.placement().includes(node) && fleet.node(node).node().draining())
            .toList();
    if (!draining.isEmpty()) {
      warnings.add(
          Problem.of(
              NODE_DRAINING,
              "%s goes to %s as asked, though that is being drained"
                  .formatted(state.id(), Words.some(draining))));
    }
    if (proposal.changesSomething()) {
      overbooked(state.id(), proposal, fleet, others).ifPresent(warnings::add);
      changedPlacement(state.id(), before, proposal).ifPresent(warnings::add);
    }
    if (proposal.change() instanceof RequestedChange.Up
        && after.any() != null
        && proposal.changesSomething()) {
      immobility(state.id(), proposal).ifPresent(warnings::add);
    }
    return warnings;
  }

  /** Overbooking is only a warning if the operator names the node, or the module has data there. */
  private static Optional<Problem> overbooked(
      ModuleId module,
      PlannedChange proposal,
      NodeStatesSnapshot fleet,
      Supplier<SortedMap<String, NodeLoad>> others) {
    SortedMap<String, CpuAndMemory> wanted = ResourceReservations.byNode(proposal.drafts());
    wanted
        .entrySet()
        .removeIf(entry ->
            entry.getValue().equals(CpuAndMemory.NONE)
                || fleet.node(entry.getKey()).lastReport().capacity().isEmpty());
    if (wanted.isEmpty()) {
      return Optional.empty();
    }
    SortedMap<String, NodeLoad> loads = others.get();
    UnfitNodeSummary unfitNodes = new UnfitNodeSummary(0);
    wanted.forEach((node, amount) ->
        ResourceReservations.shortage(
                amount,
                CpuAndMemory.NONE,
                loads.getOrDefault(node, NodeLoad.NONE),
                fleet.node(node))
            .ifPresent(unfitReason -> unfitNodes.add(node, unfitReason)));
    return unfitNodes.lines().isEmpty()
        ? Optional.empty()
        : Optional.of(
            Problem.of(OVERBOOKED, module + " reserves more than is left")
                .withHint(String.join("\n", unfitNodes.lines())));
  }

  private static Optional<Problem> changedPlacement(
      ModuleId module, DeploymentInputs before, PlannedChange proposal) {
    AutoPlacement was = before.any();
    AutoPlacement now = proposal.inputs().any();
    if (before.layout() != null && proposal.inputs().layout() == null) {
      return Optional.of(
          Problem.of(
              PLACEMENT_CHANGED,
              module + " is no longer spread: each of its nodes gets all of it"));
    }
    if (was == null
        || proposal.inputs().placement().isNowhere()
        || proposal.inputs().layout() != null) {
      return Optional.empty();
    }
    String text = null;
    if (now == null) {
      text = " is now placed by name, and no longer moves by itself";
    } else if (now.among().isEmpty() && !was.among().isEmpty()) {
      text = " may now go to any node: it was placed with " + was.flags();
    } else if (proposal.change() instanceof RequestedChange.Unassign && now.count() < was.count()) {
      text = " is now placed with " + now.flags() + ", so no node takes that one's place";
    } else if (proposal.change() instanceof RequestedChange.Assign(String node)
        && !now.equals(was)) {
      text = " stays on " + node + " by name, beside its " + now.flags();
    }
    return Optional.ofNullable(text).map(each -> Problem.of(PLACEMENT_CHANGED, module + each));
  }

  private static Optional<Problem> immobility(ModuleId module, PlannedChange proposal) {
    List<ServicePlan> plans = List.copyOf(proposal.drafts().getFirst().services().values());
    return plans.stream()
        .filter(ServicePlan::mountsData)
        .findFirst()
        .map(plan ->
            Problem.of(
                STATEFUL,
                "%s is stateful, so %s will not move by itself if its node is lost or drained"
                    .formatted(plan.name(), module)))
        .or(() ->
            plans.stream()
                .filter(plan -> proposal.drafts().size() == 1 && isLocalImage(plan))
                .findFirst()
                .map(plan ->
                    Problem.of(
                            IMAGE_ON_ONE_NODE,
                            "the image of "
                                + plan.name()
                                + " is in no registry, so if its node is lost, only a node that has"
                                + " it too can take over")
                        .withHint(
                            "Push it to a registry, or run " + module + " on two nodes or more.")));
  }

  private static boolean isLocalImage(ServicePlan plan) {
    ResolvedImage image = plan.image();
    ImageSource source = plan.spec().image();
    return image != null ? image.pullable() == null : source != null && source.build() != null;
  }
}
