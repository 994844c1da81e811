package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.*;

import dev.muster.model.Problem;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.planner.wiring.links.ConsumerMoveAndRevokeWaits;
import dev.muster.planner.wiring.links.LastDeployedProvision;
import dev.muster.planner.workload.ModuleHoldRules;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Ends a deployment that has nothing more to send, or defers it for nodes that are away. */
final class DeploymentCompletion {
  private DeploymentCompletion() {}

  /** Makes the deployment's inputs those in force. */
  static void finish(MutableRolloutState rollout, Deployment deployment, DeploymentStage stage) {
    Installation installation = rollout.installation;
    DeploymentInputs inputs = deployment.started().inputs();
    boolean held = rollout.staysHeld(deployment);
    rollout.installation = held ? installation.withInputs(inputs) : installation.passing(inputs);
    if (!stage.isOpen()) {
      if (rollout.installation.hold() == null) {
        rollout.installation = rollout.installation.withBehind(ResolvedWiring.NONE);
      }
      rollout.dropEmptyTombstones();
    }
    if (held
        && !stage.isOpen()
        && deployment.changes().stream().anyMatch(ChangePlanningRule.SETS_VALUE::isOn)) {
      rollout.move(
          deployment.withProblems(List.of(ModuleHoldRules.settingWaits(installation))),
          DeploymentStage.PAUSED);
    } else {
      rollout.move(deployment, stage);
    }
  }

  /** A provider that cannot revoke a grant now does so later, and does not block this. */
  static void revokeGrantsAndFinish(MutableRolloutState rollout, Deployment proven) {
    boolean held = rollout.staysHeld(proven);
    List<Problem> runs = held ? List.of() : JobWaits.beforeRevoking(rollout, proven);
    if (!runs.isEmpty()) {
      rollout.move(proven.withProblems(runs), DeploymentStage.ROLLING);
      return;
    }
    Deployment deployment = rollout.advanced(proven, DeploymentProgressState.Phase.CLEARED);
    if (deployment.purges()) {
      for (Problem warning : ConsumerMoveAndRevokeWaits.unpurgeable(rollout.context)) {
        deployment = deployment.plusWarning(warning);
      }
    }
    List<LastDeployedProvision.Obstacle> owed =
        held
            ? List.of()
            : ConsumerMoveAndRevokeWaits.grantsOwed(
                rollout.context,
                deployment.started().inputs(),
                deployment.purges(),
                deployment.number());
    if (owed.stream().anyMatch(LastDeployedProvision.Obstacle::passing)
        || (deployment.transfer().isPresent()
            && !held
            && ConsumerMoveAndRevokeWaits.isRemakingLogins(rollout.context))) {
      rollout.move(deployment.withProblems(List.of()), DeploymentStage.ROLLING);
      return;
    }
    for (LastDeployedProvision.Obstacle each : owed) {
      deployment = deployment.plusWarning(each.problem());
    }
    finish(rollout, deployment.withProblems(List.of()), DeploymentStage.DONE);
  }

  /** Defers the rest. The new inputs take effect, so a later change builds on them. */
  static void defer(
      MutableRolloutState rollout,
      Deployment deployment,
      PendingOrders targets,
      List<Problem> absences,
      boolean anyPassed) {
    List<Problem> why =
        absences.stream()
            .map(each -> each.withHint("The deployment goes on by itself when the node is back."))
            .toList();
    if (deployment.stage() == DeploymentStage.DEFERRED) {
      rollout.put(deployment.withProblems(why));
      return;
    }
    Installation before = rollout.installation;
    SortedMap<String, SortedMap<String, ProviderLink>> behind =
        new TreeMap<>(before.behind().links());
    Stream.concat(targets.runs().keySet().stream(), targets.removals().keySet().stream())
        .forEach(node -> behind.putIfAbsent(node, before.inputs().wired().on(node)));
    finish(rollout, deployment.withProblems(why), DeploymentStage.DEFERRED);
    rollout.installation =
        rollout.installation.withBehind(new ResolvedWiring(behind, new TreeMap<>()));
    // A node that has passed one tier of a spread module proves nothing about the next.
    if (!anyPassed || deployment.started().inputs().layout() != null) {
      rollout.installation =
          rollout.installation.withPassed(
              deployment.transfer().isPresent()
                  ? deployment.started().fallback()
                  : before.passed());
    }
  }
}
