package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.MODULE_BUSY;
import static dev.muster.model.ProblemCode.MODULE_HELD;
import static dev.muster.model.ProblemCode.PLACED_BY_NAME;
import static dev.muster.model.ProblemCode.PROVIDER_NOT_READY;
import static dev.muster.model.ProblemCode.STATEFUL;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.DrainResult;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModuleHoldRules;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.NameSetMath;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides which of a module's assignments are to move, and why the others do not. */
public final class EvictionPlanner {
  private final ModuleState state;
  private final ModulePlanningContext context;
  private final LostNodes lostNodes;
  private final NodeStatesSnapshot fleet;
  private final DeploymentInputs inputs;
  private final List<StayReason> stays = new ArrayList<>();

  public EvictionPlanner(ModuleState state, ModulePlanningContext context, LostNodes lostNodes) {
    this.state = state;
    this.context = context;
    this.lostNodes = lostNodes;
    this.fleet = context.fleet();
    this.inputs = InputsUpdater.projected(state);
  }

  /** {@code pausing} says that the pause after a failed move has not ended. */
  public MovePlan decide(Supplier<FailedMoves> backoff, boolean pausing) {
    if (inputs.layout() != null) {
      return inputs.layout().parked() ? MovePlan.none(stays) : ofSpread(backoff, pausing);
    }
    SortedSet<String> nodes = new TreeSet<>(inputs.placement().nodes());
    state.running().forEach(each -> nodes.add(each.node()));
    List<String> leaving = new ArrayList<>();
    for (String node : nodes) {
      if (isAffected(node)) {
        if (inputs.placement().includes(node)) {
          obstacle(node).ifPresentOrElse(stays::add, () -> leaving.add(node));
        } else {
          unfinished(node).ifPresent(stays::add);
        }
      }
    }
    int vacancies = inputs.any() == null ? 0 : inputs.any().vacancies(inputs.placement().nodes());
    Optional<StayReason> delay = vacancies == 0 ? Optional.empty() : delay(null);
    delay.ifPresent(stays::add);
    if (leaving.isEmpty() && (vacancies == 0 || delay.isPresent())) {
      return MovePlan.none(stays);
    }
    MovePlan found =
        new MoveTargetChooser(
                context, inputs, context.meshView().occupancy(state.id()), backoff.get(), pausing)
            .choose(leaving, delay.isPresent() ? 0 : vacancies);
    return new MovePlan(
        found.from(), found.to(), Stream.concat(stays.stream(), found.stays().stream()).toList());
  }

  /** Each service of a spread module moves or stays by itself. */
  private MovePlan ofSpread(Supplier<FailedMoves> backoff, boolean pausing) {
    SortedSet<String> leaving = new TreeSet<>();
    for (String node :
        NameSetMath.plus(
            inputs.placement().nodes(), state.running().stream().map(Assignment::node).toList())) {
      if (isAffected(node)) {
        if (inputs.placement().includes(node)) {
          doubt(node)
              .or(() -> absentProvider(node))
              .ifPresentOrElse(stays::add, () -> leaving.add(node));
        } else {
          unfinished(node).ifPresent(stays::add);
        }
      }
    }
    Optional<StayReason> delay = delay(null);
    if (delay.isPresent() && leaving.isEmpty()) {
      return MovePlan.none(stays);
    }
    MovePlan found = new SpreadMovePlanner(state, context).decide(leaving, backoff.get(), pausing);
    if (delay.isPresent()) {
      // A deployment that is under way may be the one that takes the rest off the node.
      leaving.stream()
          .filter(node -> found.from().contains(node) || hasMoreThanPlaced(node))
          .forEach(node -> delay(node).ifPresent(stays::add));
    } else {
      leaving.stream()
          .filter(node -> !found.from().contains(node) && hasMoreThanPlaced(node))
          .forEach(node -> unfinished(node).ifPresent(stays::add));
    }
    stays.addAll(found.stays());
    return delay.isPresent()
        ? MovePlan.none(stays)
        : new MovePlan(found.from(), found.to(), stays, found.layout());
  }

  private boolean hasMoreThanPlaced(String node) {
    Assignment assignment = state.assignments().get(node);
    return assignment != null
        && fleet.node(node).isReady()
        && (assignment.order().services().keySet().stream()
                .anyMatch(service -> !inputs.placement().has(service, node))
            || (!assignment.passed() && underWay().filter(Deployment::onlyMoves).isPresent()));
  }

