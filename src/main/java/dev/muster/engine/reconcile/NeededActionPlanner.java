package dev.muster.engine.reconcile;

import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind.Ability;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Lists the actions that the state calls for and that are not running yet. */
final class NeededActionPlanner {
  private NeededActionPlanner() {}

  static List<Action> due(ReconcilePass pass, FrontedPortPlanner ports) {
    List<Action> actions = new ArrayList<>();
    for (ReplicaState replica : pass.replicas()) {
      if (!pass.isBusy(replica) && pass.canSee(replica)) {
        forReplica(pass, ports, replica).ifPresent(actions::add);
      }
    }
    if (pass.unreachable() == null) {
      forAssignment(pass, actions.isEmpty()).ifPresent(actions::add);
    }
    return actions;
  }

  private static Optional<Action> forReplica(
      ReconcilePass pass, FrontedPortPlanner ports, ReplicaState replica) {
    ReplicaKey key = replica.key();
    ReplicaInstance instance = pass.instance(key);
    Optional<ServicePlan> plan = pass.orders.planOf(key);
    Function<ServicePlan, ReplicaStartRequest> launch =
        service ->
            StartRequestFactory.of(pass.order.owner(), service, key.slot(), pass.instances());
    if (instance != null && replica.trial().awaitsLogs()) {
      return Optional.of(new Action.ReadLogs(key, instance));
    }
    if (new ReplicaScheduler(pass).awaitsContainer(replica)) {
      return plan.filter(_ -> pass.mayRetry())
          .map(pass.layout::launched)
          .map(service -> new Action.Create(key, launch.apply(service)));
    }
    if (replica.life() instanceof ReplicaPhase.Launching launching) {
      return plan.filter(service -> !pass.layout.awaitsPort(service))
          .map(pass.layout::launched)
          .map(service -> ReplicaSecretVersions.bound(pass, replica, service))
          .map(service -> {
            pass.put(ReplicaSecretVersions.started(replica, service));
            boolean unnamed = DnsNameHealthGate.isWithheld(pass, replica, plan.orElseThrow());
            return new Action.Start(
                key,
                launch.apply(service).withUnnamed(unnamed),
                launching.repair(),
                replica.proven());
          });
    }
    if (instance != null
        && DnsNameHealthGate.isDue(pass, replica, instance)
        && !(replica.served() && ports.isDraining(replica))
        && pass.mayRetry()) {
      return plan.map(service -> new Action.GiveName(key, launch.apply(service)));
    }
    Optional<ServicePlan> undelivered = ReplicaSecretVersions.undelivered(pass, replica);
    if (instance != null && undelivered.isPresent() && pass.work.prepared() && pass.mayRetry()) {
      return Optional.of(new Action.Deliver(key, instance, undelivered.get()));
    }
    boolean remove = replica.is(ReplicaPhase.Retiring.class);
    boolean stop = remove || replica.is(ReplicaPhase.Stopping.class);
    if (instance == null && (stop || replica.trial().awaitsLogs())) {
      // There is nothing to wait for: the next pass settles it.
      pass.hasCome(pass.now + 1);
    } else if (instance != null
        && stop
        && !ports.isDraining(replica)
        && !ServiceTargetPlanner.isInUse(pass, instance)
        && pass.mayRetry()) {
      ReplicaSpec shape = plan.map(ServicePlan::shape).orElse(null);
      return Optional.of(new Action.Stop(key, instance, shape, remove));
    }
    return Optional.empty();
  }

  private static Optional<Action> forAssignment(ReconcilePass pass, boolean replicasIdle) {
    GenerationProgress work = pass.work;
    if (!work.prepared()) {
      boolean free = pass.busy().stream().allMatch(action -> action.replica() != null);
      return free && work.problems().isEmpty()
          ? Optional.of(new Action.Prepare(work.generation(), pass.order.workload()))
          : Optional.empty();
    }
    if (work.tidy()) {
      return listData(pass);
    }
    if (!replicasIdle
        || !pass.busy().isEmpty()
        || !AssignmentReports.isInPlace(pass)
        || !pass.mayRetry()) {
      return Optional.empty();
    }
    List<ServicePlan> inUse =
        Stream.concat(
                pass.services().stream(),
                pass.replicas().stream().flatMap(replica -> pass.planOf(replica).stream()))
            .distinct()
            .toList();
    return Optional.of(
        new Action.Tidy(
            work.generation(), pass.order.owner(), pass.runtimes, inUse, pass.order.purges()));
  }

  /** A volume exists from the start, but a process becomes stateful with its first file. */
  private static Optional<Action> listData(ReconcilePass pass) {
    boolean mayGrow =
        pass.runtimes.stream().anyMatch(kind -> kind.has(Ability.HAS_DATA_FOLDER))
            && !pass.order.removes();
    if (!mayGrow || !pass.busy().isEmpty() || !pass.hasCome(pass.listDataAt)) {
      return Optional.empty();
    }
    pass.listDataAt = pass.now + ReplicaHealthThresholds.LIST_DATA_MILLIS;
    return Optional.of(new Action.ListData(pass.order.owner(), pass.runtimes));
  }
}
