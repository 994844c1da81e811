package dev.muster.planner.admission;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.INVALID_COUNT;
import static dev.muster.model.ProblemCode.MODULE_BUSY;
import static dev.muster.model.ProblemCode.MODULE_DOWN;
import static dev.muster.model.ProblemCode.NOT_SPREAD;
import static dev.muster.model.ProblemCode.SPREAD_ALREADY;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.compose.render.TemplateRenderer;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ProblemException;
import dev.muster.model.Suggestions;
import dev.muster.model.report.Health;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.source.SettingValues;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.ModuleOperation;
import dev.muster.planner.placement.SpreadMovePlanner;
import dev.muster.planner.settings.SettingOperationPlanner;
import dev.muster.planner.wiring.grants.GrantRotation;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Makes the change for a day-to-day operation, and refuses unknown names. */
public final class OperationPlanner {
  private final ModuleState state;
  private final ModulePlanningContext context;
  private final DeploymentInputs inputs;

  public OperationPlanner(ModuleState state, ModulePlanningContext context) {
    this.state = state;
    this.context = context;
    this.inputs = InputsUpdater.projected(state);
  }

  /** {@code history} is newest first. */
  public RequestedChange change(ModuleOperation operation, Supplier<List<Deployment>> history) {
    return switch (operation) {
      case ModuleOperation.Assign(String node) -> assign(wholeOn(node));
      case ModuleOperation.Set set -> {
        Optional.ofNullable(set.node()).ifPresent(this::known);
        yield SettingOperationPlanner.set(set);
      }
      case ModuleOperation.Unset unset -> unset(unset);
      case ModuleOperation.Converge _ ->
          met(SettingOperationPlanner.converge(context.renderer().declared(inputs)));
      case ModuleOperation.RotateGrant(String provision) ->
          GrantRotation.begin(state, context, provision);
      case ModuleOperation.Unassign(String node) -> new RequestedChange.Unassign(wholeOn(node));
      case ModuleOperation.Scale scale -> scale(scale.counts());
      case ModuleOperation.Stop stop -> new RequestedChange.Stop(services(stop.services()));
      case ModuleOperation.Start start -> start(start);
      case ModuleOperation.Restart restart -> restart(restart.services());
      case ModuleOperation.Rollback rollback -> {
        requireUp();
        RollbackTargets targets = new RollbackTargets(state, context, history.get());
        yield rollback.to() == null ? targets.toPrevious() : targets.to(rollback.to());
      }
      case ModuleOperation.Rebalance _ -> rebalance();
      case ModuleOperation.Resume _ -> new RequestedChange.Resume();
      case ModuleOperation.Down(boolean purge) -> new RequestedChange.Down(purge);
      case ModuleOperation.Cancel _, ModuleOperation.Promote _ ->
          throw new IllegalArgumentException(operation + " is no change");
    };
  }

  private RequestedChange assign(String node) {
    return state.installation().established()
        ? new RequestedChange.Assign(node)
        : met(new RequestedChange.Assign(node));
  }

  private RequestedChange unset(ModuleOperation.Unset unset) {
    SettingValues settings = inputs.settings();
    if (unset.node() != null && !settings.byNode().containsKey(unset.node())) {
      known(unset.node());
    }
    SortedSet<String> known =
        new TreeSet<>(context.renderer().declared(inputs).settings().keySet());
    Stream.of(
            settings.chosenOn(requireNonNullElse(unset.node(), "")).keySet(),
            settings.recorded().keySet(),
            settings.keptAbsent(),
            inputs.version() == 0 ? known : context.template(inputs).referenced())
        .map(List::copyOf)
        .forEach(known::addAll);
    requireKnown(NO_SUCH_SETTING, unset.names(), known);
    return SettingOperationPlanner.unset(unset, context.renderer().declared(inputs));
  }

  /** Refuses a change after which a setting without a default would have no value. */
  private RequestedChange met(RequestedChange change) {
    DeploymentInputs next = InputsUpdater.apply(inputs, change);
    ProblemException.throwIfAny(
        SettingOperationPlanner.unmet(state.id(), context.template(next), next));
    return change;
  }

  private String known(String node) {
    return context.fleet().known(node);
  }

  private String wholeOn(String node) {
    if (inputs.layout() != null) {
      throw Problem.of(SPREAD_ALREADY, state.id() + " is spread, so Muster chooses its nodes")
          .withHint("Say which it may use with `muster up --spread --on ...`, or drain the node.")
          .exception();
    }
    return known(node);
  }

