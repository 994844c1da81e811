package dev.muster.controller.placement;

import static dev.muster.model.ProblemCode.MODULE_BUSY;
import static dev.muster.model.ProblemCode.SUPERSEDED;

import dev.muster.controller.rollout.ChangeSubmission;
import dev.muster.controller.rollout.NodePreflightFindings;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.controller.state.ModuleWriter;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Event;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.placement.EvictionPlanner;
import dev.muster.planner.placement.FailedMoves;
import dev.muster.planner.placement.LostNodes;
import dev.muster.planner.placement.MovePlan;
import dev.muster.planner.rollout.ModuleStateTransition;
import dev.muster.planner.rollout.Rollout;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.store.Tx;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Checks one module within one transaction, and starts a move if one is due. */
record ModuleMover(Tx tx, NodeStatesSnapshot fleet, Instant now) {
  /** The module's state after the check. */
  record Result(ModuleState state, MovePlan relocation, List<Condition> conditions) {
    boolean isUnfinished() {
      // A node may have joined while a spread module waits for the operator.
      return !conditions.isEmpty()
          || (state.installation().hold() != null && state.installation().inputs().layout() != null)
          || state.assignments().values().stream().anyMatch(Assignment::awaitsRemoval);
    }
  }

  /** {@code pausing} is true during the back-off after a failed move. */
  Result check(
      Installation installation,
      LostNodes lostNodes,
      Supplier<FailedMoves> backoff,
      boolean pausing) {
    ModuleState state = settled(load(installation));
    ChangeSubmission submission =
        new ChangeSubmission(tx, state, fleet, DryRunAndOverrides.PLAIN, now);
    MovePlan relocation =
        new EvictionPlanner(
                state, ModuleContextFactory.of(tx, state.installation(), fleet), lostNodes)
            .decide(backoff, pausing);
    state = withoutBlockingCanary(state, relocation);
    if (relocation.moves()) {
      RequestedChange.Move move =
          new RequestedChange.Move(relocation.from(), relocation.to(), relocation.layout());
      ChangeSubmission.Planned planned;
      try {
        planned = submission.propose(move);
      } catch (ProblemException.Refusal e) {
        MovePlan refused = relocation.refused(e.problems().getFirst());
        return new Result(state, refused, refused.conditions(state, fleet, now));
      }
      tx.events()
          .add(
              Event.about(
                  state.id(), "module.moving", Event.Level.INFO, describe(state.id(), move), now));
      planned.submit(NodePreflightFindings.NONE);
      state = StoredModuleFinder.load(tx, state.id());
    }
    return new Result(state, relocation, relocation.conditions(state, fleet, now));
  }

  /** Skips the orders where it can: a module placed by name may be on a thousand nodes. */
  private ModuleState load(Installation installation) {
    ModuleState outline = tx.modules().outline(installation);
    boolean named =
        !installation.inputs().placement().isAutomatic()
            && !InputsUpdater.projected(outline).placement().isAutomatic();
    boolean draining = fleet.nodes().values().stream().anyMatch(node -> node.node().draining());
    boolean mayLinger = outline.isIdle() && !tx.assignments().haveAllPassed(installation);
    boolean mayBeLeaving = draining && (!outline.isIdle() || installation.hold() != null);
    return named && !mayLinger && !mayBeLeaving ? outline : tx.modules().load(installation);
  }

  /** A canary can wait for days, and replicas that have to leave a node cannot. */
  private ModuleState withoutBlockingCanary(ModuleState state, MovePlan relocation) {
    List<String> left =
        relocation.stays().stream()
            .filter(stay -> stay.why().is(MODULE_BUSY))
            .flatMap(stay -> Stream.ofNullable(stay.node()))
            .toList();
    if (state.canary().isEmpty() || left.isEmpty()) {
      return state;
    }
    ModulePlanningContext context = ModuleContextFactory.of(tx, state.installation(), fleet);
    Problem why =
        Problem.of(
            SUPERSEDED, "the canary was ended, so that replicas can leave " + Words.some(left));
    ModuleWriter.save(tx, state, Rollout.fail(state, List.of(why), context, now), context, now);
    return StoredModuleFinder.load(tx, state.id());
  }

  private ModuleState settled(ModuleState state) {
    if (state.assignments().values().stream().noneMatch(Assignment::awaitsRemoval)
        || !state.isIdle()) {
      return state;
    }
    ModulePlanningContext context = ModuleContextFactory.of(tx, state.installation(), fleet);
    ModuleStateTransition transition = Rollout.settle(state, context, now);
    if (!transition.state().equals(state)) {
      ModuleWriter.save(tx, state, transition, context, now);
    }
    return transition.state();
  }

  private String describe(ModuleId module, RequestedChange.Move move) {
    List<String> from =
        move.from().stream()
            .map(node ->
                node
                    + (fleet.node(node).node().draining()
                        ? " (draining)"
                        : fleet.node(node).isAway() ? " (lost)" : ""))
            .toList();
    if (move.layout() != null) {
      return module
          + (from.isEmpty() && move.to().isEmpty()
              ? " changes the nodes on which its ports answer"
              : " moves replicas")
          + (from.isEmpty() ? "" : " from " + Words.some(from))
          + (move.to().isEmpty() ? "" : " to " + Words.some(move.to()));
    }
    return module
        + (from.isEmpty() ? " lacks a node, and goes" : " moves from " + Words.some(from))
        + " to "
        + Words.some(move.to());
  }
}
