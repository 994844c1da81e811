package dev.muster.planner.placement;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.NameSetMath;
import dev.muster.planner.workload.WorkloadRenderer;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/** Decides which replicas of a spread module move, and why the others do not. */
public record SpreadMovePlanner(ModuleState state, ModulePlanningContext context) {
  /**
   * Off lost and draining nodes, onto nodes that a global service lacks, and back within its
   * constraints.
   */
  MovePlan decide(SortedSet<String> leaving, FailedMoves backoff, boolean pausing) {
    boolean waits = pausing && !backoff.failed().isEmpty();
    DeploymentInputs inputs = InputsUpdater.projected(state);
    SpreadScheduler.Result result =
        SpreadScheduler.place(
            state,
            context,
            inputs,
            context.meshView().occupancy(state.id()),
            new SpreadScheduler.Request(
                null,
                false,
                leaving,
                node ->
                    waits && backoff.failuresOn(node) > 0
                        ? Optional.of(UnfitReason.of(backoff.last(state.id()), node))
                        : Optional.empty()));
    RequestedChange.Move move = moveTo(inputs, result.inputs());
    if (move.layout() == null) {
      return MovePlan.none(result.stays());
    }
    MovePlan plan = new MovePlan(move.from(), move.to(), result.stays(), move.layout());
    boolean again =
        move.to().isEmpty() || move.to().stream().anyMatch(node -> backoff.failuresOn(node) > 0);
    return waits && (again || !backoff.allowsAnother())
        ? plan.refused(backoff.last(state.id()))
        : plan;
  }

  /** The moves that even the nodes out; none if they are even. */
  public RequestedChange.Move rebalance() {
    DeploymentInputs inputs = InputsUpdater.projected(state);
    Set<String> draining =
        inputs.placement().nodes().stream()
            .filter(node -> context.fleet().node(node).node().draining())
            .collect(Collectors.toSet());
    SpreadScheduler.Result even =
        SpreadScheduler.place(
            state,
            context,
            inputs,
            context.meshView().occupancy(state.id()),
            new SpreadScheduler.Request(null, true, draining, _ -> Optional.empty()));
    // A layout that fits is worth more than an even one that does not.
    return moveTo(inputs, even.shortages().isEmpty() ? even.inputs() : inputs);
  }

  /** A move that changes nothing has no layout. */
  private RequestedChange.Move moveTo(DeploymentInputs inputs, DeploymentInputs placed) {
    Layout last = requireNonNull(inputs.layout());
    Layout next = requireNonNull(placed.layout());
    SortedSet<String> from = new TreeSet<>();
    SortedSet<String> to = new TreeSet<>();
    SortedMap<String, String> completed = new TreeMap<>(next.completed());
    for (String service : next.replicas().keySet()) {
      for (String node : NameSetMath.plus(last.of(service).keySet(), next.of(service).keySet())) {
        int gain =
            next.of(service).getOrDefault(node, -1) - last.of(service).getOrDefault(node, -1);
        if (gain != 0) {
          (gain > 0 ? to : from).add(node);
        }
      }
      String added =
          next.of(service).keySet().stream()
              .filter(not(last.of(service)::containsKey))
              .findFirst()
              .orElse(null);
      if (added != null) {
        completedRun(service, inputs, next, added).ifPresent(run -> completed.put(service, run));
      }
    }
    boolean moves =
        !(from.isEmpty() && to.isEmpty() && next.answering().equals(last.answering()))
            && !placed.placement().isNowhere();
    return new RequestedChange.Move(from, to, moves ? next.withCompleted(completed) : null);
  }

  /**
   * The run that a completed job would make on its new node with the same facts. A global job is
   * for each node, so it runs on a new one too.
   */
  private Optional<String> completedRun(
      String service, DeploymentInputs inputs, Layout next, String node) {
    WorkloadRenderer renderer = context.renderer();
    boolean global =
        requireNonNull(renderer.spec(inputs).services().get(service)).rules().isGlobal();
    BiFunction<DeploymentInputs, String, String> run =
        (of, on) -> requireNonNull(renderer.everyService(of, on).services().get(service)).run();
    return state.running().stream()
        .filter(each ->
            !global
                && inputs.placement().has(service, each.node())
                && AssignmentReportLookup.hasCompleted(context.fleet(), each, service))
        .filter(each ->
            requireNonNull(each.order().services().get(service))
                .run()
                .equals(run.apply(inputs, each.node())))
        .findFirst()
        .map(each -> {
          DeploymentInputs moved = inputs.spreadAs(next);
          SortedMap<String, SortedMap<String, ProviderLink>> links =
              new TreeMap<>(moved.wired().links());
          Optional.ofNullable(inputs.wired().links().get(each.node()))
              .ifPresent(own -> links.putIfAbsent(node, own));
          return run.apply(moved.withWired(new ResolvedWiring(links, moved.wired().mesh())), node);
        });
  }
}
