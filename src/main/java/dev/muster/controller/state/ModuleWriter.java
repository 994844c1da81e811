package dev.muster.controller.state;

import dev.muster.controller.core.ConditionUpdater;
import dev.muster.model.ModuleId;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.secrets.Secret;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.PortOrNameClaim;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.health.ConditionRules;
import dev.muster.planner.naming.NameScheme;
import dev.muster.planner.placement.PortAndNameClaims;
import dev.muster.planner.placement.ResourceReservations;
import dev.muster.planner.rollout.CanaryEvents;
import dev.muster.planner.rollout.ModuleStateTransition;
import dev.muster.planner.rollout.ProbationTracker;
import dev.muster.planner.rollout.Rollout;
import dev.muster.planner.rollout.UpdateBackups;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.store.Tx;
import dev.muster.support.Randoms;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Stores what the planner has decided for a module, and all that follows from it. */
public final class ModuleWriter {
  private static final int DEPLOYMENTS_KEPT = 50;

  private ModuleWriter() {}

  /** Returns the number of the deployment that carries the change. */
  public static int submit(
      Tx tx, ModuleState state, RequestedChange change, NodeStatesSnapshot fleet, Instant now) {
    ModulePlanningContext context = ModuleContextFactory.of(tx, state.installation(), fleet);
    ModuleStateTransition transition = Rollout.submit(state, change, context, now);
    save(tx, state, transition, context, now);
    return transition.deploymentOf(change).number();
  }

  public static void save(
      Tx tx,
      ModuleState before,
      ModuleStateTransition transition,
      ModulePlanningContext context,
      Instant now) {
    ModuleState after = transition.state();
    ModuleId module = after.id();
    tx.names().add(module, NameScheme.VERSION, context.names().added());
    tx.modules().save(before, after);
    context.grants().added().forEach(tx.wiring()::save);
    TransferWiring.update(tx, before, after);
    TransferWiring.scheduleHooks(tx, before, after, context);
    WiringUpdater.update(tx, before, after, context::version, now);
    beginProbations(tx, before, after, context);
    transition.events().forEach(tx.events()::add);
    ConditionUpdater.replace(
        tx,
        ConditionScopes.of("hold", module),
        ConditionRules.ofHold(after.installation(), () -> fixWithData(tx, module), now),
        now);
    if (before.canary().isPresent() || after.canary().isPresent()) {
      ConditionUpdater.replace(
          tx, ConditionScopes.of("canary", module), CanaryEvents.conditions(after, now), now);
    }
    if (!after.isIdle()) {
      return;
    }
    if (after.deployments().stream()
        .anyMatch(each -> each.purges() && each.stage() == DeploymentStage.DONE)) {
      forget(tx, after.installation(), now);
      return;
    }
    // Under a hold, replicas of earlier orders may still have their ports.
    if (after.installation().hold() == null) {
      releaseUnused(tx, after);
      ConditionUpdater.replace(tx, ConditionScopes.damage(module), List.of(), now);
    }
    trimHistory(tx, after.installation());
  }

  /** Frees unused claims and bookings, except on nodes that have yet to remove the module. */
  private static void releaseUnused(Tx tx, ModuleState state) {
    ModuleId module = state.id();
    Set<String> lingering =
        state.assignments().values().stream()
            .filter(Assignment::awaitsRemoval)
            .map(Assignment::node)
            .collect(Collectors.toSet());
    List<ModuleWorkload> running =
        state.running().stream().map(each -> each.order().workload()).toList();
    List<PortOrNameClaim> claims = new ArrayList<>();
    SortedMap<String, CpuAndMemory> bookings = new TreeMap<>();
    if (!lingering.isEmpty()) {
      tx.claims().of(module).stream()
          .filter(claim -> lingering.contains(claim.node()))
          .forEach(claims::add);
      bookings.putAll(tx.placement().bookingsOf(module));
      bookings.keySet().retainAll(lingering);
    }
    claims.addAll(PortAndNameClaims.of(running, state.installation().inputs().layout()));
    bookings.putAll(ResourceReservations.byNode(running));
    tx.claims().deleteAll(module);
    tx.claims().add(claims);
    tx.placement().replace(module, bookings);
  }

  /** Ends an installation. Its last deployment stays, since a client may be waiting on it. */
  public static Installation forget(Tx tx, Installation installation, Instant now) {
    ModuleId module = installation.module();
    tx.deployments().deleteEndedBefore(module, installation.deployments());
    BundleRetention.dropAll(tx, module);
    tx.versions().deleteAll(module);
    deleteSecrets(tx, module, now);
    tx.names().deleteAll(module);
    tx.placement().replace(module, new TreeMap<>());
    tx.claims().deleteAll(module);
    ConditionUpdater.replace(tx, ConditionScopes.of("hold", module), List.of(), now);
    ConditionUpdater.replace(tx, ConditionScopes.damage(module), List.of(), now);
    Installation next = Installation.empty(module, Randoms.id(), installation.deployments());
    tx.modules().save(next);
    WiringUpdater.forget(tx, module, now);
    return next;
  }

  private static void trimHistory(Tx tx, Installation installation) {
    ModuleId module = installation.module();
    tx.deployments().deleteEndedBefore(module, installation.deployments() - DEPLOYMENTS_KEPT + 1);
    Set<Integer> inUse =
        new HashSet<>(List.of(installation.inputs().version(), installation.passed().version()));
    List<Deployment> history = tx.deployments().history(module);
    history.stream()
        .flatMap(each -> Stream.ofNullable(each.attempt()))
        .forEach(attempt ->
            inUse.addAll(List.of(attempt.inputs().version(), attempt.fallback().version())));
    BundleRetention.trim(tx, installation, inUse, history);
    tx.versions().keepOnly(module, inUse);
  }

  /** Starts the probation of a deployment that has just passed on all reachable nodes. */
  private static void beginProbations(
      Tx tx, ModuleState before, ModuleState after, ModulePlanningContext context) {
    boolean deferredNow =
        before.active().filter(each -> each.stage() == DeploymentStage.DEFERRED).isEmpty();
    after.deployments().stream()
        .filter(each ->
            each.stage() == DeploymentStage.DONE
                || (each.stage() == DeploymentStage.DEFERRED
                    && deferredNow
                    && each.started().inputs().equals(after.installation().passed())))
        .forEach(passed ->
            ProbationTracker.begin(after, passed, context).ifPresent(tx.probations()::save));
    if (after.installation().hold() != null
        || after.installation().inputs().placement().isNowhere()) {
      tx.probations().delete(after.id());
    }
  }

  private static void deleteSecrets(Tx tx, ModuleId module, Instant now) {
    tx.secrets().all(module.org()).stream()
        .map(Secret::id)
        .filter(id -> module.name().equals(id.module()))
        .forEach(id -> SecretTaskAndConditionSync.delete(tx, id, now));
    tx.secrets().rotations().removePending(module);
  }

  /** From the first update since the last that passed, since later ones began on changed data. */
  private static Optional<String> fixWithData(Tx tx, ModuleId module) {
    return tx.deployments().history(module).stream()
        .takeWhile(each ->
            each.stage() != DeploymentStage.DONE
                || (each.started().afterHold()
                    && each.started().phase() == DeploymentProgressState.Phase.SENDING))
        .filter(each -> each.stage() == DeploymentStage.PAUSED)
        .flatMap(each -> UpdateBackups.fix(module, each).stream())
        .reduce((_, earlier) -> earlier);
  }
}
