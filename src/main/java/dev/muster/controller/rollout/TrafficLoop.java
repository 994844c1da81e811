package dev.muster.controller.rollout;

import static dev.muster.model.ProblemCode.PROBATION_FAILED;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.controller.state.ModuleWriter;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.Probation;
import dev.muster.planner.rollout.CanaryEvents;
import dev.muster.planner.rollout.ModuleStateTransition;
import dev.muster.planner.rollout.Releases;
import dev.muster.planner.rollout.Rollout;
import dev.muster.planner.traffic.ReceivedTraffic;
import dev.muster.planner.traffic.TrafficTracker;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Fails a release whose requests fail, at its gate or on probation, and takes canaries through
 * their steps.
 */
public final class TrafficLoop implements ControlLoop {
  private static final long CHECK_MILLIS = 250;
  private static final long TIMER_MILLIS = 1_000;

  /** After a controller crash, at most this much of a step is repeated. */
  private static final Duration STORED_EVERY = Duration.ofSeconds(15);

  /** {@code unstored} is the time that the canaries' steps have run since they were stored. */
  private record Watch(TrafficTracker tracker, long seenAt, Duration unstored, boolean timed) {}

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private Map<ModuleId, Watch> watches = Map.of();
  private long checkAt;

  public TrafficLoop(Store store, NodeRegistry registry, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
  }

  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    if (now.millis() < checkAt) {
      return watches.isEmpty() ? ClockReading.NEVER : checkAt;
    }
    checkAt = now.millis() + CHECK_MILLIS;
    Map<ModuleId, Watch> next = new HashMap<>();
    for (ModuleId module : store.read(this::modules)) {
      ControlLoop.attempt(
          "judge the requests of " + module,
          troubles,
          () ->
              store
                  .write(tx -> watch(tx, module, now))
                  .ifPresent(watch -> next.put(module, watch)));
    }
    watches = next;
    return next.values().stream().anyMatch(Watch::timed)
        ? now.millis() + TIMER_MILLIS
        : ClockReading.NEVER;
  }

  private List<ModuleId> modules(Tx tx) {
    return Stream.concat(
            tx.deployments().busyModules().stream(),
            tx.probations().all().stream().map(Probation::module).filter(registry.traffic()::has))
        .distinct()
        .toList();
  }

  /** Empty unless the module has a release to judge. */
  private Optional<Watch> watch(Tx tx, ModuleId module, ClockReading now) {
    Installation installation = tx.modules().installation(module).orElseThrow();
    Optional<Deployment> active = tx.modules().outline(installation).active();
    Optional<Deployment> rolling = active.filter(Releases::isAtItsGate);
    Optional<CanaryProgress> canary =
        rolling
            .flatMap(Deployment::canary)
            .filter(each -> each.stage() == CanaryProgress.Stage.TRYING);
    List<ReceivedTraffic> reports = registry.traffic().of(installation);
    Deployment release =
        reports.isEmpty() && canary.isEmpty()
            ? null
            : rolling
                .or(() ->
                    tx.probations()
                        .of(module)
                        .flatMap(each -> tx.deployments().find(module, each.deployment())))
                .orElse(null);
    if (release == null) {
      return Optional.empty();
    }
    Watch last =
        Optional.ofNullable(watches.get(module))
            .filter(known -> known.tracker().deployment() == release.number())
            .orElseGet(() ->
                new Watch(
                    TrafficTracker.of(release.number(), now.millis()),
                    now.millis(),
                    Duration.ZERO,
                    false));
    DeploymentInputs inputs = release.started().inputs();
    boolean disturbed =
        rolling.isEmpty()
            && (active.filter(each -> each.stage() != DeploymentStage.DEFERRED).isPresent()
                || Releases.hasStoppedSince(inputs, installation.inputs()));
    TrafficTracker tracker =
        last.tracker()
            .next(
                new TrafficTracker.Situation(
                    rolling.isPresent() ? installation.withInputs(inputs) : installation,
                    rolling.isEmpty(),
                    disturbed,
                    reports,
                    registry.fleet()),
                now.millis());
    if (!tracker.failures().isEmpty()) {
      fail(
          tx,
          tx.modules().load(installation),
          release,
          rolling.isPresent(),
          tracker.failures(),
          now.wall());
      return Optional.empty();
    }
    long passed = now.millis() - last.seenAt();
    Duration unstored =
        canary.isEmpty() || tracker.troubledAt() == now.millis()
            ? Duration.ZERO
            : last.unstored().plusMillis(ClockReading.isStall(passed) ? 0 : passed);
    if (canary.isPresent()) {
      CanaryProgress next = tracker.advance(canary.get(), reports, unstored, now.millis());
      if (!next.equals(canary.get())
          && (unstored.compareTo(STORED_EVERY) >= 0
              || !CanaryEvents.between(module, canary.get(), next, now.wall()).isEmpty())) {
        save(
            tx,
            tx.modules().load(installation),
            (state, context) -> Rollout.withCanary(state, next, context, now.wall()),
            now.wall());
        unstored = Duration.ZERO;
      }
    }
    return Optional.of(
        new Watch(
            tracker,
            now.millis(),
            unstored,
            canary.isPresent() || !tracker.suspectSince().isEmpty()));
  }

  private void fail(
      Tx tx,
      ModuleState state,
      Deployment release,
      boolean atGate,
      List<Problem> failures,
      Instant now) {
    if (atGate) {
      save(tx, state, (_, context) -> Rollout.fail(state, failures, context, now), now);
    } else {
      Problem late =
          Problem.of(
              PROBATION_FAILED,
              "deployment "
                  + release.number()
                  + " had passed the gate, and has failed its probation");
      ProbationLoop.fail(
          tx,
          state,
          release,
          Stream.concat(failures.stream(), Stream.of(late)).toList(),
          registry.fleet(),
          now);
      signal.changedAndWake();
    }
  }

  private void save(
      Tx tx,
      ModuleState state,
      BiFunction<ModuleState, ModulePlanningContext, ModuleStateTransition> decide,
      Instant now) {
    ModulePlanningContext context =
        ModuleContextFactory.of(tx, state.installation(), registry.fleet());
    ModuleWriter.save(tx, state, decide.apply(state, context), context, now);
    signal.changedAndWake();
  }
}
