package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.BAD_REQUEST;
import static dev.muster.model.ProblemCode.FILES_NEEDED;
import static dev.muster.model.ProblemCode.NO_ROOM;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.state.AutoPlacement;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeOccupancy;
import dev.muster.model.state.NodeState;
import dev.muster.model.view.UpRequest;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Chooses the nodes for {@code up --any}. A module stays where it is as long as it fits. */
public record NodeChooser(
    ModuleState state, ModulePlanningContext context, UpRequest request, NodeOccupancy occupancy) {
  /** No node can have this name. */
  private static final String ELSEWHERE = "another node";

  /** Takes inputs with the current placement, and returns them with the chosen nodes. */
  public DeploymentInputs place(DeploymentInputs inputs) {
    AutoPlacement any = asked(inputs);
    requireFilesForOtherNodes(context, inputs);
    NodeRanker filter = new NodeRanker(context, inputs, any.among(), occupancy);
    any.among().stream()
        .filter(each -> request.any() != null && !each.contains("="))
        .forEach(filter.allowed()::known);
    UnfitNodeSummary unfitNodes = filter.newUnfitNodes();
    List<String> ranked = new ArrayList<>(filter.ranked());
    ranked.removeAll(any.named());

    SortedSet<String> chosen = new TreeSet<>();
    SortedSet<String> currentNodes = currentNodes(inputs);
    ranked.stream()
        .filter(currentNodes::contains)
        .sorted(
            Comparator.comparing((String node) -> !hasData(node))
                .thenComparing(node -> NodeRanker.ofState(context.fleet().node(node)).isPresent()))
        .forEach(node -> {
          if (chosen.size() < any.count()) {
            ofCurrentNode(filter, node)
                .ifPresentOrElse(
                    unfitReason -> unfitNodes.add(node, unfitReason), () -> chosen.add(node));
          }
        });
    WiringConstraints constraints = new WiringConstraints(context, inputs);
    for (String node : ranked) {
      if (chosen.size() < any.count() && !currentNodes.contains(node)) {
        filter
            .ofNewNode(node)
            .or(() ->
                constraints.ofNeeds(
                    node, chosen.stream().limit(1).toList(), request.consent().leavesDataBehind()))
            .ifPresentOrElse(
                unfitReason -> unfitNodes.add(node, unfitReason), () -> chosen.add(node));
      }
    }
    // A module that is short of a node already can still be updated on those that it has.
    int needed =
        request.any() != null
            ? any.count()
            : Math.max(
                1,
                any.count() - requireNonNull(inputs.any()).vacancies(inputs.placement().nodes()));
    if (chosen.size() < needed) {
      throw refusal(any, chosen, unfitNodes);
    }
    chosen.addAll(any.named());
    return inputs.withNodes(chosen).withAny(any);
  }

  private AutoPlacement asked(DeploymentInputs inputs) {
    Integer count = request.any();
    if (count == null) {
      return requireNonNull(inputs.any()).withParked(false);
    }
    if (count < 1 || request.adopt() != null) {
      throw Problem.of(BAD_REQUEST, "--any takes a count of 1 or more, and cannot go with --adopt")
          .exception();
    }
    return AutoPlacement.of(count, request.on());
  }

  /** The module may later move unattended, so its relative binds must be stored now. */
  static void requireFilesForOtherNodes(ModulePlanningContext context, DeploymentInputs inputs) {
    try {
      context.renderer().shipped(inputs.withLayout(null), ELSEWHERE);
    } catch (ProblemException e) {
      ProblemException.throwIfAny(
          e.problems().stream().filter(problem -> problem.is(FILES_NEEDED)).toList());
    }
  }

  /** A module that is down keeps only the nodes that have its data. */
  private SortedSet<String> currentNodes(DeploymentInputs inputs) {
    return inputs.placement().isNowhere()
        ? state.installation().lastNodes().stream()
            .filter(this::hasData)
            .collect(Collectors.toCollection(TreeSet::new))
        : inputs.placement().nodes();
  }

  /** Labels apply only if {@code --any} is given now. Data keeps a node unless it may be left. */
  private Optional<UnfitReason> ofCurrentNode(NodeRanker filter, String node) {
    Optional<UnfitReason> unchosen =
        request.any() == null ? Optional.empty() : filter.ofChoice(node);
    if (!hasData(node)) {
      return unchosen.or(() -> filter.ofCurrentNode(node));
    }
    return request.consent().leavesDataBehind()
        ? unchosen
            .or(() -> NodeRanker.ofState(context.fleet().node(node)).filter(_ -> isGoing(node)))
            .or(() -> filter.ofCurrentNode(node))
        : unchosen;
  }

  /** Whether the node is away or draining, and not merely awaited by a new controller. */
  private boolean isGoing(String node) {
    NodeState known = context.fleet().node(node);
    return known.isAway() || known.node().draining();
  }

  private boolean hasData(String node) {
    return AssignmentDataFinder.of(state, node, context.fleet()).isPresent();
  }

  private ProblemException refusal(
      AutoPlacement any, SortedSet<String> chosen, UnfitNodeSummary unfitNodes) {
    String fitting =
        chosen.isEmpty()
            ? "none fits"
            : "only " + Words.some(chosen) + (chosen.size() == 1 ? " fits" : " fit");
    List<String> lines = new ArrayList<>(unfitNodes.lines());
    lines.add(
        chosen.isEmpty()
            ? "Make room, or add a node with `muster node add NAME`."
            : "Make room, add a node with `muster node add NAME`, or ask for --any "
                + chosen.size()
                + ".");
    Problem problem =
        Problem.of(
                NO_ROOM,
                state.id() + " needs " + Words.count(any.count(), "node") + ", and " + fitting)
            .withHint(String.join("\n", lines));
    return ProblemException.of(
        Stream.concat(Stream.of(problem), unfitNodes.cause().stream()).toList());
  }
}
