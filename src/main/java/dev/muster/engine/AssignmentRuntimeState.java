package dev.muster.engine;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NODE_FILES_BEHIND;

import dev.muster.engine.probe.Prober;
import dev.muster.engine.reconcile.Action;
import dev.muster.engine.reconcile.ActionResult;
import dev.muster.engine.reconcile.CachingReconciler;
import dev.muster.engine.reconcile.ObservedState;
import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.reconcile.PersistentAssignmentState;
import dev.muster.engine.reconcile.ReconcileInput;
import dev.muster.engine.reconcile.ReconcileResult;
import dev.muster.engine.reconcile.ReplicaKey;
import dev.muster.engine.reconcile.ReplicaPhase;
import dev.muster.engine.reconcile.ReplicaState;
import dev.muster.engine.runtime.AssignmentPortsState;
import dev.muster.engine.runtime.HealthCheckResult;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.RuntimeSnapshot;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.ServicePlan;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** What the engine holds for one assignment between passes. Only its loop changes it. */
final class AssignmentRuntimeState {
  private final List<ActionRunner.Underway> underway = new ArrayList<>();
  private final List<ActionResult> results = new ArrayList<>();
  private final CachingReconciler reconciler = new CachingReconciler();
  private volatile OrderWithEarlierPlans orders;
  private PersistentAssignmentState memory;
  private PersistentAssignmentState saved;
  private boolean confirmed;
  private boolean secretsChecked;

  AssignmentRuntimeState(OrderWithEarlierPlans orders, PersistentAssignmentState memory) {
    this.orders = orders;
    this.memory = memory;
    this.saved = timeless(memory);
  }

  ResourceOwner owner() {
    return orders.current().owner();
  }

  OrderWithEarlierPlans orders() {
    return orders;
  }

  PersistentAssignmentState memory() {
    return memory;
  }

  /** Interrupts preparation for the old order: its pulls would only delay the new one. */
  void replaceOrders(OrderWithEarlierPlans next) {
    orders = next;
    underway.stream()
        .filter(each -> each.action() instanceof Action.Prepare)
        .forEach(each -> each.work().interrupt());
  }

  /** Records that a plan received in this run of the engine has no newer order. */
  void confirm() {
    confirmed = true;
  }

  /** Runs a job again if its own data is lost, or that of a service that it depends on. */
  void rerunJobs(List<PersistentDataItem> lost, long now) {
    Collection<ServicePlan> services = orders.current().services().values();
    Set<String> affected = new HashSet<>();
    for (boolean grew = true; grew; ) {
      grew =
          affected.addAll(
              services.stream()
                  .filter(service ->
                      lost.stream().anyMatch(item -> DataMount.uses(service, item))
                          || !Collections.disjoint(service.spec().dependsOn().keySet(), affected))
                  .map(ServicePlan::name)
                  .toList());
    }
    memory = memory.withoutCompletions(affected, now);
  }

  void track(ActionRunner.Underway started) {
    underway.add(started);
  }

  boolean isBusy() {
    return !underway.isEmpty();
  }

  boolean isReadingLogs() {
    return underway.stream().anyMatch(each -> each.action() instanceof Action.ReadLogs);
  }

  void collectResults() {
    underway.removeIf(each -> each.work().result().map(results::add).orElse(false));
  }

