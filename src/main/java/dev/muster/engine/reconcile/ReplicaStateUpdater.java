package dev.muster.engine.reconcile;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.ExitStatus;
import dev.muster.engine.runtime.HealthCheckResult;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.Problem;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.RestartPolicy;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Updates each replica's state from what its runtime shows, and checks it against the gate. */
record ReplicaStateUpdater(ReconcilePass pass) {
  /** Applies the result of a start. */
  void started(ReplicaKey key, List<Problem> problems) {
    ReplicaState replica = pass.replica(key);
    Optional<ServicePlan> plan = pass.orders.planOf(key);
    if (replica == null || plan.isEmpty() || !replica.is(ReplicaPhase.Launching.class)) {
      return;
    }
    if (problems.isEmpty() && (hasNewRun(replica) || !pass.canSee(replica))) {
      return;
    }
    Problem problem =
        problems.isEmpty()
            ? FaultMessages.vanished(key)
            : FaultMessages.startFailed(key, problems.getFirst());
    ReplicaInstance instance = pass.instance(key);
    ReplicaState failed =
        replica
            .withCrashes(replica.crashes().plus(problem.message()))
            .withTrial(replica.trial().failed(problem))
            .withRun(instance == null || instance.running() ? replica.run() : instance.run());
    pass.put(
        failed.withLife(
            new ReplicaPhase.BackingOff(
                pass.now + ReplicaHealthThresholds.backOff(failed, plan.get()), true)));
  }

  void track(ReplicaState replica) {
    if (!pass.canSee(replica)) {
      pass.put(unwatched(replica));
      return;
    }
    if (pass.isBusy(replica)) {
      return;
    }
    ReplicaInstance instance = pass.instance(replica.key());
    if (instance == null && replica.trial().awaitsLogs()) {
      replica = replica.withTrial(replica.trial().withLogs(List.of()));
    }
    if (replica.is(ReplicaPhase.Retiring.class) && instance == null) {
      pass.forget(replica);
      return;
    }
    Optional<ServicePlan> plan = pass.planOf(replica);
    pass.put(
        plan.isEmpty()
            ? unplanned(replica, instance)
            : judge(follow(replica, instance, plan.get()), plan.get()));
  }

  /** Time in which the runtime was unreachable counts neither for a replica nor against it. */
  private ReplicaState unwatched(ReplicaState replica) {
    ReplicaState untimed = replica.withTrial(replica.trial().timedFrom(pass.now));
    return replica.life() instanceof ReplicaPhase.Running running
        ? untimed.withLife(new ReplicaPhase.Running(running.since(), null, running.ailment()))
        : untimed;
  }

  /** Without its plan a replica cannot be started or judged, only shown, stopped and removed. */
  private ReplicaState unplanned(ReplicaState replica, @Nullable ReplicaInstance instance) {
    if (replica.is(ReplicaPhase.Retiring.class)
        || (replica.is(ReplicaPhase.Running.class) && isUp(instance))) {
      return replica;
    }
    if (replica.is(ReplicaPhase.Stopping.class)
        || (replica.is(ReplicaPhase.Stopped.class) && !isUp(instance))) {
      return isUp(instance) ? replica : replica.withLife(new ReplicaPhase.Stopped());
    }
    return replica.withLife(
        isUp(instance)
            ? new ReplicaPhase.Running(pass.now, null, null)
            : new ReplicaPhase.Crashed());
  }

  private ReplicaState follow(
      ReplicaState replica, @Nullable ReplicaInstance instance, ServicePlan plan) {
    return switch (replica.life()) {
      case ReplicaPhase.Queued _, ReplicaPhase.Retiring _, ReplicaPhase.Completed _ -> replica;
      case ReplicaPhase.Stopping _ ->
          isUp(instance)
              ? replica
              : replica
                  .withLife(new ReplicaPhase.Stopped())
                  .withRun(instance == null ? replica.run() : instance.run());
      case ReplicaPhase.Launching _,
          ReplicaPhase.BackingOff _,
          ReplicaPhase.Crashed _,
          ReplicaPhase.Stopped _ ->
          instance != null && hasNewRun(replica)
              ? watch(newRun(replica, instance), instance, plan)
              : replica;
      case ReplicaPhase.StoppedFromOutside _ -> {
        if (instance != null && hasNewRun(replica)) {
          yield watch(newRun(replica.interrupted(replica.life()), instance), instance, plan);
        }
        boolean stays =
            instance != null
                && (instance.exit() == null
                    || instance.exit().interruption() != ExitStatus.Interruption.RUNTIME_RESTART);
        yield stays ? replica : replica.interrupted(new ReplicaPhase.Stopped());
      }
      case ReplicaPhase.Running _ -> {
        if (instance == null) {
          yield pass.order.awaits(plan.name())
              ? crash(replica, plan, FaultMessages.vanished(replica.key()))
              : replica.interrupted(new ReplicaPhase.Stopped());
        }
        boolean restartedByOthers = !instance.run().equals(replica.run());
        yield watch(
            restartedByOthers ? restartedFromOutside(replica, instance) : replica, instance, plan);
      }
    };
  }

