package dev.muster.controller.query;

import static java.util.Objects.requireNonNull;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ResourceOwner;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.AssignmentView.State;
import dev.muster.model.view.OrgOverview;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.health.AssignmentViews;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.store.table.NodePlanTable;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Builds the console's first page. Assignments get the same states as in {@code status}, but an
 * order is read only if the state needs it: decrypting all orders of a large fleet takes seconds.
 */
public final class OverviewQuery {
  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;

  public OverviewQuery(Store store, NodeRegistry registry, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
  }

  public OrgOverview of(String org) {
    return of(org, _ -> true);
  }

  /** A node on which the org has nothing is listed only if it is {@code visible}. */
  public OrgOverview of(String org, Predicate<String> visible) {
    NodeStatesSnapshot fleet = registry.fleet();
    List<Installation> installations = store.query(tx -> StoredModuleFinder.stored(tx, org));
    Map<String, Map<String, AssignmentHealth>> stated = stated(fleet);
    // A transaction for each module, so that a pass of the controller never waits for all of them.
    List<Summary> modules =
        installations.stream()
            .map(each ->
                store.query(tx ->
                    summary(
                        tx, tx.modules().installation(each.module()).orElse(each), fleet, stated)))
            .toList();
    SortedSet<String> names = new TreeSet<>(fleet.nodes().keySet());
    names.removeIf(visible.negate());
    modules.forEach(module -> names.addAll(module.states().keySet()));
    Map<String, Integer> places = new HashMap<>();
    names.forEach(name -> places.put(name, places.size()));
    List<Condition> conditions =
        store.query(tx -> StatusQueries.conditions(tx, org, fleet)).stream()
            .filter(
                each -> each.org() != null || each.node() == null || names.contains(each.node()))
            .toList();
    return new OrgOverview(
        names.stream().map(fleet::node).map(StatusQueries::view).toList(),
        modules.stream().map(module -> module.column(places)).toList(),
        conditions,
        signal.troubles());
  }

  private record Summary(
      ModuleState outline,
      DeploymentInputs inputs,
      List<String> pending,
      boolean shared,
      Map<String, State> states,
      OrgOverview.@Nullable Failure failure) {
    OrgOverview.Column column(Map<String, Integer> places) {
      Map<State, List<Integer>> byState = new EnumMap<>(State.class);
      states.forEach((node, state) ->
          byState.computeIfAbsent(state, _ -> new ArrayList<>()).add(places.get(node)));
      return new OrgOverview.Column(
          outline.id().name(),
          inputs.version(),
          outline.active().or(outline::queued).map(Deployment::number).orElse(null),
          pending,
          List.copyOf(inputs.controls().scale().keySet()),
          shared,
          byState.entrySet().stream()
              .map(each ->
                  new OrgOverview.Cells(each.getKey(), each.getValue().stream().sorted().toList()))
              .toList(),
          failure);
    }
  }

  /** Indexes health by installation and node. A search for each assignment is far slower. */
  private static Map<String, Map<String, AssignmentHealth>> stated(NodeStatesSnapshot fleet) {
    Map<String, Map<String, AssignmentHealth>> all = new HashMap<>();
    for (NodeState node : fleet.nodes().values()) {
      HealthStatement statement = node.lastReport().statement();
      for (AssignmentHealth each :
          statement == null ? List.<AssignmentHealth>of() : statement.assignments()) {
        all.computeIfAbsent(each.owner().installation(), _ -> new HashMap<>())
            .putIfAbsent(node.name(), each);
      }
    }
    return all;
  }

  private static Summary summary(
      Tx tx,
      Installation installation,
      NodeStatesSnapshot fleet,
      Map<String, Map<String, AssignmentHealth>> stated) {
    Map<String, AssignmentHealth> byNode = stated.getOrDefault(installation.id(), Map.of());
    ModuleState outline = tx.modules().outline(installation);
    DeploymentInputs inputs = InputsUpdater.projected(outline);
    Set<String> wanted = new HashSet<>(inputs.placement().nodes());
    Map<String, State> states = new HashMap<>();
    SortedMap<String, Assignment> unclear = new TreeMap<>();
    for (NodePlanTable.Mark mark : tx.assignments().marks(installation)) {
      ResourceOwner owner =
          new ResourceOwner(tx.mesh().id(), mark.node(), installation.module(), installation.id());
      Optional<State> plain =
          mark.passed()
                  && outline.isIdle()
                  && installation.hold() == null
                  && AssignmentViews.missing(installation).isEmpty()
                  && wanted.contains(mark.node())
              ? AssignmentViews.plainState(
                  byNode.get(mark.node()), mark.generation(), fleet.node(mark.node()))
              : Optional.empty();
      plain.ifPresentOrElse(
          state -> states.put(mark.node(), state),
          () ->
              unclear.put(
                  mark.node(), new Assignment(tx.assignments().order(owner), mark.passed())));
    }

    AssignmentViews.of(
            new ModuleState(installation, unclear, outline.deployments(), null),
            fleet,
            (_, version) -> version,
            node -> !states.containsKey(node))
        .forEach(view -> states.put(view.node(), view.state()));

    WiredModule party = tx.wiring().wiredModule(installation.module()).orElse(null);
    if (party == null) {
      return new Summary(outline, inputs, List.of(), false, states, failure(tx, installation));
    }
    tx.wiring()
        .bindings(installation.module())
        .refusals()
        .keySet()
        .forEach(node ->
            states.computeIfPresent(
                node, (_, state) -> state == State.UNKNOWN ? state : State.REFUSED));
    List<String> pending =
        party.unsupplied().isEmpty()
            ? List.of()
            : states.keySet().stream()
                .flatMap(node -> inputs.settings().pending(party.unsupplied(), node).stream())
                .distinct()
                .sorted()
                .toList();
    return new Summary(
        outline, inputs, pending, party.declared().shares(), states, failure(tx, installation));
  }

  private static OrgOverview.@Nullable Failure failure(Tx tx, Installation installation) {
    return Optional.ofNullable(installation.lastFailure())
        .filter(_ -> installation.hold() == null)
        .flatMap(last -> tx.deployments().find(installation.module(), last.number()))
        // A pause that has been lifted has been dealt with.
        .filter(failed -> failed.endedAt() != null && failed.stage() != DeploymentStage.PAUSED)
        .map(failed ->
            new OrgOverview.Failure(
                failed.number(),
                failed.cause(),
                failed.stage(),
                requireNonNull(failed.endedAt()),
                failed.problems().getFirst().message()))
        .orElse(null);
  }
}
