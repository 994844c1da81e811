package dev.muster.planner.admission;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CLIENT_ADDRESS_HIDDEN;
import static dev.muster.model.ProblemCode.NAME_SERVER_UNUSED;
import static dev.muster.model.ProblemCode.STAYS_SCALED;
import static dev.muster.model.ProblemCode.STAYS_STOPPED;
import static dev.muster.model.ProblemCode.STILL_UNHEALTHY;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.Health;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.PortFrontingStatus;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Warnings about effects of a plan that the operator may not expect. */
record PlanWarnings(ModuleState state, ModulePlanningContext context) {

  List<Problem> of(
      RequestedChange change,
      DeploymentInputs inputs,
      List<ModuleWorkload> drafts,
      boolean changesSomething) {
    List<Problem> warnings = new ArrayList<>();
    if (change instanceof RequestedChange.Up) {
      inputs.controls().stopped().forEach(service -> warnings.add(staysStopped(service)));
      inputs
          .controls()
          .scale()
          .forEach((service, count) -> warnings.add(staysScaled(service, count)));
    }
    for (ModuleWorkload draft : drafts) {
      String node = draft.owner().node();
      NodeState known = context.fleet().node(node);
      if (known.isAway()) {
        warnings.add(NodeState.unreachable(node).withHint("It gets the change when it is back."));
      }
      if (!changesSomething) {
        known
            .lastReport()
            .healthOf(draft.owner())
            .ifPresent(health -> warnings.addAll(unhealthy(health)));
      }
      Assignment now = state.assignments().get(node);
      Optional<OrderProgress> progress = known.lastReport().progressOf(draft.owner());
      for (ServicePlan plan : draft.services().values()) {
        ServicePlan old = now == null ? null : now.order().services().get(plan.name());
        if (changesSomething) {
          hiddenClients(plan, progress.map(OrderProgress::ports)).ifPresent(warnings::add);
        }
        if (context.meshView().network().isMember(node)) {
          unusedNameServer(plan).ifPresent(warnings::add);
        }
        if (old != null) {
          new DowntimeWarnings(old, plan, progress).warning().ifPresent(warnings::add);
        }
      }
    }
    return warnings.stream().distinct().toList();
  }

  /** Warns that HAProxy will hide clients' addresses. On HTTP it passes them in a header. */
  private static Optional<Problem> hiddenClients(
      ServicePlan plan, Optional<PortFrontingStatus> ports) {
    boolean takenOver =
        PortFrontingRules.asksForFront(plan)
            && PortFrontingRules.obstacle(
                    plan, ports.map(PortFrontingStatus::frontage).orElse(HaProxyAvailability.ABLE))
                .isEmpty()
            && ports.filter(state -> state.fronted().contains(plan.name())).isEmpty();
    return PortFrontingRules.frontable(plan.shape()).stream()
        .filter(port ->
            takenOver
                && !port.isHttp()
                && !port.proxyProtocol()
                && !PortFrontingRules.LOOPBACK.equals(port.hostIp()))
        .findFirst()
        .map(port ->
            Problem.of(
                    CLIENT_ADDRESS_HIDDEN,
                    "HAProxy takes port %d of %s, which then sees HAProxy's address in place of each client's"
                        .formatted(port.fixed().orElse(port.target()), plan.name()))
                .withHint(
                    "To pass the address on, give the port `app_protocol: http` for X-Forwarded-For, or `x-muster: {proxy_protocol: true}` if the service reads that protocol.")
                .withKey("services." + plan.name() + ".ports"));
  }

  private static Optional<Problem> unusedNameServer(ServicePlan plan) {
    return Optional.ofNullable(plan.shape().container())
        .map(container -> container.addressing().dns())
        .filter(servers -> servers.size() > 2)
        .map(servers ->
            Problem.of(
                    NAME_SERVER_UNUSED,
                    plan.name()
                        + " does not ask "
                        + servers.get(2)
                        + " for names: Docker takes three servers, and Muster's is the first")
                .withKey("services." + plan.name() + ".dns"));
  }

  private Problem staysStopped(String service) {
    return Problem.of(STAYS_STOPPED, service + " was stopped by hand, and stays stopped")
        .withFixes(state.id().command("start", service));
  }

  private static Problem staysScaled(String service, int count) {
    return Problem.of(
            STAYS_SCALED,
            service + " keeps the " + Words.count(count, "replica") + " that `scale` gave it")
        .withHint("A count in the file's deploy.replicas would replace that.");
  }

  private List<Problem> unhealthy(AssignmentHealth health) {
    return health.replicas().stream()
        .filter(replica -> replica.health() == Health.UNHEALTHY)
        .map(replica ->
            Problem.of(STILL_UNHEALTHY, "on " + health.owner().node() + ", " + replica.detail())
                .withFixes(
                    state.id().command("logs", replica.service()),
                    state.id().command("restart", replica.service())))
        .toList();
  }
}
