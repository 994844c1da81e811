package dev.muster.planner.workload;

import static dev.muster.planner.workload.NameSetMath.minus;
import static dev.muster.planner.workload.NameSetMath.plus;
import static java.util.function.Predicate.not;

import dev.muster.model.plan.ServicePlan;
import dev.muster.model.source.SettingValues;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.AutoPlacement;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.state.ServiceOverrides;
import dev.muster.model.wiring.ResolvedWiring;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** What each change does to a module's inputs. */
public final class InputsUpdater {
  private InputsUpdater() {}

  public static DeploymentInputs apply(DeploymentInputs inputs, List<RequestedChange> changes) {
    for (RequestedChange change : changes) {
      inputs = apply(inputs, change);
    }
    return inputs;
  }

  /**
   * The inputs that a module is heading for, if all that is under way passes. A module whose data
   * moves counts as being where it was, until the new copy is in place.
   */
  public static DeploymentInputs projected(ModuleState state) {
    DeploymentInputs inputs =
        state
            .active()
            .filter(active ->
                active.transfer().isEmpty()
                    || active.started().transfer() != null
                    || active.started().undoing())
            .map(Deployment::started)
            .map(attempt -> attempt.undoing() ? attempt.fallback() : attempt.inputs())
            .orElse(state.installation().inputs());
    return apply(
        inputs,
        state.queue().stream()
            .flatMap(queued -> queued.changes().stream())
            .filter(not(RequestedChange.Transfer.class::isInstance))
            .toList());
  }

  public static DeploymentInputs apply(DeploymentInputs inputs, RequestedChange change) {
    ServiceOverrides controls = inputs.controls();
    return switch (change) {
      case RequestedChange.Up up -> up(inputs, up);
      case RequestedChange.Set set ->
          inputs.withSettings(inputs.settings().set(set.node(), set.values()));
      case RequestedChange.Unset unset -> {
        SortedMap<String, SettingValues.Recorded> recorded =
            new TreeMap<>(inputs.settings().recorded());
        if (unset.node() == null) {
          recorded
              .keySet()
              .removeIf(
                  name -> unset.names().contains(name) && !unset.defaults().containsKey(name));
          recorded.replaceAll(unset.defaults()::getOrDefault);
        }
        yield inputs.withSettings(
            inputs
                .settings()
                .withRecorded(recorded)
                .unset(unset.node(), unset.names(), unset.keepAbsent()));
      }
      case RequestedChange.Converge converge ->
          inputs.withSettings(inputs.settings().filled(converge.defaults()));
      case RequestedChange.Assign(String node) -> assign(inputs, node);
      case RequestedChange.Unassign(String node) -> unassign(inputs, node);
      case RequestedChange.Move(_, _, Layout layout) when layout != null -> inputs.spreadAs(layout);
      case RequestedChange.Move move ->
          inputs.withNodes(minus(plus(inputs.placement().nodes(), move.to()), move.from()));
      case RequestedChange.Transfer transfer -> transfer.inputs();
      case RequestedChange.Scale scale -> {
        SortedMap<String, Integer> counts = new TreeMap<>(controls.scale());
        counts.putAll(scale.counts());
        yield inputs.withControls(controls.withScale(counts));
      }
      case RequestedChange.Stop stop ->
          inputs.withControls(controls.withStopped(plus(controls.stopped(), stop.services())));
      case RequestedChange.Start start -> inputs.withControls(started(controls, start.services()));
      case RequestedChange.Restart restart -> {
        SortedMap<String, Integer> restarts = new TreeMap<>(controls.restarts());
        restart.services().forEach(service -> restarts.merge(service, 1, Integer::sum));
        yield inputs.withControls(started(controls, restart.services()).withRestarts(restarts));
      }
      case RequestedChange.Rollback(DeploymentInputs to, _) ->
          to.broughtUpTo(inputs)
              .placedAs(inputs)
              .withControls(controls)
              .withSettings(inputs.settings().filled(to.settings().recorded()))
              .withWired(ResolvedWiring.NONE);
      case RequestedChange.Resume _,
          RequestedChange.Secret _,
          RequestedChange.Rewire _,
          RequestedChange.Rotate _,
          RequestedChange.Catchup _ ->
          inputs;
      case RequestedChange.Down _ ->
          inputs
              .withNodes(new TreeSet<>())
              .withControls(ServiceOverrides.NONE)
              .withAny(inputs.any() == null ? null : inputs.any().withParked(true))
              .withLayout(inputs.layout() == null ? null : inputs.layout().down());
    };
  }

  /** With {@code --any}, the assigned node is an extra one that the module never moves off. */
  private static DeploymentInputs assign(DeploymentInputs inputs, String node) {
    AutoPlacement any = inputs.any();
    return inputs.placement().includes(node)
        ? inputs
        : inputs
            .withNodes(plus(inputs.placement().nodes(), List.of(node)))
            .withAny(any == null || any.parked() ? null : any.naming(node));
  }

  /** A node of {@code --any} is not replaced: the count goes down. */
  private static DeploymentInputs unassign(DeploymentInputs inputs, String node) {
    AutoPlacement any = inputs.any();
    return inputs
        .withNodes(minus(inputs.placement().nodes(), List.of(node)))
        .withAny(any != null && inputs.placement().includes(node) ? any.without(node) : any);
  }

  /** A count that the file states applies again; what the operator stopped stays stopped. */
  private static DeploymentInputs up(DeploymentInputs before, RequestedChange.Up up) {
    ServiceOverrides controls = before.controls();
    SortedMap<String, Integer> scale = new TreeMap<>(controls.scale());
    scale.keySet().retainAll(minus(up.services(), up.counted()));
    SortedSet<String> stopped = new TreeSet<>(controls.stopped());
    stopped.retainAll(up.services());
    ServiceOverrides next =
        new ServiceOverrides(
            scale, stopped, up.noStart() ? up.services() : new TreeSet<>(), controls.restarts());
    return new DeploymentInputs(
        up.version(),
        up.nodes(),
        next,
        up.secrets(),
        up.images(),
        filled(before.settings(), up.fill()),
        ResolvedWiring.NONE,
        before.adoption() == null ? up.adoption() : before.adoption(),
        up.any(),
        up.binds(),
        up.layout(),
        before.carried());
  }

  public static SettingValues filled(SettingValues settings, RequestedChange.Fill fill) {
    return (fill.afresh() ? settings.withRecorded(new TreeMap<>()) : settings)
        .filled(fill.defaults());
  }

  /** Under {@code --no-start}, a service that runs and does not change goes on running. */
  public static DeploymentInputs sparingWhatRuns(
      DeploymentInputs inputs, ModuleState state, ModulePlanningContext context) {
    SortedSet<String> unstarted = new TreeSet<>(inputs.controls().unstarted());
    if (unstarted.isEmpty()) {
      return inputs;
    }
    for (Assignment assignment : state.running()) {
      SortedMap<String, ServicePlan> next =
          context.renderer().workload(inputs, assignment.node()).services();
      for (ServicePlan now : assignment.order().services().values()) {
        ServicePlan then = next.get(now.name());
        if (then != null && !now.stopped() && then.revision().equals(now.revision())) {
          unstarted.remove(now.name());
        }
      }
    }
    return inputs.withControls(inputs.controls().withUnstarted(unstarted));
  }

  private static ServiceOverrides started(ServiceOverrides controls, Collection<String> services) {
    return controls
        .withStopped(minus(controls.stopped(), services))
        .withUnstarted(minus(controls.unstarted(), services));
  }
}
