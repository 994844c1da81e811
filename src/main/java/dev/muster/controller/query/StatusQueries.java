package dev.muster.controller.query;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.PROBATION_FAILED;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.CurrentSecrets;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.report.NodeCapabilities;
import dev.muster.model.source.SettingValues;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.Condition;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.Probation;
import dev.muster.model.traffic.RevisionTraffic;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.Listings;
import dev.muster.model.view.NodeView;
import dev.muster.model.view.Status;
import dev.muster.model.wiring.ModuleBindings;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.health.AssignmentViews;
import dev.muster.planner.rollout.CanaryEvents;
import dev.muster.planner.wiring.links.UnhealthyProviders;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds {@code status}, and the listings of nodes, modules and conditions. */
public final class StatusQueries {
  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;

  public StatusQueries(Store store, NodeRegistry registry, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
  }

  public Status status(String org, @Nullable String module) {
    return store.query(tx -> {
      NodeStatesSnapshot fleet = registry.fleet();
      List<AssignmentView> assignments =
          states(tx, org, module).flatMap(state -> views(tx, state, fleet)).toList();
      List<Condition> conditions =
          conditions(tx, org, registry.fleet()).stream()
              .filter(
                  each -> module == null || each.module() == null || module.equals(each.module()))
              .toList();
      return new Status(
          fleet.nodes().values().stream().map(StatusQueries::view).toList(),
          assignments,
          conditions,
          signal.troubles());
    });
  }

  private Stream<AssignmentView> views(Tx tx, ModuleState state, NodeStatesSnapshot fleet) {
    List<String> canaries =
        state.canary().stream()
            .flatMap(canary -> CanaryEvents.waits(state.id(), canary).stream())
            .map(Problem::message)
            .toList();
    String note = canaries.isEmpty() ? probationNote(tx, state) : canaries.getFirst();
    Map<String, List<RevisionTraffic>> traffic = registry.traffic().revisions(state.installation());
    Stream<AssignmentView> views =
        AssignmentViews.of(state, fleet, new CurrentSecrets(tx).of(state.id())).stream()
            .map(view ->
                view.noting(note).withTraffic(traffic.getOrDefault(view.node(), List.of())));
    WiredModule party = tx.wiring().wiredModule(state.id()).orElse(null);
    if (party == null) {
      return views;
    }
    ModuleBindings bindings = tx.wiring().bindings(state.id());
    SettingValues settings = InputsUpdater.projected(state).settings();
    return views.map(view ->
        view.wired(
            settings.pending(party.unsupplied(), view.node()),
            bindings.on(view.node()),
            bindings.refusals().get(view.node())));
  }

  /** No command reports a failed probation, so it is shown until the next deployment. */
  private static @Nullable String probationNote(Tx tx, ModuleState state) {
    Optional<Probation> probation = tx.probations().of(state.id());
    if (probation.isPresent()) {
      long minutes = Math.max(1, Math.ceilDiv(probation.get().remaining().toSeconds(), 60));
      String left = Words.duration(Duration.ofMinutes(minutes));
      return state.isIdle() ? "on probation for " + left + " more" : null;
    }
    return tx.deployments()
        .lastEnded(state.id())
        .or(state::active)
        .filter(last -> last.problems().stream().anyMatch(problem -> problem.is(PROBATION_FAILED)))
        .map(last ->
            "deployment "
                + last.number()
                + " failed its probation"
                + (last.stage() == DeploymentStage.ROLLED_BACK ? ", and was rolled back" : ""))
        .orElse(null);
  }

  public Listings.Nodes nodes() {
    return new Listings.Nodes(
        registry.fleet().nodes().values().stream().map(StatusQueries::view).toList());
  }

  public Listings.Conditions conditions(String org) {
    return new Listings.Conditions(
        store.query(tx -> conditions(tx, StoredModuleFinder.knownOrg(tx, org), registry.fleet())));
  }

  public Listings.Modules modules(String org) {
    return new Listings.Modules(
        store.query(tx -> states(tx, org, null).map(state -> row(tx, state)).toList()));
  }

  /** None while the module is on no node. */
  public Listings.Services services(ModuleId module) {
    return new Listings.Services(
        store.query(tx -> {
          ModuleState state = StoredModuleFinder.load(tx, module);
          DeploymentInputs inputs = InputsUpdater.projected(state);
          if (inputs.placement().isNowhere()) {
            return List.of();
          }
          return ModuleContextFactory.of(tx, state.installation(), registry.fleet())
              .renderer()
              .spec(inputs)
              .services()
              .values()
              .stream()
              .map(service -> row(service, inputs))
              .toList();
        }));
  }

  private static Listings.ServiceRow row(ServiceSpec service, DeploymentInputs inputs) {
    boolean scheduled = service.schedule() != null;
    boolean fixed = scheduled || (inputs.layout() != null && service.rules().isGlobal());
    return new Listings.ServiceRow(
        service.name(),
        fixed ? null : inputs.controls().replicasOf(service),
        inputs.controls().isStopped(service.name()),
        scheduled);
  }

  private static Listings.ModuleRow row(Tx tx, ModuleState state) {
    ModuleId id = state.id();
    DeploymentInputs inputs = InputsUpdater.projected(state);
    int version = inputs.version();
    String source = version == 0 ? "" : tx.versions().get(id, version).template().source();
    List<String> nodes = List.copyOf(inputs.placement().nodes());
    return new Listings.ModuleRow(
        id.org(),
        id.name(),
        version,
        source,
        nodes,
        inputs.any(),
        Listings.Spread.of(inputs.layout()));
  }

  private static Stream<ModuleState> states(Tx tx, String org, @Nullable String module) {
    return module == null
        ? StoredModuleFinder.stored(tx, org).stream().map(tx.modules()::load)
        : Stream.of(StoredModuleFinder.load(tx, new ModuleId(org, module)));
  }

  static List<Condition> conditions(Tx tx, String org, NodeStatesSnapshot fleet) {
    Map<String, Optional<Installation>> modules = new HashMap<>();
    return tx.conditions().all().stream()
        .filter(each -> each.org() == null || org.equals(each.org()))
        .map(each ->
            each.module() == null || !each.id().endsWith(".unhealthy")
                ? each
                : modules
                    .computeIfAbsent(
                        each.module(), name -> tx.modules().installation(new ModuleId(org, name)))
                    .map(consumer -> UnhealthyProviders.explain(each, consumer, fleet))
                    .orElse(each))
        .toList();
  }

  static NodeView view(NodeState node) {
    NodeView.State state =
        switch (node.reach()) {
          case JOINING -> NodeView.State.JOINING;
          case READY -> node.node().draining() ? NodeView.State.DRAINING : NodeView.State.READY;
          case AWAITED ->
              node.lastReport().report() == null
                  ? NodeView.State.JOINING
                  : NodeView.State.UNREACHABLE;
          case UNREACHABLE -> NodeView.State.UNREACHABLE;
        };
    return new NodeView(
        node.name(),
        state,
        node.node().address(),
        node.node().labels(),
        node.node().draining(),
        node.lastReport().capacity().map(NodeCapabilities::resources).orElse(null),
        node.lastReport().capacity().map(NodeCapabilities::platform).orElse(null),
        node.version(),
        node.upgrade());
  }
}
