package dev.muster.engine.reconcile;

import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import dev.muster.engine.runtime.AssignmentPortsState;
import dev.muster.engine.runtime.PortProxy;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.OfferedPortStatus;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.OrderProgress.Phase;
import dev.muster.model.report.PortFrontingStatus;
import dev.muster.model.report.ReplicaDataImpact;
import dev.muster.model.report.ReplicaHealth;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds an assignment's progress report and health statement. */
final class AssignmentReports {
  private AssignmentReports() {}

  static OrderProgress progress(
      ReconcilePass pass, FrontedPortPlanner ports, @Nullable Long blindSince) {
    Problem unreachable = pass.unreachable();
    GenerationProgress work = pass.work;
    List<Problem> problems =
        !work.problems().isEmpty()
            ? work.problems()
            : pass.order.isFrozen()
                ? new SecretRestartsUnderHold(pass).failures()
                : ports.failures();
    Phase phase;
    if (unreachable != null
        && blindSince != null
        && pass.hasCome(blindSince + ReplicaHealthThresholds.STALL_MILLIS)) {
      phase = Phase.STALLED;
      problems = List.of(unreachable);
    } else if (!problems.isEmpty()) {
      phase = Phase.FAILED;
    } else if (!work.prepared()) {
      phase = Phase.PREPARING;
    } else {
      phase =
          work.tidy()
                  && isInPlace(pass)
                  && (pass.order.isFrozen()
                      ? !new SecretRestartsUnderHold(pass).areUnderWay()
                      : ports.areInPlace())
              ? Phase.APPLIED
              : Phase.APPLYING;
    }
    List<OfferedPortStatus> offerings = OfferedPortReports.of(pass);
    return new OrderProgress(
        pass.order.owner(),
        work.generation(),
        pass.order.removes(),
        phase,
        problems,
        pass.data,
        offerings,
        portState(pass, offerings),
        null);
  }

  private static PortFrontingStatus portState(
      ReconcilePass pass, List<OfferedPortStatus> offerings) {
    AssignmentPortsState traffic = pass.traffic();
    return new PortFrontingStatus(
        traffic.frontage(),
        pass.services().stream().filter(pass.layout::isFronted).map(ServicePlan::name).toList(),
        Stream.of(
                traffic.troubles().stream().map(PortProxy.Trouble::problem),
                OfferedPortReports.unmet(pass, offerings).stream(),
                Optional.ofNullable(traffic.network().failure()).stream())
            .flatMap(problems -> problems)
            .toList());
  }

  /** Whether all that the order asks for has been started or stopped, and all else has gone. */
  static boolean isInPlace(ReconcilePass pass) {
    if (pass.awaitsJobRun()) {
      return false;
    }
    for (ReplicaState replica : pass.replicas().stream().filter(not(pass::isHeld)).toList()) {
      ServicePlan service = pass.serviceOf(replica);
      boolean toStop = service != null && service.stopped();
      boolean moving =
          switch (replica.life()) {
            case ReplicaPhase.Queued _, ReplicaPhase.Stopping _, ReplicaPhase.Retiring _ -> true;
            case ReplicaPhase.Launching _ -> replica.crashes().last() == null;
            case ReplicaPhase.Stopped _ -> !toStop && !pass.order.isFrozen();
            case ReplicaPhase.Running _,
                ReplicaPhase.BackingOff _,
                ReplicaPhase.StoppedFromOutside _ ->
                toStop;
            case ReplicaPhase.Crashed _, ReplicaPhase.Completed _ -> false;
          };
      if (moving
          || ReplicaSecretVersions.undelivered(pass, replica).isPresent()
          || (!pass.order.isFrozen() && !pass.isWanted(replica) && !pass.canaries.keeps(replica))) {
        return false;
      }
    }
    return pass.order.isFrozen()
        || pass.services().stream()
            .allMatch(
                plan -> plan.stopped() || pass.order.holds(plan.name()) || isFilled(pass, plan));
  }