  private RequestedChange rebalance() {
    requireUp();
    if (inputs.layout() == null) {
      throw Problem.of(NOT_SPREAD, state.id() + " is not spread, so it has no replicas to even out")
          .withHint("Run `muster up --spread` on its folder.")
          .exception();
    }
    if (!state.isIdle()) {
      throw Problem.of(MODULE_BUSY, state.id() + " has a deployment under way")
          .withFixes(state.id().command("wait"))
          .exception();
    }
    return new SpreadMovePlanner(state, context).rebalance();
  }

  private RequestedChange scale(SortedMap<String, Integer> counts) {
    services(List.copyOf(counts.keySet()));
    for (String service : counts.keySet()) {
      if (requireNonNull(context.renderer().spec(inputs).services().get(service)).schedule()
          != null) {
        throw Problem.of(INVALID_COUNT, service + " is a scheduled job, so it has no replicas")
            .withFixes(state.id().command("job pause", service))
            .exception();
      }
    }
    for (String service :
        inputs.layout() == null ? Collections.<String>emptySet() : counts.keySet()) {
      if (requireNonNull(context.renderer().spec(inputs).services().get(service))
          .rules()
          .isGlobal()) {
        throw Problem.of(INVALID_COUNT, service + " is global, so it has one replica on each node")
            .withFixes(state.id().command("stop", service))
            .exception();
      }
    }
    if (counts.values().stream().anyMatch(count -> count < 0 || count > Admission.MOST_REPLICAS)) {
      throw Problem.of(
              INVALID_COUNT, "a replica count has to be from 0 to " + Admission.MOST_REPLICAS)
          .exception();
    }
    return new RequestedChange.Scale(counts);
  }

  private RequestedChange start(ModuleOperation.Start start) {
    requireUp();
    CapturedModuleSource template = context.template(inputs);
    // `run` may name a service of an inactive profile.
    boolean inactive =
        start.dependenciesOnly()
            && start.services().size() == 1
            && TemplateRenderer.render(template, new TreeMap<>())
                .inactive()
                .containsAll(start.services());
    SortedSet<String> named =
        inactive ? new TreeSet<>(start.services()) : services(start.services());
    ModuleSpec spec =
        inactive
            ? TemplateRenderer.render(template.including(named.first()), new TreeMap<>()).spec()
            : context.renderer().spec(inputs);
    SortedSet<String> all = spec.withDependencies(named);
    if (start.dependenciesOnly()) {
      all.removeIf(
          service -> start.services().contains(service) || !inputs.controls().isStopped(service));
    }
    return new RequestedChange.Start(all);
  }

  /**
   * Restarting a whole module leaves alone what the operator stopped, and the jobs that have
   * completed.
   */
  private RequestedChange restart(List<String> named) {
    SortedSet<String> services = services(named);
    // A job that was left stopped would be skipped by every later deployment.
    if (named.isEmpty() && services.stream().allMatch(inputs.controls()::isStopped)) {
      return new RequestedChange.Start(services);
    }
    if (named.isEmpty()) {
      services.removeIf(inputs.controls()::isStopped);
    }
    if (named.isEmpty() && !services.stream().allMatch(this::hasCompleted)) {
      services.removeIf(this::hasCompleted);
    }
    return new RequestedChange.Restart(services);
  }

  private boolean hasCompleted(String service) {
    return inputs.placement().nodes().stream()
        .flatMap(node -> AssignmentReportLookup.replicas(context.fleet(), context.owner(node)))
        .anyMatch(
            replica -> replica.service().equals(service) && replica.health() == Health.COMPLETED);
  }

  private SortedSet<String> services(List<String> named) {
    requireUp();
    Set<String> known = context.renderer().spec(inputs).services().keySet();
    requireKnown(NO_SUCH_SERVICE, named, known);
    return new TreeSet<>(named.isEmpty() ? known : named);
  }

  private static void requireKnown(ProblemCode code, Collection<String> names, Set<String> known) {
    ProblemException.throwIfAny(
        names.stream()
            .filter(name -> !known.contains(name))
            .map(name -> Suggestions.unknown(code, name, known))
            .toList());
  }

  private void requireUp() {
    if (inputs.placement().isNowhere()) {
      throw Problem.of(MODULE_DOWN, state.id() + " runs on no node")
          .withHint("Run `muster up` on its folder.")
          .exception();
    }
  }
}
