package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.ERRORS_ROSE;
import static dev.muster.model.ProblemCode.PROBATION_FAILED;

import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.ReplicaDataImpact;
import dev.muster.model.spec.UpdatePolicy;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.workload.AssignmentReportLookup;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a failed deployment may be rolled back automatically.
 *
 * @param back the orders that would roll each touched node back
 */
record RollbackSafety(
    MutableRolloutState rollout,
    Deployment deployment,
    SortedMap<String, AssignmentDesiredState> back,
    DeploymentInputs fallback) {

  /** Why it may not; empty if it may. */
  Optional<String> obstacle() {
    if (deployment.has(RequestedChange.Rollback.class)
        && (deployment.started().afterHold()
            || !back.keySet().stream().allMatch(this::isAsBefore))) {
      return Optional.of("it is a rollback itself");
    }
    // A move changes nothing that ran before it, so failure_action does not apply.
    if (deployment.onlyMoves()) {
      return Optional.empty();
    }
    if (deployment.started().afterHold()
        && !(failedWith(UpdatePolicy.OnFailure.ROLLBACK) && isWaivedByAllWithData())) {
      return Optional.of("an earlier deployment had already left the last version that passed");
    }
    if (back.isEmpty() && deployment.has(RequestedChange.Catchup.class)) {
      return Optional.of("it had yet to bring a node up to what the module already is");
    }
    if (failedWith(UpdatePolicy.OnFailure.PAUSE)) {
      return Optional.of("its failure_action is pause");
    }
    if (!back.isEmpty() && back.keySet().stream().allMatch(this::wouldChangeNothing)) {
      return Optional.of(
          deployment.started().inputs().secrets().equals(deployment.started().fallback().secrets())
              ? "there is no other version to go back to"
              : "a secret was the change, so there is no other version to go back to");
    }

    return deployment.started().touched().stream().flatMap(this::exposures).findFirst();
  }

  /** Whether the node reports only replicas of the previous revisions. */
  private boolean isAsBefore(String node) {
    return back.get(node) instanceof AssignmentDesiredState.Run old
        && rollout.assignment(node).passed()
        && reported(node)
            .filter(health ->
                health.unknown() == null
                    && health.replicas().stream()
                        .allMatch(replica ->
                            Optional.ofNullable(old.services().get(replica.service()))
                                .filter(plan -> plan.revision().equals(replica.revision()))
                                .isPresent()))
            .isPresent();
  }

  /** What ran before a hold is unknown, so each service that may write data must allow it. */
  private boolean isWaivedByAllWithData() {
    return rollout.state().running().stream()
        .map(Assignment::order)
        .allMatch(order ->
            order.services().values().stream()
                .allMatch(plan ->
                    plan.spec().update().onFailure() == UpdatePolicy.OnFailure.ROLLBACK
                        || !(plan.mountsData()
                            || order.awaits(plan.name())
                            || footprints(plan, order.owner().node())
                                .anyMatch(ran -> ran.stateful() || ran.oneShot()))));
  }

  private boolean wouldChangeNothing(String node) {
    return back.get(node) instanceof AssignmentDesiredState.Run run
        && run.services().equals(rollout.servicesOn(node));
  }

  /** Whether a service that failed sets this {@code failure_action} explicitly. */
  private boolean failedWith(UpdatePolicy.OnFailure action) {
    return back.keySet().stream()
        .flatMap(node ->
            rollout.servicesOn(node).values().stream().filter(plan -> hasFailed(plan, node)))
        .anyMatch(plan -> plan.spec().update().onFailure() == action);
  }

  private boolean hasFailed(ServicePlan plan, String node) {
    return deployment.problems().stream()
            .anyMatch(problem ->
                problem.is(PROBATION_FAILED, ERRORS_ROSE)
                    && ("services." + plan.name()).equals(problem.key()))
        || reported(node).stream()
            .flatMap(health -> Gate.replicasOf(plan, health).stream())
            .anyMatch(replica -> replica.fault() != null);
  }

  /** The ways in which old code could meet new data on this node. */
  private Stream<String> exposures(String node) {
    if (!(back.get(node) instanceof AssignmentDesiredState.Run)
        && deployment.started().inputs().layout() == null) {
      return Stream.empty();
    }
    return rollout.servicesOn(node).values().stream()
        .filter(plan -> plan.spec().update().onFailure() != UpdatePolicy.OnFailure.ROLLBACK)
        .flatMap(plan ->
            footprints(plan, node)
                .flatMap(ran -> exposure(plan, ran, oldPlan(plan.name(), node)).stream()));
  }

  /**
   * A spread service works on the module's data from any node, so one that has moved counts too.
   */
  private @Nullable ServicePlan oldPlan(String service, String node) {
    return Stream.concat(
            Stream.of(node).filter(each -> fallback.placement().has(service, each)),
            fallback.placement().nodesOf(service).stream())
        .findFirst()
        .map(each -> rollout.context.renderer().workload(fallback, each).services().get(service))
        .orElse(null);
  }

  private static Optional<String> exposure(
      ServicePlan plan, ReplicaDataImpact ran, @Nullable ServicePlan old) {
    if (ran.oneShot()
        && !plan.isCompletedElsewhere()
        && (old == null || !old.revision().equals(plan.revision()))) {
      return Optional.of(
          "the one-shot service %s has run, and may have changed data%s"
              .formatted(plan.name(), waiver(plan)));
    }
    if (ran.stateful() && (old == null || !old.code().equals(ran.code()))) {
      return Optional.of(
          plan.name()
              + " is stateful and has run a new image, command or files, which may have changed its"
              + " data"
              + waiver(plan));
    }
    if (old != null && leadsElsewhere(plan, old)) {
      return Optional.of(
          plan.name()
              + " has run on other data, which going back would leave behind"
              + waiver(plan));
    }
    return Optional.empty();
  }

  private static boolean leadsElsewhere(ServicePlan plan, ServicePlan old) {
    List<DataMount> before = DataMount.of(old);
    return DataMount.of(plan).stream()
        .filter(DataMount::writable)
        .anyMatch(now ->
            before.stream()
                .anyMatch(was ->
                    was.slot() == now.slot()
                        && was.target().equals(now.target())
                        && !was.source().equals(now.source())));
  }

  private static String waiver(ServicePlan plan) {
    return "; if the version before can run on that data, `deploy.update_config.failure_action: rollback` on "
        + plan.name()
        + " lets it roll back next time";
  }

  /** Assumes the worst for a node that has not reported what ran. */
  private Stream<ReplicaDataImpact> footprints(ServicePlan plan, String node) {
    Optional<AssignmentHealth> health =
        reported(node).filter(each -> each.unknown() == null && rollout.assignment(node).passed());
    if (health.isEmpty()) {
      boolean awaited = rollout.assignment(node).order().awaits(plan.name());
      boolean hasFolder =
          AssignmentReportLookup.data(rollout.fleet, rollout.context.owner(node)).stream()
              .anyMatch(item -> item.key().startsWith(plan.name() + "."));
      return Stream.of(
          new ReplicaDataImpact(plan.code(), plan.mountsData() || hasFolder, awaited, true));
    }
    return health.get().replicas().stream()
        .filter(replica ->
            replica.service().equals(plan.name()) && replica.revision().equals(plan.revision()))
        .flatMap(replica -> Stream.ofNullable(replica.footprint()));
  }

  private Optional<AssignmentHealth> reported(String node) {
    return AssignmentReportLookup.health(rollout.fleet, rollout.context.owner(node));
  }
}