  /**
   * An unknown replica means that the order may be out of date, as after the node's files were
   * restored. The assignment then waits for a plan, so as not to start old code on new data.
   */
  ObservedState observe(
      RuntimeSnapshot snapshot, NodeRuntimes runtimes, SortedSet<String> busyJobs) {
    ObservedState observed =
        new ObservedState(
            new TreeMap<>(),
            new TreeMap<>(snapshot.blind()),
            new TreeMap<>(),
            new TreeSet<>(),
            new TreeMap<>(),
            busyJobs,
            new TreeMap<>());
    for (ReplicaInstance instance : snapshot.of(owner())) {
      ReplicaKey key = ReplicaKey.of(instance);
      ReplicaRuntime runtime = runtimes.of(instance.runtime());
      if (!confirmed
          && !orders.asksFor(key)
          && memory.replicas().stream().noneMatch(replica -> replica.key().equals(key))) {
        observed
            .blind()
            .putIfAbsent(
                instance.runtime(),
                Problem.of(
                    NODE_FILES_BEHIND,
                    "the node has no record of the replica "
                        + key
                        + ", so it waits for the controller's plan"));
        continue;
      }
      observed.instances().put(key, instance);
      orders
          .planOf(key)
          .filter(_ -> instance.running())
          .flatMap(plan -> runtime.drift(instance, plan))
          .ifPresent(loss -> observed.drift().put(key, loss));
      if (confirmed && !secretsChecked && instance.running()) {
        orders
            .planOf(key)
            .ifPresent(
                plan -> observed.secretFiles().put(key, runtime.deliveredSecrets(instance, plan)));
      }
      if (runtime.isUnnamed(instance)) {
        observed.unnamed().add(key);
      }
    }
    secretsChecked |= confirmed && underway.isEmpty() && observed.blind().isEmpty();
    return observed;
  }

  ReconcileResult decide(
      ObservedState observed,
      AssignmentPortsState traffic,
      Prober prober,
      Predicate<ReplicaInstance> excused,
      long now) {
    SortedMap<ReplicaKey, ReplicaInstance> probed = new TreeMap<>(observed.instances());
    probed.replaceAll((key, instance) ->
        orders
            .planOf(key)
            .map(plan ->
                prober.withCheck(
                    instance, plan, memory.isFronted(plan), () -> lastCheck(instance), now))
            .orElse(instance));
    probed.replaceAll((_, instance) ->
        instance.check() != null
                && instance.check().state() == HealthCheckResult.State.FAILING
                && excused.test(instance)
            ? instance.withCheck(lastCheck(instance))
            : instance);
    List<Action> busy = underway.stream().map(ActionRunner.Underway::action).toList();
    ReconcileResult decision =
        reconciler.reconcile(
            new ReconcileInput(
                orders,
                memory,
                observed.withInstances(probed),
                traffic,
                busy,
                List.copyOf(results),
                now));
    results.clear();
    memory = decision.memory();
    return decision;
  }

  /** The check's state when the engine last ran, so that a restart changes no verdict. */
  private HealthCheckResult lastCheck(ReplicaInstance instance) {
    for (ReplicaState replica : memory.replicas()) {
      if (replica.key().equals(ReplicaKey.of(instance))
          && replica.run().equals(instance.run())
          && replica.life() instanceof ReplicaPhase.Running running) {
        if (running.ailment() != null) {
          return new HealthCheckResult(HealthCheckResult.State.FAILING, running.ailment());
        }
        if (running.healthySince() != null) {
          return HealthCheckResult.PASSING;
        }
      }
    }
    return HealthCheckResult.STARTING;
  }

  boolean hasUnsavedMemory() {
    return !saved.equals(timeless(memory));
  }

  void markSaved() {
    saved = timeless(memory);
  }

  /** Whether its order is in place, and all of its replicas have been healthy under it. */
  boolean hasPassed() {
    return !orders.current().isFrozen()
        && memory.work().generation() == orders.current().generation()
        && memory.work().tidy()
        && memory.replicas().stream()
            .allMatch(replica ->
                replica.proven()
                    || replica.life() instanceof ReplicaPhase.Stopped
                    || replica.trial().passedAt() != null);
  }

  boolean hasLeftNothing() {
    return orders.current().removes()
        && memory.work().generation() == orders.current().generation()
        && memory.work().tidy()
        && memory.replicas().isEmpty()
        && memory.data().isEmpty();
  }

  /** Timers restart with the engine, so a change in them alone is not written. */
  private static PersistentAssignmentState timeless(PersistentAssignmentState memory) {
    return memory.resumed(0, false);
  }
}
