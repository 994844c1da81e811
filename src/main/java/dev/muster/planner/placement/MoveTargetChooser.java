package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NO_ROOM;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.NodeOccupancy;
import dev.muster.model.view.DrainResult;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds a node for each assignment that must move. Each moves even if others find none. */
final class MoveTargetChooser {
  private final ModulePlanningContext context;
  private final DeploymentInputs inputs;
  private final FailedMoves backoff;
  private final boolean pausing;
  private final NodeRanker filter;
  private final WiringConstraints constraints;
  private final SortedSet<String> from = new TreeSet<>();
  private final SortedSet<String> to = new TreeSet<>();
  private final List<StayReason> stays = new ArrayList<>();

  /** By node, why it is unfit for any of the moving assignments. */
  private final Map<String, Optional<UnfitReason>> unfit = new HashMap<>();

  MoveTargetChooser(
      ModulePlanningContext context,
      DeploymentInputs inputs,
      NodeOccupancy occupancy,
      FailedMoves backoff,
      boolean pausing) {
    this.context = context;
    this.inputs = inputs;
    this.backoff = backoff;
    this.pausing = pausing && !backoff.failed().isEmpty();
    this.filter = new NodeRanker(context, inputs, requireNonNull(inputs.any()).among(), occupancy);
    this.constraints = new WiringConstraints(context, inputs);
  }

  MovePlan choose(List<String> leaving, int vacancies) {
    List<String> ranked =
        filter.ranked().stream().sorted(Comparator.comparingLong(backoff::failuresOn)).toList();
    leaving.forEach(node -> find(node, ranked));
    int open = vacancies;
    while (open > 0 && find(null, ranked)) {
      open--;
    }
    return new MovePlan(from, to, stays);
  }

  private boolean find(@Nullable String source, List<String> ranked) {
    UnfitNodeSummary unfitNodes = filter.newUnfitNodes();
    boolean paused = false;
    for (String node : ranked) {
      Optional<UnfitReason> unfitReason = unfitReason(source, node);
      if (unfitReason.isPresent()) {
        if (!node.equals(source)) {
          unfitNodes.add(node, unfitReason.get());
        }
      } else if (pausing && (backoff.failuresOn(node) > 0 || !backoff.allowsAnother())) {
        paused = true;
        break;
      } else {
        to.add(node);
        Optional.ofNullable(source).ifPresent(from::add);
        return true;
      }
    }
    stays.add(
        new StayReason(
            source,
            DrainResult.State.STUCK,
            paused ? backoff.last(context.module()) : noRoom(unfitNodes)));
    return false;
  }

  private Optional<UnfitReason> unfitReason(@Nullable String source, String node) {
    if (inputs.placement().includes(node) || to.contains(node)) {
      return Optional.of(UnfitReason.of("running it already"));
    }
    return unfit
        .computeIfAbsent(
            node,
            _ -> filter.ofNewNode(node).or(() -> constraints.ofNeeds(node, staying(source), false)))
        .or(() -> source == null ? Optional.empty() : constraints.ofKept(source, node))
        .or(() ->
            constraints.ofConsumers(
                staying(source),
                node,
                each ->
                    context.fleet().node(each).isAway()
                        && (each.equals(source) || from.contains(each))));
  }

  /** The module's nodes after the moves so far, and without this one. */
  private SortedSet<String> staying(@Nullable String source) {
    SortedSet<String> nodes = new TreeSet<>(inputs.placement().nodes());
    nodes.addAll(to);
    nodes.removeIf(each -> from.contains(each) || each.equals(source));
    return nodes;
  }

  private static Problem noRoom(UnfitNodeSummary unfitNodes) {
    List<String> lines = unfitNodes.lines();
    return Problem.of(
            NO_ROOM,
            lines.isEmpty()
                ? "there is no other node"
                : "no other node fits; " + String.join("; ", lines))
        .withFixes(unfitNodes.cause().map(Problem::fixes).orElse(List.of()));
  }
}