  private ReplicaState restartedFromOutside(ReplicaState replica, ReplicaInstance instance) {
    return replica
        .interrupted(new ReplicaPhase.Running(pass.now, null, null))
        .withRun(instance.run())
        .withTrial(replica.trial().timedFrom(pass.now));
  }

  private boolean hasNewRun(ReplicaState replica) {
    ReplicaInstance instance = pass.instance(replica.key());
    return instance != null
        && (instance.running()
            || (instance.exit() != null && !instance.run().equals(replica.run())));
  }

  private ReplicaState newRun(ReplicaState replica, ReplicaInstance instance) {
    boolean afterCrash = replica.crashes().last() != null && !replica.run().isEmpty();
    return replica
        .withRun(instance.run())
        .withCrashes(afterCrash ? replica.crashes().restarted() : replica.crashes())
        .withLife(new ReplicaPhase.Running(pass.now, null, null));
  }

  private ReplicaState watch(ReplicaState replica, ReplicaInstance instance, ServicePlan plan) {
    ReplicaPhase.Running running = (ReplicaPhase.Running) replica.life();
    long ranFor = pass.now - running.since();
    boolean job = pass.order.awaits(plan.name());
    if (ranFor >= ReplicaHealthThresholds.GOOD_RUN_MILLIS) {
      replica = replica.withCrashes(replica.crashes().withStreak(0));
    }
    if (!instance.running()) {
      ExitStatus exit =
          requireNonNullElse(instance.exit(), new ExitStatus(-1, ExitStatus.Cause.UNKNOWN, false));
      if (isCompletion(replica, plan, exit, ranFor)) {
        return complete(replica);
      }
      // A job that was cut off may have done half of its work, and so has failed.
      if (exit.interruption() == ExitStatus.Interruption.NONE || exit.outOfMemory() || job) {
        boolean mayComplete = ReplicaHealthThresholds.mayComplete(plan, pass.order);
        ReplicaState ended =
            exit.outOfMemory()
                ? replica.withCrashes(
                    replica.crashes().withOutOfMemory(replica.crashes().outOfMemory() + 1))
                : replica;
        return crash(ended, plan, FaultMessages.exited(replica.key(), exit, ranFor, mayComplete));
      }
      return interrupted(replica, plan, exit.interruption());
    }
    // A job passes only by completing, even if it inherits a check from the app's image.
    HealthCheckResult check =
        job
            ? HealthCheckResult.STARTING
            : requireNonNullElse(instance.check(), HealthCheckResult.PASSING);
    boolean healthy =
        check.state() == HealthCheckResult.State.PASSING
            && (!pass.isUnnamed(replica) || replica.canary());
    String ailment =
        check.state() == HealthCheckResult.State.FAILING
            ? requireNonNullElse(running.ailment(), check.detail())
            : null;
    Long healthySince = healthy ? requireNonNullElse(running.healthySince(), pass.now) : null;
    ReplicaState watched =
        replica
            .withLife(new ReplicaPhase.Running(running.since(), healthySince, ailment))
            .withServed(replica.served() || healthy);
    // An unchanged replica may fail only while a dependency is replaced, so it gets the deadline.
    return ailment != null && replica.trial().fresh()
        ? watched.withTrial(replica.trial().failed(FaultMessages.unhealthy(replica.key(), ailment)))
        : watched;
  }

