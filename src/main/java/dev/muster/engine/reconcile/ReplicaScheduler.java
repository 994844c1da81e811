package dev.muster.engine.reconcile;

import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import dev.muster.model.spec.RuntimeKind.Ability;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Chooses which replicas start, stop and are replaced, by slot, batch and dependency. */
final class ReplicaScheduler {
  private final ReconcilePass pass;
  private final DependsOnRules dependencies;

  ReplicaScheduler(ReconcilePass pass) {
    this.pass = pass;
    this.dependencies = new DependsOnRules(pass);
  }

  void schedule() {
    if (mayChange()) {
      retireUnwanted();
      if (pass.replicas().stream().noneMatch(this::isLeavingWithItsService)) {
        pass.services().forEach(this::fillSlots);
      }
    }
    pass.replicas().stream()
        .filter(replica -> replica.is(ReplicaPhase.Queued.class) && pass.canSee(replica))
        .forEach(this::makeWay);
    new SecretRestartsUnderHold(pass).restartNext();
    pass.replicas().stream().filter(pass::canSee).forEach(this::startOrStop);
  }

  boolean mayChange() {
    return pass.work.prepared()
        && !pass.order.isFrozen()
        && pass.unreachable() == null
        && pass.replicas().stream()
            .noneMatch(replica -> pass.hasFailed(replica) && !pass.isTolerated(replica));
  }

  /** A removed service goes first: if it was renamed, the new one may share a port or volume. */
  private boolean isLeavingWithItsService(ReplicaState replica) {
    return !pass.order.services().containsKey(replica.key().service());
  }

  private void retireUnwanted() {
    for (ReplicaState replica : pass.replicas()) {
      if (!pass.isWanted(replica) && !pass.isHeld(replica) && !keepsServing(replica)) {
        pass.move(replica, new ReplicaPhase.Retiring());
      }
    }
  }

  /** Whether a replica that is no longer wanted stays for now. */
  private boolean keepsServing(ReplicaState old) {
    ServicePlan plan = pass.serviceOf(old);
    if (plan == null || plan.stopped()) {
      return dependencies.isNeededBy(
          old, other -> isLeavingWithItsService(other) || isToStop(other));
    }
    if (pass.canaries.keeps(old)) {
      return true;
    }
    if (old.canary() || old.key().slot() > plan.replicas().size()) {
      return false;
    }
    ReplicaState successor =
        pass.replica(new ReplicaKey(plan.name(), old.key().slot(), plan.revision()));
    return successor == null
        || !isCommitted(successor)
        || (pass.layout.startsFirst(plan) && !hasTakenOver(successor));
  }

  /** Whether the successor is far enough along for the old replica to be removed. */
  private boolean isCommitted(ReplicaState successor) {
    return !successor.is(ReplicaPhase.Queued.class) && !successor.is(ReplicaPhase.Retiring.class);
  }

  private boolean hasTakenOver(ReplicaState successor) {
    return pass.isTolerated(successor)
        || ((pass.isSettled(successor) || isBackEarly(successor))
            && !new FrontedPortPlanner(pass).awaitsTraffic(successor));
  }

  /** A revision that fails its requests is not kept while the one before it is monitored. */
  private boolean isBackEarly(ReplicaState replica) {
    return pass.isWithdrawing(replica.key().service()) && replica.healthySince() != null;
  }

  private void fillSlots(ServicePlan plan) {
    if (plan.stopped() || pass.order.holds(plan.name()) || !dependencies.allowNew(plan)) {
      return;
    }
    List<SlotDnsAndVolumeNames> outdated = new ArrayList<>();
    for (SlotDnsAndVolumeNames slot : plan.replicas()) {
      ReplicaKey key = ReplicaKey.of(plan, slot);
      ReplicaState current = pass.replica(key);
      if (current == null
          && occupants(key)
              .allMatch(old ->
                  old.is(ReplicaPhase.Completed.class)
                      || old.is(ReplicaPhase.Stopped.class)
                      || old.is(ReplicaPhase.StoppedFromOutside.class))) {
        create(key, plan);
      } else if (current == null) {
        outdated.add(slot);
      } else if (!current.hasTokenOf(plan) || pass.layout.isMisplaced(current, plan)) {
        // One that is being launched may have been given the secrets of its old token already.
        if (current.is(ReplicaPhase.Running.class)
            || isToRunAgain(current, plan)
            || (current.is(ReplicaPhase.Launching.class) && !current.hasTokenOf(plan))) {
          outdated.add(slot);
        } else {
          pass.put(current.withToken(plan.restartToken()));
        }
      }
    }
    if (!outdated.isEmpty() && isBetweenBatches(plan)) {
      int parallelism = plan.spec().update().parallelism();
      outdated.stream()
          .sorted(Comparator.comparing(slot -> isServing(plan, slot)))
          .limit(parallelism == 0 ? outdated.size() : parallelism)
          .forEach(slot -> renew(plan, slot));
    }
  }

