package dev.muster.controller.state;

import dev.muster.controller.core.ConditionUpdater;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Condition;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.ModuleVersion;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.wiring.BindingInputs;
import dev.muster.model.wiring.ModuleBindings;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.model.wiring.WiredModule;
import dev.muster.planner.secrets.SecretUsingModule;
import dev.muster.planner.settings.SettingOperationPlanner;
import dev.muster.planner.wiring.binding.AssignmentRequirement;
import dev.muster.planner.wiring.binding.BindingGuard;
import dev.muster.planner.wiring.binding.BindingResolver;
import dev.muster.planner.wiring.binding.ModuleBindingsBuilder;
import dev.muster.planner.wiring.links.BindingLinkBuilder;
import dev.muster.planner.wiring.links.LinksInUse;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.VariableScopes;
import dev.muster.store.Tx;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Keeps the stored wiring in step with the modules, in the transaction that changes one. */
public final class WiringUpdater {
  private WiringUpdater() {}

  /** Refuses a change that would break the wiring, and stores the pins that its consent adds. */
  public static void admit(
      Tx tx,
      ModulePlanningContext context,
      RequestedChange change,
      DeploymentInputs next,
      DryRunAndOverrides consent) {
    ModuleId module = context.installation().module();
    WiredModule party =
        BindingLinkBuilder.wiredModule(
            context.installation(), next, context.version(next.version()).template());
    boolean whole = change.has(ChangePlanningRule.CHOOSES_VERSION);
    Optional<WiredModule> old = tx.wiring().wiredModule(module);
    if (old.isEmpty() ? party.declared().isEmpty() : (!whole && old.get().equals(party))) {
      return;
    }
    Function<AssignmentRequirement, BindingGuard.Stake> stakes =
        need ->
            !need.module().equals(module)
                ? BindingGuard.Stake.OTHERS
                : whole || change.equals(new RequestedChange.Assign(need.node()))
                    ? BindingGuard.Stake.NEEDED
                    : BindingGuard.Stake.OWN;
    BindingInputs before = tx.wiring().topology();
    // A module that is down is compared with where it last ran.
    SortedSet<String> lastNodes = context.installation().lastNodes();
    BindingInputs last =
        old.filter(was ->
                was.nodes().isEmpty()
                    && !party.nodes().isEmpty()
                    && !was.declared().requires().isEmpty()
                    && was.declared().provides().isEmpty())
            .map(was -> before.with(was.on(lastNodes)))
            .orElse(before);
    try {
      tx.wiring()
          .saveChoices(before, BindingGuard.admit(last, before.with(party), stakes, consent));
    } catch (ProblemException e) {
      throw ProblemException.of(
          context.renderer().located(next.withWired(ResolvedWiring.NONE), e.problems()));
    }
  }

  /** Updates the wiring after a module's state has been saved. */
  public static void update(
      Tx tx,
      ModuleState before,
      ModuleState after,
      IntFunction<ModuleVersion> versions,
      Instant now) {
    ModuleId module = after.id();
    if (visibleState(before).equals(visibleState(after))) {
      return;
    }
    DeploymentInputs inputs = InputsUpdater.projected(after);
    CapturedModuleSource template =
        inputs.version() == 0 ? null : versions.apply(inputs.version()).template();
    Optional<WiredModule> old = tx.wiring().wiredModule(module);
    // A spread module's own traffic is planned with the wiring.
    // A version with no wiring stays a party while the previous version may still be running.
    if (template == null
        || !(VariableScopes.isWired(template, inputs.settings())
            || SecretUsingModule.inputsOf(after).stream().anyMatch(each -> each.layout() != null)
            || LinksInUse.of(after).stream().anyMatch(wired -> !wired.links().isEmpty()))) {
      old.ifPresent(_ -> drop(tx, module, now));
      if (!tx.wiring().grantsOf(module).isEmpty()) {
        tx.wiring().touch();
      }
      return;
    }
    WiredModule party = BindingLinkBuilder.wiredModule(after.installation(), inputs, template);
    tx.wiring().touch();
    if (!old.equals(Optional.of(party))) {
      tx.wiring().save(party);
      resolve(tx, now);
    }
    SortedSet<String> pending = SettingOperationPlanner.pending(template, inputs);
    Problem problem = SettingOperationPlanner.pendingProblem(module, pending);
    ConditionUpdater.replace(
        tx,
        ConditionScopes.of("pending", module),
        pending.isEmpty()
            ? List.of()
            : List.of(
                new Condition(
                    "module." + module.name() + ".pending",
                    module.org(),
                    module.name(),
                    null,
                    problem.message(),
                    problem.fixes(),
                    now)),
        now);
  }

  /** Drops a purged module's wiring. Its grants stay until providers have dropped the data. */
  static void forget(Tx tx, ModuleId module, Instant now) {
    tx.wiring().grantsOf(module).forEach(grant -> tx.wiring().save(grant.toBePurged()));
    if (tx.wiring().wiredModule(module).isPresent()) {
      drop(tx, module, now);
    }
  }

  /** Resolves every requirement again, and stores the bindings that have changed. */
  public static void resolve(Tx tx, Instant now) {
    BindingInputs topology = tx.wiring().topology();
    BindingResolver resolver = new BindingResolver(topology);
    for (WiredModule party : topology.parties()) {
      ModuleBindings last = tx.wiring().bindings(party.module());
      ModuleBindings next = ModuleBindingsBuilder.of(party.module(), resolver, last);
      if (!next.equals(last)) {
        tx.wiring().save(party.module(), next);
        ConditionUpdater.replace(
            tx,
            ConditionScopes.of("refused", party.module()),
            ModuleBindingsBuilder.conditions(party.module(), next, now),
            now);
      }
    }
    tx.wiring().saveChoices(topology, ModuleBindingsBuilder.withSeatsAsDeclared(topology));
  }

  /** Deletes a removed node's pins, since its name can be reused. */
  public static void dropPinsOn(Tx tx, String node) {
    BindingInputs before = tx.wiring().topology();
    tx.wiring()
        .saveChoices(
            before,
            before.withPins(
                before.pins().stream().filter(pin -> !pin.node().equals(node)).toList()));
  }

  private static void drop(Tx tx, ModuleId module, Instant now) {
    tx.wiring().deleteModule(module);
    List.of(
            ConditionScopes.of("refused", module),
            ConditionScopes.of("pending", module),
            ConditionScopes.stale(module))
        .forEach(scope -> ConditionUpdater.replace(tx, scope, List.of(), now));
    resolve(tx, now);
  }

  /** The state that other modules can see. It excludes which nodes a rollout has reached. */
  private static VisibleState visibleState(ModuleState state) {
    Installation installation = state.installation();
    return new VisibleState(
        installation.inputs(),
        installation.passed(),
        installation.hold(),
        state.deployments().stream()
            .map(each ->
                new VisibleDeployment(
                    each.stage(),
                    each.changes(),
                    Optional.ofNullable(each.attempt()).map(DeploymentProgressState::inputs),
                    Optional.ofNullable(each.attempt()).map(DeploymentProgressState::phase)))
            .toList());
  }

  private record VisibleState(
      DeploymentInputs inputs,
      DeploymentInputs passed,
      @Nullable DeploymentStage hold,
      List<VisibleDeployment> deployments) {}

  private record VisibleDeployment(
      DeploymentStage stage,
      List<RequestedChange> changes,
      Optional<DeploymentInputs> inputs,
      Optional<DeploymentProgressState.Phase> phase) {}
}
