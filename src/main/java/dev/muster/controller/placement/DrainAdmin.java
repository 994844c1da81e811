package dev.muster.controller.placement;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CONTROLLER_LISTENING;
import static dev.muster.model.ProblemCode.INVALID_GRACE;
import static dev.muster.model.ProblemCode.NOT_DRAINING;

import dev.muster.controller.core.BetweenPassesRunner;
import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Event;
import dev.muster.model.state.GracePeriod;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.DrainResult;
import dev.muster.planner.placement.MovePlan;
import dev.muster.planner.placement.StayReason;
import dev.muster.store.Store;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Implements {@code node drain}, {@code node undrain} and {@code node grace}. */
public final class DrainAdmin {
  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private final BetweenPassesRunner lock;
  private final LostOrDrainingNodeLoop placementLoop;
  private final Supplier<ClockReading> clock;

  public DrainAdmin(
      Store store,
      NodeRegistry registry,
      ChangeSignal signal,
      BetweenPassesRunner lock,
      LostOrDrainingNodeLoop placementLoop,
      Supplier<ClockReading> clock) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
    this.lock = lock;
    this.placementLoop = placementLoop;
    this.clock = clock;
  }

  /** Marks the node and starts the possible moves. Repeating it retries failed moves at once. */
  public DrainResult drain(String name, MeshAdminRequest.Drain request) {
    return lock.betweenPasses(() -> {
      NodeState node = known(name);
      if (request.dryRun()) {
        SortedMap<String, NodeState> nodes = new TreeMap<>(registry.fleet().nodes());
        nodes.put(
            name, new NodeState(node.node().withDraining(true), node.reach(), node.lastReport()));
        DrainResult plan = rehearse(name, new NodeStatesSnapshot(nodes), true);
        return plan.withOutcome(
            !plan.problems().isEmpty()
                ? ChangeOutcome.FAILED
                : node.node().draining() && plan.outcome() == ChangeOutcome.DONE
                    ? ChangeOutcome.UNCHANGED
                    : ChangeOutcome.PLANNED);
      }
      boolean marked = mark(node.node(), true);
      NodeStatesSnapshot fleet = registry.fleet();
      List<ModuleId> modules = store.read(tx -> tx.placement().modulesOn(name));
      modules.forEach(placementLoop::endPause);
      signal.changedAndWake();
      DrainResult drain =
          resultOf(
              name,
              modules,
              fleet,
              true,
              module -> placementLoop.process(module, fleet, clock.get()));
      return !marked && drain.outcome() == ChangeOutcome.DONE
          ? drain.withOutcome(ChangeOutcome.UNCHANGED)
          : drain;
    });
  }

  /** A drain's progress. It lists only the modules that are still on the node. */
  public DrainResult progress(String name) {
    return lock.betweenPasses(() -> {
      if (!known(name).node().draining()) {
        throw Problem.of(NOT_DRAINING, name + " is not being drained")
            .withFixes("muster node drain " + name)
            .exception();
      }
      return rehearse(name, registry.fleet(), false);
    });
  }

  /** Nothing moves back, and a move that is under way goes on. */
  public AccessChangeResult undrain(String name, MeshAdminRequest.Drain request) {
    return lock.betweenPasses(() -> {
      Node node = known(name).node();
      if (!node.draining() || request.dryRun()) {
        return AccessChangeResult.of(
            node.draining() ? ChangeOutcome.PLANNED : ChangeOutcome.UNCHANGED, name);
      }
      mark(node, false);
      return AccessChangeResult.of(ChangeOutcome.DONE, name);
    });
  }

  public GracePeriod grace() {
    return lock.betweenPasses(placementLoop::grace);
  }

  public AccessChangeResult setGrace(MeshAdminRequest.SetGrace request) {
    GracePeriod next = request.grace();
    if (next.seconds() < 0 || next.seconds() > GracePeriod.LONGEST.toSeconds()) {
      throw Problem.of(INVALID_GRACE, "a grace period has to be from 0s to a year")
          .withHint("To turn automatic moves off, run `muster node grace off`.")
          .exception();
    }
    String name = "grace";
    return lock.betweenPasses(() -> {
      if (next.equals(grace()) || request.dryRun()) {
        return AccessChangeResult.of(
            next.equals(grace()) ? ChangeOutcome.UNCHANGED : ChangeOutcome.PLANNED, name);
      }
      placementLoop.graceChanged();
      store.update(tx -> tx.placement().save(next));
      signal.changedAndWake();
      return AccessChangeResult.of(ChangeOutcome.DONE, name);
    });
  }

  private boolean mark(Node node, boolean draining) {
    if (node.draining() == draining) {
      return false;
    }
    String name = node.name();
    Event event =
        Event.aboutNode(
            name,
            draining ? "node.draining" : "node.undrained",
            "node " + name + (draining ? " is being drained" : " takes modules again"),
            clock.get().wall());
    registry.enrol(node.withDraining(draining), tx -> tx.events().add(event));
    return true;
  }

  private DrainResult rehearse(String name, NodeStatesSnapshot fleet, boolean asked) {
    return store.read(tx ->
        resultOf(
            name,
            tx.placement().modulesOn(name),
            fleet,
            false,
            module -> placementLoop.rehearse(tx, module, fleet, clock.get(), asked)));
  }

  private DrainResult resultOf(
      String node,
      List<ModuleId> modules,
      NodeStatesSnapshot fleet,
      boolean stored,
      Function<ModuleId, Optional<ModuleMover.Result>> check) {
    if (!placementLoop.hasHeardNodes(fleet)) {
      Problem why =
          Problem.of(
              CONTROLLER_LISTENING,
              "the controller has just started, and has yet to hear from every node");
      return DrainResult.of(
          node,
          modules.stream().map(module -> staying(module, DrainResult.State.WAITING, why)).toList());
    }
    return DrainResult.of(
        node,
        modules.stream()
            .flatMap(module ->
                check.apply(module).flatMap(result -> row(node, result, fleet, stored)).stream())
            .toList());
  }

  /** Unless {@code stored}, the move was a dry run and has no deployment number. */
  private static Optional<DrainResult.Row> row(
      String node, ModuleMover.Result result, NodeStatesSnapshot fleet, boolean stored) {
    ModuleId module = result.state().id();
    MovePlan begun = result.relocation();
    Optional<StayReason> stay =
        begun.stays().stream()
            .filter(each -> node.equals(each.node()))
            .min(Comparator.comparing(each -> each.state() == DrainResult.State.STAYS));
    // A spread module's other services move, though one stays.
    if (stay.isPresent() && !begun.from().contains(node)) {
      return Optional.of(staying(module, stay.get().state(), stay.get().problem(module, fleet)));
    }
    if (begun.from().contains(node)) {
      Integer number = stored ? result.state().installation().deployments() : null;
      return Optional.of(moving(module, List.copyOf(begun.to()), number));
    }
    return result.state().deployments().stream()
        .filter(each -> !begun.moves() && each.stage() != DeploymentStage.DEFERRED)
        .findFirst()
        .map(open -> moving(module, open.destinations(), open.number()));
  }

  private static DrainResult.Row staying(ModuleId module, DrainResult.State state, Problem why) {
    return new DrainResult.Row(module.org(), module.name(), state, List.of(), null, why);
  }

  private static DrainResult.Row moving(
      ModuleId module, List<String> to, @Nullable Integer number) {
    return new DrainResult.Row(
        module.org(), module.name(), DrainResult.State.MOVING, to, number, null);
  }

  private NodeState known(String name) {
    NodeStatesSnapshot fleet = registry.fleet();
    return fleet.node(fleet.known(name));
  }
}
