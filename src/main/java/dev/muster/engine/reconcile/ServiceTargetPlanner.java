package dev.muster.engine.reconcile;

import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.network.ServiceNames;
import dev.muster.model.plan.OfferedPort;
import dev.muster.model.plan.ServiceNaming;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.RuntimeKind.Ability;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out where the private network's addresses for an assignment's services lead. */
final class ServiceTargetPlanner {
  private ServiceTargetPlanner() {}

  /** Null on a node that is no member, and while replicas cannot be seen. */
  static @Nullable List<ServiceTargets> of(ReconcilePass pass) {
    if (pass.traffic().network().host() == null || pass.unreachable() != null) {
      return null;
    }
    return pass.layout.plans().stream()
        .collect(Collectors.groupingBy(ServicePlan::name, TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(plans -> of(pass, plans))
        .toList();
  }

  /** Whether a replica must wait for its connections before it is stopped. */
  static boolean isInUse(ReconcilePass pass, ReplicaInstance instance) {
    return instance.running()
        && pass.traffic().network().inUse().contains(FrontedPort.Backend.idOf(instance));
  }

  /** The order's plan comes first. */
  private static ServiceTargets of(ReconcilePass pass, List<ServicePlan> plans) {
    ServicePlan plan = plans.getFirst();
    List<ReplicaState> siblings = pass.replicasOf(plan.name());
    List<ServiceTargets.Replica> replicas = new ArrayList<>();
    for (ReplicaState replica : siblings) {
      ReplicaInstance instance = pass.instance(replica.key());
      if (instance != null
          && instance.running()
          && instance.runtime().has(Ability.PUBLISHES_PORTS)
          && !replica.is(ReplicaPhase.Retiring.class)
          && !replica.is(ReplicaPhase.Stopping.class)) {
        String id = FrontedPort.Backend.idOf(instance);
        replicas.add(new ServiceTargets.Replica(id, instance.id(), rank(pass, replica, id)));
      }
    }
    SortedMap<Integer, Integer> hostPorts = new TreeMap<>();
    for (ServicePlan each : plans.reversed()) {
      for (OfferedPort offered : each.offered()) {
        hostPorts.compute(offered.target(), (_, _) -> hostPort(pass, each, offered));
      }
    }
    // With no replica to take over, waiting for pooled connections would only add downtime.
    boolean drains =
        siblings.stream().anyMatch(each -> each.healthySince() != null)
            || (pass.order.removes() && !plan.offered().isEmpty())
            || plan.hasReplicasElsewhere()
            || (plan.role() != null && !pass.order.services().containsKey(plan.name()));
    return new ServiceTargets(
        plans.stream().map(ServiceNaming::of).reduce(ServiceNames::plus).orElseThrow(),
        replicas,
        !pass.order.removes()
            && plan.runs()
            && siblings.stream().anyMatch(ServiceTargetPlanner::isOnItsWay),
        hostPorts,
        drains ? plan.shape().stopGraceOrDefault() : Duration.ZERO);
  }

  private static ServiceTargets.Rank rank(ReconcilePass pass, ReplicaState replica, String id) {
    if (replica.canary() || ReplicaRoles.of(pass, replica) != FrontedPort.Role.SERVE) {
      return ServiceTargets.Rank.UNHEALTHY;
    }
    boolean checked =
        pass.planOf(replica)
            .filter(plan -> pass.layout.isFronted(plan) || plan.hasHealthCheck())
            .isPresent();
    // Its published port is passed on to other nodes until HAProxy has it.
    boolean awaited =
        pass.planOf(replica)
                .filter(plan -> plan.hasReplicasElsewhere() && pass.layout.isFronted(plan))
                .isPresent()
            && !pass.traffic().serving().contains(id);
    return (checked || pass.isSettled(replica))
            && !awaited
            && !pass.traffic().unbriefed().contains(id)
        ? ServiceTargets.Rank.READY
        : ServiceTargets.Rank.NEW;
  }

  private static @Nullable Integer hostPort(
      ReconcilePass pass, ServicePlan plan, OfferedPort offered) {
    Integer number = pass.layout.hostPort(plan, offered);
    if (number == null || !pass.layout.answersOnHost(plan, offered)) {
      return null;
    }
    if (pass.layout.isFronted(plan)) {
      return number;
    }
    return plan.shape().has(Ability.PUBLISHES_PORTS)
        ? 0
        : OfferedPortReports.direct(pass, plan, offered, number).port();
  }

  private static boolean isOnItsWay(ReplicaState replica) {
    return replica.life() instanceof ReplicaPhase.Running running
        ? running.ailment() == null
        : !replica.isAtRest() && !replica.is(ReplicaPhase.BackingOff.class);
  }
}