  private static boolean isFilled(ReconcilePass pass, ServicePlan plan) {
    return plan.replicas().stream()
        .map(slot -> pass.replica(ReplicaKey.of(plan, slot)))
        .allMatch(replica ->
            replica != null && replica.hasTokenOf(plan) && !pass.layout.isMisplaced(replica, plan));
  }

  static AssignmentHealth health(ReconcilePass pass, FrontedPortPlanner ports) {
    return new AssignmentHealth(
        pass.order.owner(),
        pass.work.generation(),
        pass.unreachable(),
        pass.replicas().stream().map(replica -> health(pass, ports, replica)).toList());
  }

  private static ReplicaHealth health(
      ReconcilePass pass, FrontedPortPlanner ports, ReplicaState replica) {
    ReplicaKey key = replica.key();
    Optional<ServicePlan> plan = pass.orders.planOf(key);
    ReplicaInstance instance = pass.instance(key);
    Long healthySince = replica.healthySince();
    String detail = trouble(pass, replica);

    return new ReplicaHealth(
        key.service(),
        key.slot(),
        key.revision(),
        replica.token(),
        state(replica, detail),
        replica.crashes().restarts() + replica.crashes().interruptions(),
        healthySince == null ? null : Duration.ofMillis(pass.now - healthySince),
        pass.isSettled(replica),
        detail,
        replica.trial().logsRead() ? replica.trial().fault() : null,
        plan.map(service -> footprint(pass, replica, service)).orElse(null),
        instance == null
            ? List.of()
            : plan.map(service -> ports.endpoints(instance, service)).orElse(instance.endpoints()),
        ReplicaSecretVersions.numbers(pass, replica),
        replica.run(),
        replica.crashes().restarts(),
        replica.is(ReplicaPhase.StoppedFromOutside.class),
        replica.crashes().outOfMemory());
  }

  private static String trouble(ReconcilePass pass, ReplicaState replica) {
    if (replica.is(ReplicaPhase.StoppedFromOutside.class)) {
      return replica.key() + " was stopped from outside";
    }
    if (replica.is(ReplicaPhase.Running.class) && pass.drift(replica) != null) {
      return replica.key() + " " + pass.drift(replica) + ", and is to be restarted";
    }
    if (replica.life() instanceof ReplicaPhase.Running running && running.ailment() != null) {
      return FaultMessages.unhealthy(replica.key(), running.ailment()).message();
    }
    return requireNonNullElse(replica.crashes().last(), "");
  }

  private static Health state(ReplicaState replica, String trouble) {
    return switch (replica.life()) {
      case ReplicaPhase.Completed _ -> Health.COMPLETED;
      case ReplicaPhase.Stopping _, ReplicaPhase.Stopped _, ReplicaPhase.Retiring _ ->
          Health.STOPPED;
      case ReplicaPhase.Crashed _, ReplicaPhase.BackingOff _, ReplicaPhase.StoppedFromOutside _ ->
          Health.UNHEALTHY;
      case ReplicaPhase.Queued _, ReplicaPhase.Launching _, ReplicaPhase.Running _ -> {
        if (!trouble.isEmpty()) {
          yield Health.UNHEALTHY;
        }
        yield replica.healthySince() == null ? Health.STARTING : Health.HEALTHY;
      }
    };
  }

  /** A replica that is about to start counts as having run, since nothing will prevent that. */
  private static @Nullable ReplicaDataImpact footprint(
      ReconcilePass pass, ReplicaState replica, ServicePlan plan) {
    if (replica.run().isEmpty()
        && !replica.is(ReplicaPhase.Queued.class)
        && !replica.is(ReplicaPhase.Launching.class)) {
      return null;
    }
    boolean hasFolder =
        pass.data.stream()
            .anyMatch(item ->
                item.kind() == PersistentDataItem.Kind.FOLDER
                    && item.key().equals(replica.key().toString()));
    boolean oneShot = replica.is(ReplicaPhase.Completed.class) || pass.order.awaits(plan.name());
    return new ReplicaDataImpact(
        plan.code(), plan.mountsData() || hasFolder, oneShot, replica.served());
  }
}
