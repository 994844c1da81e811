package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.DEPLOYMENT_PAUSED;
import static java.util.Objects.requireNonNull;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.TransferPart;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.PortFrontingStatus;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.state.TransferProgress;
import dev.muster.planner.workload.AssignmentReportLookup;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Handles a move or a restore that has failed, once its nodes have halted. The old copy starts
 * again only if the new one is known to have stopped, and to have served nobody.
 */
record TransferRecovery(
    MutableRolloutState rollout,
    Deployment deployment,
    RequestedChange.Transfer transfer,
    TransferProgress progress) {
  TransferRecovery(MutableRolloutState rollout, Deployment deployment) {
    this(
        rollout,
        deployment,
        deployment.transfer().orElseThrow(),
        requireNonNull(deployment.started().transfer()));
  }

  void decide() {
    ModuleId module = rollout.module();
    boolean started = progress.step() == TransferProgress.Step.START;
    TransferPart part = transfer.parts().getFirst();
    if (!transfer.isMove() && progress.step().compareTo(TransferProgress.Step.SWAP) >= 0) {
      pause(
          started
              ? "it has the restored data, and what that replaced is kept"
              : "it is stopped, and may have the restored data already",
          part.to().equals(part.from())
              ? List.of(module.command("data restore", "--undo"))
              : List.of());
    } else if (started && mayHaveServed(part)) {
      pause(
          "the copy on %s may have taken writes, so the old one on %s is not started again"
              .formatted(part.to(), part.from()),
          List.of(
              module.command(
                  "data move", "--from", part.to(), "--to", requireNonNull(part.from()))));
    } else if (deployment.started().afterHold()
        || (part.from() != null && !rollout.fleet.nodes().containsKey(part.from()))) {
      pause("there is nothing that has passed to go back to", List.of());
    } else if (started
        && part.services().stream()
            .map(rollout.servicesOn(part.to())::get)
            .anyMatch(plan -> plan != null && !plan.stopped())) {
      TransferSteps.stop(
          rollout, new TreeMap<>(Collections.singletonMap(part.to(), part.services())));
    } else {
      goBack(started ? progress.other() : deployment.started().inputs());
    }
  }

  private boolean mayHaveServed(TransferPart part) {
    if (!rollout.fleet.nodes().containsKey(part.to())) {
      return true;
    }
    if (Collections.disjoint(rollout.servicesOn(part.to()).keySet(), part.services())) {
      return false;
    }
    Order order = rollout.assignment(part.to()).order();
    AssignmentHealth health =
        AssignmentReportLookup.health(rollout.fleet, order.owner()).orElse(null);
    if (health == null
        || health.unknown() != null
        || health.generation() < order.generation()
        || !rollout.assignment(part.to()).passed()) {
      return true;
    }
    List<ReplicaHealth> ran =
        health.replicas().stream().filter(replica -> replica.footprint() != null).toList();
    List<String> fronted =
        AssignmentReportLookup.progress(rollout.fleet, order.owner())
            .map(OrderProgress::ports)
            .map(PortFrontingStatus::fronted)
            .orElse(List.of());
    List<String> withData =
        DataItem.copied(order.services().values()).stream()
            .flatMap(item -> item.writers().stream())
            .filter(part.services()::contains)
            .toList();
    // Other nodes and HAProxy send only to what is healthy. A neighbour or a port of its own
    // reaches it sooner.
    return ran.stream()
        .filter(replica -> withData.contains(replica.service()))
        .anyMatch(replica ->
            requireNonNull(replica.footprint()).served()
                || ran.stream().anyMatch(other -> !other.service().equals(replica.service()))
                || (isOpenToTheHost(requireNonNull(order.services().get(replica.service())))
                    && !fronted.contains(replica.service())));
  }

  private static boolean isOpenToTheHost(ServicePlan plan) {
    return !plan.shape().ports().isEmpty()
        || PortFrontingRules.networkMode(plan.shape()).equals("host");
  }

  /** The new node gets a tombstone at least, by which its copy is listed and can be removed. */
  private void goBack(DeploymentInputs origin) {
    DeploymentProgressState attempt =
        deployment
            .started()
            .touching(
                transfer.nodes().stream().filter(rollout.fleet.nodes()::containsKey).toList());
    rollout.issue(rollout.goals(origin, attempt.touched()));
    rollout.move(
        deployment.withAttempt(
            attempt.withInputs(origin).withFallback(origin).withTransfer(null).undone()),
        DeploymentStage.ROLLING_BACK);
  }

  private void pause(String why, List<String> fixes) {
    DeploymentProgressState attempt = deployment.started();
    rollout.installation =
        rollout.installation.holding(attempt.inputs(), attempt.fallback(), DeploymentStage.PAUSED);
    Problem verdict =
        Problem.of(DEPLOYMENT_PAUSED, rollout.module() + " is paused: " + why)
            .withHint(
                "Fix the cause, and start it where it is"
                    + (fixes.isEmpty() ? ":" : ". Or go back:"))
            .withFixes(
                Stream.concat(Stream.of(rollout.module().command("resume")), fixes.stream())
                    .toList());
    rollout.move(deployment.plusProblems(List.of(verdict)), DeploymentStage.PAUSED);
  }
}
