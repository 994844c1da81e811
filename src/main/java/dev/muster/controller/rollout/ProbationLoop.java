package dev.muster.controller.rollout;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.controller.state.ModuleWriter;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Event;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.Probation;
import dev.muster.planner.health.ReportedChanges;
import dev.muster.planner.rollout.ProbationTracker;
import dev.muster.planner.rollout.Rollout;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Watches each deployment that is on probation, and reopens one that fails it. */
public final class ProbationLoop implements ControlLoop {
  private static final long CHECK_MILLIS = 1_000;

  /** After a controller crash, at most this much of a probation is repeated. */
  private static final Duration STORED_EVERY = Duration.ofSeconds(15);

  /** {@code concerns} are the module and its providers, whose reports the tracker reads. */
  private record Watch(
      ProbationTracker tracker, Installation installation, Set<ModuleId> concerns) {}

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private Map<ModuleId, Watch> watches = Map.of();
  private NodeStatesSnapshot seen = new NodeStatesSnapshot(Collections.emptySortedMap());
  private long checkAt;

  public ProbationLoop(Store store, NodeRegistry registry, ChangeSignal signal) {
    this.store = store;
    this.registry = registry;
    this.signal = signal;
  }

  /** Heartbeats trigger passes often enough, except while a replica is unhealthy. */
  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    if (now.millis() < checkAt) {
      return due();
    }
    checkAt = now.millis() + CHECK_MILLIS;
    List<Probation> all = store.read(tx -> tx.probations().all());
    NodeStatesSnapshot fleet = registry.fleet();
    Predicate<ModuleId> hasNews =
        watches.isEmpty() ? _ -> true : ReportedChanges.between(seen, fleet);
    seen = fleet;
    Map<ModuleId, Watch> next = new HashMap<>();
    for (Probation listed : all) {
      ModuleId module = listed.module();
      Runnable check =
          () ->
              store
                  .write(tx ->
                      tx.probations().of(module).flatMap(stored -> watch(tx, stored, hasNews, now)))
                  .ifPresentOrElse(watch -> next.put(module, watch), signal::changedAndWake);
      ControlLoop.attempt("watch the probation of " + module, troubles, check);
    }
    watches = next;
    return due();
  }

  private long due() {
    return watches.values().stream().anyMatch(each -> each.tracker().needsFrequentChecks())
        ? checkAt
        : ClockReading.NEVER;
  }

  /** Empty once the probation has ended. */
  private Optional<Watch> watch(
      Tx tx, Probation stored, Predicate<ModuleId> hasNews, ClockReading now) {
    ModuleId module = stored.module();
    Installation installation = tx.modules().installation(module).orElseThrow();
    Optional<Watch> known =
        Optional.ofNullable(watches.get(module))
            .filter(each -> each.tracker().probation().deployment() == stored.deployment());
    ProbationTracker last =
        known.map(Watch::tracker).orElseGet(() -> ProbationTracker.of(stored, now.millis()));
    Optional<Set<ModuleId>> same =
        known.filter(each -> each.installation().equals(installation)).map(Watch::concerns);
    boolean busy =
        tx.modules().outline(installation).deployments().stream()
            .anyMatch(each -> each.stage() != DeploymentStage.DEFERRED);
    ProbationTracker tracker =
        last.quiet() && !busy && same.filter(all -> all.stream().noneMatch(hasNews)).isPresent()
            ? last.waited(now.millis())
            : last.next(installation, busy, seen, now.millis());
    if (!tracker.suspects().isEmpty()
        && fail(tx, tracker, tx.modules().load(installation), seen, now.wall())) {
      return Optional.empty();
    }
    if (tracker.isServed()) {
      tx.probations().delete(module);
      String message =
          "deployment " + stored.deployment() + " of " + module + " has passed its probation";
      tx.events()
          .add(Event.about(module, "probation.passed", Event.Level.INFO, message, now.wall()));
      return Optional.empty();
    }
    Probation probation = tracker.probation();
    if (probation.served().minus(stored.served()).compareTo(STORED_EVERY) >= 0
        || !probation.restarts().equals(stored.restarts())
        || probation.countedAt() != stored.countedAt()) {
      tx.probations().save(probation);
    }
    return Optional.of(
        new Watch(tracker, installation, same.orElseGet(() -> concerns(installation))));
  }

  private static Set<ModuleId> concerns(Installation installation) {
    return Stream.concat(
            Stream.of(installation.module()),
            installation.inputs().wired().all().map(link -> link.provider().module()))
        .collect(Collectors.toSet());
  }

  private static boolean fail(
      Tx tx, ProbationTracker tracker, ModuleState state, NodeStatesSnapshot fleet, Instant now) {
    List<Problem> failures = tracker.failures(state);
    Optional<Deployment> passed =
        tx.deployments().find(state.id(), tracker.probation().deployment());
    if (failures.isEmpty() || passed.isEmpty()) {
      return false;
    }
    fail(tx, state, passed.get(), failures, fleet, now);
    return true;
  }

  static void fail(
      Tx tx,
      ModuleState state,
      Deployment passed,
      List<Problem> failures,
      NodeStatesSnapshot fleet,
      Instant now) {
    tx.probations().delete(state.id());
    String message =
        "deployment %s of %s has failed its probation: %s"
            .formatted(passed.number(), state.id(), failures.getFirst().message());
    tx.events().add(Event.about(state.id(), "probation.failed", Event.Level.ERROR, message, now));
    ModulePlanningContext context = ModuleContextFactory.of(tx, state.installation(), fleet);
    ModuleWriter.save(
        tx, state, Rollout.reopen(state, passed, failures, context, now), context, now);
  }
}
