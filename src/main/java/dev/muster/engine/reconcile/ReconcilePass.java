package dev.muster.engine.reconcile;

import dev.muster.engine.runtime.AssignmentPortsState;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.Bytes;
import dev.muster.model.ClockReading;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.RuntimeKind;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The working state of one pass, which its stages read and rewrite in turn. */
final class ReconcilePass {
  final OrderWithEarlierPlans orders;
  final Order order;
  final long now;
  final SortedSet<RuntimeKind> runtimes;
  final List<ReplicaKey> completed;
  final PortFrontingDecision layout;
  final CanaryReplicas canaries = new CanaryReplicas(this);
  GenerationProgress work;
  List<PersistentDataItem> data;
  long listDataAt;

  private final ReconcileInput input;
  private final SortedMap<ReplicaKey, ReplicaState> replicas = new TreeMap<>();
  private final SortedSet<ReplicaKey> busy = new TreeSet<>();
  private long wakeAt = ClockReading.NEVER;

  ReconcilePass(ReconcileInput input) {
    this.input = input;
    PersistentAssignmentState memory = input.memory();
    orders = input.orders();
    order = orders.current();
    now = input.now();
    work = memory.work();
    data = memory.data();
    listDataAt = memory.listDataAt();
    completed = new ArrayList<>(memory.completed());
    runtimes = new TreeSet<>(memory.runtimes());
    order.services().values().forEach(plan -> runtimes.add(plan.shape().runtime()));
    input.observed().instances().values().forEach(instance -> runtimes.add(instance.runtime()));
    memory.replicas().forEach(this::put);
    input.busy().stream().map(Action::replica).filter(Objects::nonNull).forEach(busy::add);
    layout = new PortFrontingDecision(this, input.traffic(), memory.fronted());
  }

  AssignmentPortsState traffic() {
    return input.traffic();
  }

  Collection<ServicePlan> services() {
    return order.services().values();
  }

  /** The order's plan for the replica's service, at any revision. */
  @Nullable ServicePlan serviceOf(ReplicaState replica) {
    return order.services().get(replica.key().service());
  }

  Optional<ServicePlan> planOf(ReplicaState replica) {
    return orders.planOf(replica.key());
  }

  Optional<ServicePlan> wanted(ReplicaState replica) {
    return orders.wanted(replica.key());
  }

  boolean updatesSecrets() {
    return !order.secretUpdates().isEmpty();
  }

  /** Whether the pause after a failed step is over. */
  boolean mayRetry() {
    return hasCome(work.restUntil());
  }

  /**
   * Whether the replica has failed the gate. One that still awaits its restart never has: the gate
   * ignores it, and would wait for ever if it blocked the restart.
   */
  boolean hasFailed(ReplicaState replica) {
    return replica.trial().fault() != null
        && !isHeld(replica)
        && wanted(replica).filter(replica::hasTokenOf).isPresent();
  }

  /** Whether the replica has failed, and its service's {@code max_failure_ratio} allows that. */
  boolean isTolerated(ReplicaState replica) {
    return hasFailed(replica)
        && wanted(replica)
            .filter(plan ->
                layout.replicasOf(plan).stream().filter(this::hasFailed).count()
                    <= plan.tolerated())
            .isPresent();
  }

  List<ReplicaState> replicas() {
    return List.copyOf(replicas.values());
  }

  List<ReplicaState> replicasOf(String service) {
    return List.copyOf(
        replicas
            .subMap(new ReplicaKey(service, 0, ""), new ReplicaKey(service, Integer.MAX_VALUE, ""))
            .values());
  }

  @Nullable ReplicaState replica(ReplicaKey key) {
    return replicas.get(key);
  }

  void put(ReplicaState replica) {
    replicas.put(replica.key(), replica);
  }

  void move(ReplicaState replica, ReplicaPhase phase) {
    put(replica.withLife(phase));
  }

  void forget(ReplicaState replica) {
    replicas.remove(replica.key());
    work = work.withTidy(false);
  }

  Collection<ReplicaInstance> instances() {
    return input.observed().instances().values();
  }

  @Nullable ReplicaInstance instance(ReplicaKey key) {
    return input.observed().instances().get(key);
  }

  /** What the replica has lost since it started, as the rest of a sentence about it. */
  @Nullable String drift(ReplicaState replica) {
    return isBusy(replica) ? null : input.observed().drift().get(replica.key());
  }

  /** The values in the replica's secret files, if they were read for this pass. */
  Map<String, Bytes> secretFiles(ReplicaState replica) {
    Map<String, Bytes> files = input.observed().secretFiles().get(replica.key());
    return files == null || isBusy(replica) ? Collections.emptyMap() : files;
  }

  /** How the revision of a replica that the order asks for has failed its requests. */
  Optional<Problem> errorsOf(ReplicaState replica) {
    return wanted(replica).map(plan -> input.observed().errors().get(plan.name()));
  }

  /** Whether the order rolls its service back because of failed requests. */
  boolean isWithdrawing(String service) {
    return order.lastRelease().withdrawn().contains(service);
  }

  boolean isUnnamed(ReplicaState replica) {
    return input.observed().unnamed().contains(replica.key());
  }

  /** Whether the order leaves its service as it is for now. */
  boolean isHeld(ReplicaState replica) {
    return order.holds(replica.key().service());
  }

  boolean isWanted(ReplicaState replica) {
    return wanted(replica).isPresent();
  }

  boolean isBusy(ReplicaState replica) {
    return busy.contains(replica.key());
  }

  /** Whether a scheduled job that the order stops or removes still has a run. */
  boolean awaitsJobRun() {
    return input.observed().busyJobs().stream().anyMatch(order::stops);
  }

  List<Action> busy() {
    return input.busy();
  }

  /** Why one of the assignment's runtimes is unreachable; null if all answer. */
  @Nullable Problem unreachable() {
    return runtimes.stream()
        .map(input.observed().blind()::get)
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  boolean canSee(ReplicaState replica) {
    return planOf(replica)
        .map(plan -> !input.observed().blind().containsKey(plan.shape().runtime()))
        .orElse(unreachable() == null);
  }

  /**
   * Whether the replica has completed, has been healthy for {@code monitor} just now, or was
   * stopped from outside after it had passed.
   */
  boolean isSettled(ReplicaState replica) {
    Long since = replica.healthySince();
    Optional<ServicePlan> plan = planOf(replica);
    return replica.is(ReplicaPhase.Completed.class)
        || replica.isLeftStopped()
        || (since != null
            && plan.isPresent()
            && hasCome(since + ReplicaHealthThresholds.monitor(plan.get())));
  }

  /** Whether {@code time} has come. If not, a pass is due then. */
  boolean hasCome(long time) {
    if (time > now) {
      wakeAt = Math.min(wakeAt, time);
    }
    return time <= now;
  }

  long wakeAt() {
    return wakeAt;
  }
}
