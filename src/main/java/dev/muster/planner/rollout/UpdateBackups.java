package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.BACKUP_FAILED;
import static dev.muster.model.ProblemCode.COPYING_DATA;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Digests;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.NodeDataReport;
import dev.muster.model.data.UpdateBackup;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.data.ModuleData;
import dev.muster.planner.wiring.links.LastDeployedProvision;
import dev.muster.planner.workload.OtherModulesLookup;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Takes snapshots of protected data before a deployment that may change it for good. */
public final class UpdateBackups {
  private UpdateBackups() {}

  /**
   * The deployment, once it has its snapshots. Until then it is stored as waiting, and this is
   * empty.
   */
  static Optional<Deployment> await(MutableRolloutState rollout, Deployment deployment) {
    List<UpdateBackup> backups = new ArrayList<>();
    List<Problem> waits = new ArrayList<>();
    for (ResourceOwner owner : atRisk(rollout, deployment)) {
      String job =
          Digests.ofParts(
                  rollout.installation.id(),
                  Integer.toString(deployment.number()),
                  owner.installation())
              .substring(0, 32);
      NodeState node = rollout.fleet.node(owner.node());
      String taken =
          deployment.backups().stream()
              .filter(each -> each.owner().equals(owner))
              .findFirst()
              .map(UpdateBackup::snapshot)
              .orElse(null);
      NodeDataReport.Result result =
          node.lastReport().dataWork().flatMap(report -> report.resultOf(job)).orElse(null);
      if (taken == null && result != null && result.succeeded()) {
        taken = requireNonNull(result.snapshot()).id();
      } else if (taken == null) {
        Problem obstacle =
            node.isAway()
                ? NodeState.unreachable(node.name())
                : node.isReady() && node.lastReport().dataWork().isEmpty()
                    ? NodeState.tooOld(node.name(), "backups")
                    : result == null ? null : result.problem();
        if (obstacle != null) {
          throw Problem.of(
                  BACKUP_FAILED,
                  "nothing was changed, since the snapshot of %s on %s before this update failed: %s"
                      .formatted(owner.module(), owner.node(), obstacle.message()))
              .withLogs(obstacle.logs())
              .withHint(
                  "Fix that, or run the command again with `"
                      + DryRunAndOverrides.allowing(BACKUP_FAILED)
                      + "`, which takes none.")
              .exception();
        }
        waits.add(
            Problem.of(
                COPYING_DATA,
                owner.node()
                    + " is taking a snapshot of "
                    + owner.module()
                    + ", since this update may change its data"));
      }
      backups.add(new UpdateBackup(job, owner, taken));
    }
    Deployment next = deployment.withBackups(backups);
    if (!waits.isEmpty()) {
      rollout.put(next.withProblems(waits));
    }
    return Optional.of(next).filter(_ -> waits.isEmpty());
  }

  /**
   * The command that takes code and data back together. With data in several places it has several
   * steps, and nothing runs until all are done.
   */
  public static Optional<String> fix(ModuleId module, Deployment deployment) {
    List<String> own = new ArrayList<>();
    List<String> steps = new ArrayList<>();
    for (UpdateBackup each : deployment.backups()) {
      String snapshot = each.snapshot();
      if (snapshot != null && each.owner().module().equals(module)) {
        own.addAll(List.of("--snapshot", snapshot));
      } else if (snapshot != null) {
        steps.add(
            each.owner()
                .module()
                .command("data restore", "--only", module.name(), "--snapshot", snapshot));
      }
    }
    if (!own.isEmpty()) {
      steps.add(module.command("data restore", own.toArray(String[]::new)));
    }
    String all = String.join(" && ", steps) + " --rollback";
    return steps.isEmpty()
        ? Optional.empty()
        : Optional.of(
            steps.size() == 1
                ? all
                : module.command("stop") + " && " + all + " && " + module.command("start"));
  }

  private static List<ResourceOwner> atRisk(MutableRolloutState rollout, Deployment deployment) {
    OtherModulesLookup meshView = rollout.context.meshView();
    DeploymentInputs inputs = deployment.started().inputs();
    boolean asked =
        deployment.has(RequestedChange.Up.class)
            || ChangePlanningRule.SETS_VALUE.isOnAny(deployment.changes());
    if (!asked
        || deployment.skipsBackup()
        || rollout.state().running().isEmpty()
        || !meshView.protectsAny(rollout.module().org())) {
      return List.of();
    }
    boolean migrates = false;
    boolean upgrades = false;
    for (String node : inputs.placement().nodes()) {
      Order draft = new Order(rollout.context.owner(node), 0, rollout.run(inputs, node));
      for (ServicePlan plan :
          draft.services().values().stream().filter(ServicePlan::runs).toList()) {
        List<ServicePlan> old =
            rollout.state().running().stream()
                .flatMap(each -> Stream.ofNullable(each.order().services().get(plan.name())))
                .toList();
        migrates |=
            draft.awaits(plan.name())
                && old.stream().noneMatch(each -> each.revision().equals(plan.revision()));
        upgrades |=
            !old.isEmpty()
                && old.stream().noneMatch(each -> each.code().equals(plan.code()))
                && rollout.state().running().stream()
                    .flatMap(each -> ModuleData.of(each.order(), rollout.fleet).stream())
                    .anyMatch(
                        item -> item.obstacle() == null && item.writers().contains(plan.name()));
      }
    }
    Stream<ResourceOwner> own =
        migrates || upgrades
            ? new ModuleData(rollout.state(), rollout.fleet).orders().stream().map(Order::owner)
            : Stream.empty();
    return Stream.concat(own, migrates ? databases(rollout) : Stream.empty())
        .distinct()
        .filter(owner -> meshView.isProtected(owner.module()))
        .toList();
  }

  /** The org's providers that can restore this module's database alone. */
  private static Stream<ResourceOwner> databases(MutableRolloutState rollout) {
    OtherModulesLookup meshView = rollout.context.meshView();
    return rollout.context.grants().stored().stream()
        .filter(grant ->
            grant.madeIn() != null
                && !grant.nodes().isEmpty()
                && grant.provider().module().org().equals(rollout.module().org()))
        .map(grant -> new LastDeployedProvision(grant.provider(), grant.provision(), meshView))
        .filter(LastDeployedProvision::restoresGrants)
        .map(LastDeployedProvision::owner);
  }
}
