package dev.muster.engine.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.OrderProgress;
import java.util.List;
import java.util.stream.Stream;

/**
 * Decides what to do about one assignment. It is a pure function, with these invariants:
 *
 * <ul>
 *   <li>Nothing is replaced or removed before the order is prepared, while a runtime cannot be
 *       seen, under a hold, or once a replica has failed the gate.
 *   <li>Whatever replicas there are keep being restarted through all of that.
 *   <li>A replica is stopped only once its traffic has been drained.
 *   <li>A container is replaced only once its successor has been made.
 *   <li>A replica has one action under way at most.
 * </ul>
 */
public final class Reconciler {
  private Reconciler() {}

  public static ReconcileResult reconcile(ReconcileInput input) {
    ReconcilePass pass = new ReconcilePass(input);
    adoptStrays(pass);
    if (pass.work.generation() != pass.order.generation()) {
      beginGeneration(pass);
    }
    pass.canaries.mark();
    ReplicaStateUpdater tracker = new ReplicaStateUpdater(pass);
    input.outcomes().forEach(result -> ActionResultHandler.apply(pass, tracker, result));
    pass.replicas().forEach(tracker::track);
    ReplicaSecretVersions.assumeWhereUnknown(pass);
    ReplicaSecretVersions.checkAgainstFiles(pass);
    pass.layout.decide();
    new ReplicaScheduler(pass).schedule();
    pass.canaries.mark();
    FrontedPortPlanner ports = new FrontedPortPlanner(pass);
    proveIfPassed(pass);

    Long blindSince =
        pass.unreachable() == null
            ? null
            : requireNonNullElse(input.memory().blindSince(), pass.now);
    List<ServiceTargets> targets = ServiceTargetPlanner.of(pass);
    List<Action> actions = NeededActionPlanner.due(pass, ports);
    OrderProgress progress = AssignmentReports.progress(pass, ports, blindSince);
    AssignmentHealth health = AssignmentReports.health(pass, ports);
    JobReadiness jobs =
        JobReadiness.of(
            pass,
            Stream.concat(actions.stream(), pass.busy().stream())
                .anyMatch(Action.Tidy.class::isInstance));
    PersistentAssignmentState memory =
        new PersistentAssignmentState(
            pass.work,
            pass.replicas(),
            List.copyOf(pass.completed),
            pass.runtimes,
            pass.data,
            pass.listDataAt,
            blindSince,
            pass.layout.fronted());
    return new ReconcileResult(
        memory,
        actions,
        ports.wanted(),
        FirewallPlanner.of(pass, ports.wanted()),
        targets,
        progress,
        health,
        jobs,
        pass.wakeAt());
  }

  /** Adopts the instances that have our identity but are missing from the stored state. */
  private static void adoptStrays(ReconcilePass pass) {
    for (ReplicaInstance instance : pass.instances()) {
      ReplicaKey key = ReplicaKey.of(instance);
      if (pass.replica(key) == null) {
        ServicePlan plan = pass.orders.planOf(key).orElse(null);
        // One that never ran may have been made beside the replica that it is to replace.
        ReplicaPhase life =
            instance.run().isEmpty()
                ? new ReplicaPhase.Queued()
                : new ReplicaPhase.Launching(false);

        pass.put(ReplicaState.create(key, plan == null ? "" : plan.restartToken(), life, pass.now));
        if (!instance.run().isEmpty()) {
          forgetReplacedBy(pass, key);
        }
      }
    }
  }

  /**
   * State that was put back from a copy lists replicas that have since been replaced. One of them
   * would start beside its successor, on the same data.
   */
  private static void forgetReplacedBy(ReconcilePass pass, ReplicaKey stray) {
    pass.replicasOf(stray.service()).stream()
        .filter(old -> old.key().sharesSlotWith(stray) && pass.instance(old.key()) == null)
        .filter(old -> pass.canSee(old) && !pass.isBusy(old))
        .forEach(pass::forget);
  }

  private static void beginGeneration(ReconcilePass pass) {
    boolean hold = pass.order.isFrozen();
    Order.Step step = pass.order.step();
    boolean goesOn = step != null && pass.work.generation() >= step.since();
    if (!hold) {
      pass.replicas().stream()
          .filter(replica ->
              !pass.isHeld(replica) && !(goesOn && replica.trial().fresh() && !replica.proven()))
          .forEach(replica -> pass.put(retried(pass, replica)));
    } else if (pass.updatesSecrets()) {
      pass.replicas().stream()
          .filter(ReplicaState::proven)
          .forEach(
              replica -> pass.put(replica.withTrial(ReplicaGateProgress.begin(false, pass.now))));
    }
    long starting = pass.services().stream().filter(plan -> hasToStart(pass, plan)).count();
    boolean prepared = hold || pass.order.removes();
    pass.work =
        new GenerationProgress(
            pass.order.generation(),
            starting > 1 || (step != null && step.crowded()),
            prepared,
            false,
            List.of(),
            0);
  }

  /** A new order is a retry: a replica that is down, or failed its last gate, starts over. */
  private static ReplicaState retried(ReconcilePass pass, ReplicaState replica) {
    boolean down =
        replica.is(ReplicaPhase.Crashed.class)
            || replica.is(ReplicaPhase.BackingOff.class)
            || (replica.is(ReplicaPhase.StoppedFromOutside.class) && isRevived(pass, replica));
    boolean failed = !replica.proven() && replica.trial().fault() != null;
    boolean finished =
        replica.is(ReplicaPhase.Completed.class) || replica.is(ReplicaPhase.Retiring.class);
    if (pass.isWanted(replica) && (down || failed) && !finished) {
      return replica.startedOver(replica.token(), pass.now);
    }
    return replica.withTrial(ReplicaGateProgress.begin(!replica.proven(), pass.now));
  }

  /** A backup tool may have stopped it, so only an order that concerns it starts it. */
  private static boolean isRevived(ReconcilePass pass, ReplicaState replica) {
    return !replica.proven()
        || pass.order.revived().contains(replica.key().service())
        || pass.wanted(replica).filter(plan -> !replica.hasTokenOf(plan)).isPresent();
  }

  private static boolean hasToStart(ReconcilePass pass, ServicePlan plan) {
    return !plan.stopped()
        && !pass.order.holds(plan.name())
        && plan.replicas().stream()
            .map(slot -> ReplicaKey.of(plan, slot))
            .filter(key -> !pass.completed.contains(key))
            .map(pass::replica)
            .anyMatch(replica ->
                replica == null
                    || !replica.is(ReplicaPhase.Running.class)
                    || !replica.hasTokenOf(plan));
  }

  private static void proveIfPassed(ReconcilePass pass) {
    List<ReplicaState> active =
        pass.replicas().stream()
            .filter(replica -> !replica.is(ReplicaPhase.Stopped.class) && !pass.isHeld(replica))
            .toList();
    if (active.stream().anyMatch(replica -> !replica.proven())
        && AssignmentReports.isInPlace(pass)
        && active.stream()
            .allMatch(replica -> pass.isSettled(replica) || pass.isTolerated(replica))) {
      active.stream()
          .filter(replica -> pass.isSettled(replica) && !replica.canary())
          .forEach(replica -> pass.put(replica.withProven(true)));
    }
  }
}
