package dev.muster.planner.health;

import static java.util.Objects.requireNonNull;

import dev.muster.model.Words;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.ImageJobProgress;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.PlacedImageJob;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.ServiceProgress;
import dev.muster.model.view.ServiceProgress.Step;
import dev.muster.planner.rollout.Gate;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Shows each service's progress during a deployment. */
public final class DeploymentProgress {
  private DeploymentProgress() {}

  public static List<ServiceProgress> of(
      ModuleState state, Deployment deployment, NodeStatesSnapshot fleet) {
    if (deployment.stage() == DeploymentStage.PREPARING && state.job() != null) {
      return ofJob(state.job(), fleet);
    }
    if (deployment.attempt() == null || deployment.stage() == DeploymentStage.HALTING) {
      return List.of();
    }
    return deployment.started().touched().stream()
        .flatMap(node -> Stream.ofNullable(state.assignments().get(node)))
        .filter(each -> !each.order().isFrozen() || deployment.has(RequestedChange.Stop.class))
        .flatMap(each -> ofOrder(each.order().inForce(), fleet.node(each.node())))
        .toList();
  }

  private static List<ServiceProgress> ofJob(PlacedImageJob placed, NodeStatesSnapshot fleet) {
    Optional<ImageJobProgress> report =
        Optional.ofNullable(fleet.node(placed.node()).lastReport().report()).stream()
            .flatMap(each -> each.jobs().stream())
            .filter(job -> job.id().equals(placed.job().id()))
            .findFirst();
    return placed.job().requests().stream()
        .map(request -> {
          String activity = report.map(job -> job.activity().get(request.service())).orElse(null);
          Step work = request.source().build() == null ? Step.PULLING : Step.BUILDING;
          return new ServiceProgress(
              placed.node(),
              request.service(),
              activity == null ? Step.WAITING : work,
              activity == null || activity.equals(Words.of(work)) ? "" : activity,
              0,
              0,
              null);
        })
        .toList();
  }

  private static Stream<ServiceProgress> ofOrder(Order order, NodeState node) {
    AssignmentHealth health =
        node.lastReport()
            .healthOf(order.owner())
            .filter(each -> each.generation() == order.generation())
            .orElse(null);
    if (health == null) {
      return Stream.empty();
    }
    SortedSet<String> services = new TreeSet<>(order.services().keySet());
    health.replicas().forEach(replica -> services.add(replica.service()));
    services.removeIf(order::holds);
    return services.stream()
        .map(name -> {
          ServicePlan plan = order.services().get(name);
          return plan == null
              ? new ServiceProgress(node.name(), name, Step.STOPPING, "", 0, 0, null)
              : ofService(plan, order, health);
        });
  }

  private static ServiceProgress ofService(ServicePlan plan, Order order, AssignmentHealth health) {
    List<ReplicaHealth> replicas = Gate.replicasOf(plan, health);
    List<ReplicaHealth> open =
        replicas.stream().filter(each -> !Gate.hasPassed(each, plan)).toList();
    int ready = replicas.size() - open.size();
    Optional<ReplicaHealth> failing =
        open.stream().filter(each -> each.health() == Health.UNHEALTHY).findFirst();
    Step step;
    String detail = "";
    Duration remaining = null;
    if (health.unknown() != null) {
      step = Step.WAITING;
      detail = health.unknown().message();
    } else if (plan.isScheduled() && !plan.stopped()) {
      step = Step.SCHEDULED;
    } else if (plan.stopped() || plan.replicas().isEmpty()) {
      step = Step.STOPPED;
    } else if (ready == plan.replicas().size()) {
      step = replicas.getFirst().health() == Health.COMPLETED ? Step.COMPLETED : Step.HEALTHY;
    } else if (failing.isPresent()) {
      step = Step.FAILING;
      detail = failing.get().detail();
    } else if (open.isEmpty()) {
      step = Step.WAITING;
      List<String> before = List.copyOf(plan.spec().dependsOn().keySet());
      detail = ready == 0 && !before.isEmpty() ? "for " + Words.some(before) : "";
    } else if (open.stream().allMatch(each -> each.healthyFor() != null)) {
      step = Step.MONITORING;
      Duration least =
          open.stream()
              .map(each -> requireNonNull(each.healthyFor()))
              .min(Comparator.naturalOrder())
              .orElseThrow();
      remaining = plan.spec().update().monitor().minus(least);
    } else {
      step = order.awaits(plan.name()) ? Step.RUNNING : Step.STARTING;
    }
    return new ServiceProgress(
        order.owner().node(), plan.name(), step, detail, ready, plan.replicas().size(), remaining);
  }
}