  /** An unreachable node does not affect modules placed there by name: it has its own condition. */
  private boolean isAffected(String name) {
    NodeState node = fleet.node(name);
    boolean floats =
        inputs.layout() != null || (inputs.any() != null && !inputs.any().named().contains(name));
    return node.node().draining()
        || (floats
            && (lostNodes.lost().contains(name)
                || (lostNodes.doubt() != null && node.reach() == NodeState.Reach.UNREACHABLE)));
  }

  private Optional<StayReason> obstacle(String node) {
    return fixedReason(node)
        .map(why -> new StayReason(node, DrainResult.State.STAYS, why))
        .or(() -> doubt(node))
        .or(() -> delay(node))
        .or(() -> absentProvider(node));
  }

  private Optional<Problem> fixedReason(String node) {
    if (!inputs.placement().isMovableFrom(node)) {
      return Optional.of(
          Problem.of(PLACED_BY_NAME, "it was placed there by name or label")
              .withHint(
                  "Only what is placed with `up --any` or `--spread` moves by itself. `muster data move` or `node drain --with-data` moves one that has data."));
    }
    return AssignmentDataFinder.of(state, node, fleet)
        .map(what ->
            Problem.of(STATEFUL, "it has data there (" + what + ")")
                .withHint(
                    "`muster data move` or `node drain --with-data` takes that along, and `muster up --leave-data` on its folder goes without it."))
        .or(() -> new WiringConstraints(context, inputs).naming(node));
  }

  /** A drain is the operator's decision, so it holds even when outages are in doubt. */
  private Optional<StayReason> doubt(String node) {
    Problem doubt = lostNodes.doubt();
    if (doubt == null || lostNodes.busDown() || fleet.node(node).node().draining()) {
      return Optional.empty();
    }
    return stuck(
        node,
        doubt
            .withHint("If " + node + " is really down, drain it.")
            .withFixes("muster node drain " + node));
  }

  private Optional<StayReason> delay(@Nullable String node) {
    if (lostNodes.busDown()) {
      return stuck(node, requireNonNull(lostNodes.doubt()));
    }
    return underWay()
        .map(open ->
            new StayReason(
                node,
                DrainResult.State.WAITING,
                Problem.of(MODULE_BUSY, "it waits for deployment " + open.number() + " to end")
                    .withFixes(state.id().command("wait"))))
        .or(() -> held(node));
  }

  /** A held module does not move: the operator must first choose its version. */
  private Optional<StayReason> held(@Nullable String node) {
    DeploymentStage hold = state.installation().hold();
    if (hold == null) {
      return Optional.empty();
    }
    String message =
        "its last deployment "
            + (hold == DeploymentStage.PAUSED ? "paused" : "failed")
            + ", and it waits for you";
    List<String> fixes = ModuleHoldRules.problem(state.installation()).fixes();
    return stuck(node, Problem.of(MODULE_HELD, message).withFixes(fixes));
  }

  /** An unreachable proxy would keep sending traffic to the node after the module left it. */
  private Optional<StayReason> absentProvider(String node) {
    for (Map.Entry<String, ProviderLink> link : inputs.wired().on(node).entrySet()) {
      Provider provider = link.getValue().provider();
      if (fleet.node(node).isReady()
          && fleet.node(provider.node()).isAway()
          && !context.renderer().with(inputs, node, link.getKey()).isEmpty()) {
        String message =
            "its provider of %s, %s, is unreachable and could not be told"
                .formatted(link.getKey(), provider.seenFrom(state.id().org()));
        return stuck(node, Problem.of(PROVIDER_NOT_READY, message));
      }
    }
    return Optional.empty();
  }

  private static Optional<StayReason> stuck(@Nullable String node, Problem why) {
    return Optional.of(new StayReason(node, DrainResult.State.STUCK, why));
  }

  /** For a node that the module is already leaving. Only a blocked deployment is reported. */
  private Optional<StayReason> unfinished(String node) {
    Optional<Deployment> open = underWay();
    if (open.isPresent()) {
      return open.filter(each -> each.stage().compareTo(DeploymentStage.PREPARING) <= 0)
          .flatMap(each -> each.problems().stream().findFirst())
          .map(why -> new StayReason(node, DrainResult.State.WAITING, why));
    }
    return held(node)
        .or(() ->
            state
                .active()
                .flatMap(deferred -> deferred.problems().stream().findFirst())
                .flatMap(why ->
                    stuck(
                        node, why.restated("its deployment is deferred, since " + why.message()))));
  }

  /** A deferred deployment does not count, since a move supersedes it. */
  private Optional<Deployment> underWay() {
    return state.deployments().stream()
        .filter(each -> each.stage().isOpen() && each.stage() != DeploymentStage.DEFERRED)
        .findFirst();
  }
}