  /** A restart runs a completed job again. A rollback that only mounts its old files does not. */
  private boolean isToRunAgain(ReplicaState replica, ServicePlan plan) {
    return replica.is(ReplicaPhase.Completed.class)
        && !replica.hasTokenOf(plan)
        && pass.orders
            .boundPlan(replica)
            .orElse(plan)
            .shape()
            .restoredBundles()
            .equals(plan.shape().restoredBundles());
  }

  private boolean isBetweenBatches(ServicePlan plan) {
    long delay = plan.spec().update().delay().toMillis();
    Order.Step step = pass.order.step();
    boolean followsAnother = step != null && step.delayed().contains(plan.name());
    for (ReplicaState replica : pass.replicasOf(plan.name())) {
      boolean inBatch =
          pass.isWanted(replica)
              && replica.trial().fresh()
              && !pass.isTolerated(replica)
              && !isBackEarly(replica)
              && !(replica.is(ReplicaPhase.Running.class) && pass.layout.isMisplaced(replica, plan))
              && replica.hasTokenOf(plan);
      Long passedAt = replica.trial().passedAt();
      // The batch before was on another node. An old replica's trial began with this order.
      if (followsAnother && !inBatch && !pass.hasCome(replica.trial().since() + delay)) {
        return false;
      }
      if (replica.is(ReplicaPhase.Retiring.class)
          || (inBatch && (passedAt == null || !pass.hasCome(passedAt + delay)))) {
        return false;
      }
    }
    return true;
  }

  /** Slots that are not serving are replaced first, since that causes no downtime. */
  private boolean isServing(ServicePlan plan, SlotDnsAndVolumeNames slot) {
    return pass.replicasOf(plan.name()).stream()
        .anyMatch(
            replica -> replica.key().slot() == slot.number() && replica.healthySince() != null);
  }

  private void renew(ServicePlan plan, SlotDnsAndVolumeNames slot) {
    ReplicaKey key = ReplicaKey.of(plan, slot);
    ReplicaState current = pass.replica(key);
    if (current == null) {
      create(key, plan);
    } else {
      pass.completed.removeIf(key::equals);
      pass.put(current.startedOver(plan.restartToken(), pass.now));
    }
  }

  private void create(ReplicaKey key, ServicePlan plan) {
    boolean done = pass.completed.contains(key) || plan.isCompletedElsewhere();
    ReplicaPhase life = done ? new ReplicaPhase.Completed() : new ReplicaPhase.Queued();
    ReplicaState replica = ReplicaState.create(key, plan.restartToken(), life, pass.now);
    pass.put(done ? replica.withTrial(replica.trial().passed(pass.now)) : replica);
    if (done) {
      retire(inTheWayOf(key, plan));
    }
    pass.work = pass.work.withTidy(false);
    pass.hasCome(pass.now + 1);
  }

  /** Whether a queued replica's container is still to be made, while others serve in its place. */
  boolean awaitsContainer(ReplicaState replica) {
    return replica.is(ReplicaPhase.Queued.class)
        && pass.instance(replica.key()) == null
        && pass.wanted(replica)
            .filter(plan -> plan.shape().has(Ability.CREATES_AHEAD) && !plan.stopped())
            .filter(
                plan -> inTheWayOf(replica.key(), plan).stream().anyMatch(ReplicaScheduler::stays))
            .isPresent();
  }

  /** Retires the replicas that block a queued one, or that one if nothing may be replaced. */
  private void makeWay(ReplicaState queued) {
    ServicePlan plan = pass.wanted(queued).orElse(null);
    List<ReplicaState> others =
        plan == null ? occupants(queued.key()).toList() : inTheWayOf(queued.key(), plan);
    if (others.stream().noneMatch(ReplicaScheduler::stays)) {
      return;
    }
    if (plan == null || plan.stopped() || !mayChange() || pass.isHeld(queued)) {
      pass.move(queued, new ReplicaPhase.Retiring());
    } else if (!awaitsContainer(queued) && !pass.isBusy(queued)) {
      retire(others);
    }
  }