  /** An exit from outside is no crash. What was stopped on purpose stays down, as under Compose. */
  private ReplicaState interrupted(
      ReplicaState replica, ServicePlan plan, ExitStatus.Interruption how) {
    boolean stays =
        how == ExitStatus.Interruption.STOP
            || (how == ExitStatus.Interruption.KILL
                && plan.spec().restart().when() == RestartPolicy.When.NO);
    return stays
        ? replica
            .withLife(new ReplicaPhase.StoppedFromOutside())
            .withCrashes(replica.crashes().recovered())
            .withTrial(replica.trial().timedFrom(pass.now))
        : replica.interrupted(new ReplicaPhase.Stopped());
  }

  private boolean isCompletion(
      ReplicaState replica, ServicePlan plan, ExitStatus exit, long ranFor) {
    boolean byItself =
        switch (exit.cause()) {
          case ITSELF -> true;
          case OUTSIDE -> false;
          case UNKNOWN ->
              !replica.proven()
                  || ranFor < ReplicaHealthThresholds.INSTANT_EXIT_MILLIS
                  || plan.spec().restart().when() == RestartPolicy.When.NO;
        };
    return exit.code() == 0 && byItself && ReplicaHealthThresholds.mayComplete(plan, pass.order);
  }

  private ReplicaState complete(ReplicaState replica) {
    pass.completed.add(replica.key());
    if (pass.completed.size() > ReplicaHealthThresholds.COMPLETIONS_KEPT) {
      pass.completed.removeFirst();
    }
    return replica
        .withLife(new ReplicaPhase.Completed())
        .withCrashes(replica.crashes().recovered());
  }

  private ReplicaState crash(ReplicaState replica, ServicePlan plan, Problem problem) {
    ReplicaState crashed = replica.withCrashes(replica.crashes().plus(problem.message()));
    RestartPolicy policy = plan.spec().restart();
    boolean again =
        policy.when() != RestartPolicy.When.NO
            && (policy.maxAttempts() == 0 || crashed.crashes().streak() <= policy.maxAttempts());
    if (!again || !isCrashAllowed(replica)) {
      crashed = crashed.withTrial(replica.trial().failed(problem));
      // A job that failed its gate, such as a migration, is not retried automatically.
      again &= !pass.order.awaits(plan.name());
    }
    return crashed.withLife(
        again
            ? new ReplicaPhase.BackingOff(
                pass.now + ReplicaHealthThresholds.backOff(crashed, plan), false)
            : new ReplicaPhase.Crashed());
  }

  private boolean isCrashAllowed(ReplicaState replica) {
    ReplicaGateProgress trial = replica.trial();
    if (trial.fresh()) {
      return pass.work.crowded()
          && pass.now < trial.since() + ReplicaHealthThresholds.CRASH_GRACE_MILLIS;
    }
    return pass.replicas().stream()
        .anyMatch(
            other -> pass.now < other.trial().since() + ReplicaHealthThresholds.CRASH_GRACE_MILLIS);
  }

  private ReplicaState judge(ReplicaState replica, ServicePlan plan) {
    ReplicaGateProgress trial =
        pass.errorsOf(replica)
            .filter(_ -> replica.served())
            .map(replica.trial()::failed)
            .orElse(replica.trial());
    if (pass.isSettled(replica)) {
      return replica.withTrial(trial.passed(pass.now)).withCrashes(replica.crashes().recovered());
    }
    boolean waiting =
        replica.is(ReplicaPhase.BackingOff.class)
            || (replica.is(ReplicaPhase.StoppedFromOutside.class) && !replica.proven())
            || (replica.is(ReplicaPhase.Running.class) && replica.healthySince() == null);
    ReplicaInstance instance = pass.instance(replica.key());
    HealthCheckResult check = instance == null ? null : instance.check();
    long limit =
        ReplicaHealthThresholds.timeLimit(
            plan,
            pass.order,
            isUp(instance) && check != null && check.state() == HealthCheckResult.State.STARTING);
    if (waiting && trial.fault() == null && pass.hasCome(trial.since() + limit)) {
      boolean job = pass.order.awaits(plan.name());
      String detail = check == null ? "" : check.detail();
      Problem late = FaultMessages.late(replica.key(), limit, job, detail);
      return replica.withTrial(trial.failed(late));
    }
    return replica.withTrial(trial);
  }

  private static boolean isUp(@Nullable ReplicaInstance instance) {
    return instance != null && instance.running();
  }
}
