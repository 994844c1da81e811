package dev.muster.planner.admission;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.DATA_LEFT_BEHIND;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.Order;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.data.ModuleData;
import dev.muster.planner.placement.AssignmentDataFinder;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.DataMountChanges;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Refuses to separate a service from its data without {@code --leave-data}. */
record DataLeftBehindCheck(
    ModuleState state, NodeStatesSnapshot fleet, DryRunAndOverrides consent) {
  private static final String FLAG = "--leave-data";

  /** The scheduler has kept the services of a {@code spread} module on the nodes of their data. */
  List<Problem> check(
      RequestedChange change,
      DeploymentInputs before,
      List<ModuleWorkload> drafts,
      boolean spread) {
    if (consent.leavesDataBehind()) {
      return List.of();
    }
    if (spread) {
      return change.has(ChangePlanningRule.EDITS_MOUNTS)
          ? DataMountChanges.across(state, fleet, drafts).map(this::refusal).toList()
          : List.of();
    }
    Map<String, ModuleWorkload> byNode = new HashMap<>();
    drafts.forEach(draft -> byNode.put(draft.owner().node(), draft));
    List<Problem> problems = new ArrayList<>();
    for (Assignment assignment : state.assignments().values()) {
      ModuleWorkload draft = byNode.get(assignment.node());
      if (draft != null) {
        if (change.has(ChangePlanningRule.EDITS_MOUNTS)) {
          new DataMountChanges(assignment.order(), fleet, draft)
              .all()
              .forEach(move -> problems.add(refusal(move)));
        }
      } else if (isLeaving(assignment, before, drafts)
          && AssignmentDataFinder.of(assignment.order(), fleet).isPresent()) {
        Problem refusal =
            refusal(
                state.id() + " has data on " + assignment.node() + ", which would stay behind",
                (isFoundRunning(assignment, before)
                        ? "It has been there since the backup: keep that node, with --on or --spread. "
                        : "")
                    + "`data move` takes it along. Go on without it only if the module can do without.");
        problems.add(
            before.placement().includes(assignment.node())
                    && !ModuleData.isLeftBehind(assignment.order(), fleet)
                ? refusal.offeringFirst(move(assignment.node(), before, drafts))
                : refusal);
      }
    }
    return problems;
  }

  private String move(String from, DeploymentInputs before, List<ModuleWorkload> drafts) {
    Stream<String> to =
        drafts.stream()
            .map(draft -> draft.owner().node())
            .filter(not(before.placement()::includes))
            .limit(1)
            .flatMap(node -> Stream.of("--to", node));
    return state
        .id()
        .command("data move", Stream.concat(Stream.of("--from", from), to).toArray(String[]::new));
  }

  /** A module that was taken down leaves its data only by coming up somewhere else. */
  private boolean isLeaving(
      Assignment assignment, DeploymentInputs before, List<ModuleWorkload> drafts) {
    return isFoundRunning(assignment, before)
        || (before.placement().isNowhere()
            ? !drafts.isEmpty() && state.installation().lastNodes().contains(assignment.node())
            : before.placement().includes(assignment.node()));
  }

  /** After a restore, the module may be on a node that the backup does not have it on. */
  private boolean isFoundRunning(Assignment assignment, DeploymentInputs before) {
    Order order = assignment.order();
    return order.isFrozen()
        && order.services().isEmpty()
        && !before.placement().includes(assignment.node())
        && AssignmentReportLookup.replicas(fleet, order.owner()).findAny().isPresent();
  }

  private Problem refusal(DataMountChanges.Move move) {
    return refusal(
            move.message(),
            "Put the mount back, or run `muster up` from the first folder. Go on only if you have copied the data there, or can do without it.")
        .withKey("services." + move.service() + ".volumes");
  }

  private Problem refusal(String message, String hint) {
    return Problem.of(DATA_LEFT_BEHIND, message)
        .withHint(hint + " That takes " + FLAG + ".")
        .withFixes(consent.retry(FLAG));
  }
}