  private static boolean stays(ReplicaState replica) {
    return !replica.is(ReplicaPhase.Retiring.class);
  }

  private void retire(List<ReplicaState> replicas) {
    replicas.forEach(replica -> pass.move(replica, new ReplicaPhase.Retiring()));
  }

  private Stream<ReplicaState> occupants(ReplicaKey key) {
    return pass.replicasOf(key.service()).stream().filter(other -> other.key().sharesSlotWith(key));
  }

  private List<ReplicaState> inTheWayOf(ReplicaKey key, ServicePlan plan) {
    return pass.replicas().stream()
        .filter(old -> !pass.isWanted(old) && !old.key().equals(key))
        .filter(old ->
            (old.key().sharesSlotWith(key) && !pass.layout.startsFirst(plan))
                || pass.planOf(old).filter(other -> clash(plan, other)).isPresent())
        .toList();
  }

  private boolean clash(ServicePlan one, ServicePlan other) {
    String name = one.shape().containerName();
    return (name != null && name.equals(other.shape().containerName()))
        || pass.layout.needsPortOf(one, other);
  }

  /** Starts and stops a replica that exists. This goes on when nothing may be changed. */
  private void startOrStop(ReplicaState replica) {
    if (replica.is(ReplicaPhase.Retiring.class) || replica.is(ReplicaPhase.Completed.class)) {
      return;
    }
    if (isToStop(replica)) {
      if (!replica.is(ReplicaPhase.Stopped.class)
          && !dependencies.isNeededBy(replica, this::isToStop)) {
        pass.put(
            replica
                .withLife(new ReplicaPhase.Stopping())
                .withCrashes(replica.crashes().recovered()));
      }
      return;
    }
    Optional<ServicePlan> plan = pass.planOf(replica);
    if (plan.isEmpty()) {
      return;
    }
    ReplicaState launched =
        replica
            .withLife(new ReplicaPhase.Launching(false))
            .withTrial(replica.trial().timedFrom(pass.now));
    switch (replica.life()) {
      case ReplicaPhase.Queued _ when inTheWayOf(replica.key(), plan.get()).isEmpty() ->
          pass.put(launched);
      case ReplicaPhase.Stopped _
          when mayStart(replica)
              && (dependencies.allowAgain(plan.get()) || pass.updatesSecrets()) ->
          pass.put(
              launched
                  .withToken(mayChange() ? plan.get().restartToken() : replica.token())
                  .withTrial(ReplicaGateProgress.begin(true, pass.now)));
      case ReplicaPhase.Running running
          when pass.isWanted(replica) && dependencies.hasLostNamespace(running, plan.get()) ->
          pass.move(replica, new ReplicaPhase.Stopping());
      case ReplicaPhase.Running running when isToBeRepaired(replica, running) ->
          pass.put(replica.interrupted(new ReplicaPhase.Stopping()));
      case ReplicaPhase.BackingOff waiting when pass.hasCome(waiting.until()) ->
          pass.move(replica, new ReplicaPhase.Launching(waiting.repair()));
      default -> {}
    }
  }

  /** A restart repairs drift. Replicas restart one at a time, and never in a tight loop. */
  private boolean isToBeRepaired(ReplicaState replica, ReplicaPhase.Running running) {
    return pass.drift(replica) != null
        && !pass.isBusy(replica)
        && pass.hasCome(running.since() + ReplicaHealthThresholds.GOOD_RUN_MILLIS)
        && pass.replicasOf(replica.key().service()).stream()
            .noneMatch(other -> !other.key().equals(replica.key()) && other.isRestarting());
  }

  /** A stopped old replica is started only if it is not about to be replaced. */
  private boolean mayStart(ReplicaState replica) {
    boolean preparing = !pass.work.prepared() && pass.work.problems().isEmpty();
    // A hold that has lost its plans does not say whether this copy of the data may take writes.
    boolean unknown = pass.order.isFrozen() && pass.serviceOf(replica) == null;
    return !preparing
        && !unknown
        && (pass.isWanted(replica)
            || pass.isHeld(replica)
            || pass.canaries.keeps(replica)
            || !mayChange());
  }

  private boolean isToStop(ReplicaState replica) {
    ServicePlan plan = pass.serviceOf(replica);
    return plan != null && plan.stopped();
  }
}
