package dev.muster.planner.rollout;

import static java.util.Objects.requireNonNull;

import dev.muster.model.ModuleId;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.Release;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Event;
import dev.muster.model.state.FailedDeployment;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.PlacedImageJob;
import dev.muster.model.state.RequestedChange;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.ModuleHoldRules;
import dev.muster.planner.workload.ModulePlanningContext;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A mutable copy of a module's state, which one decision edits. */
final class MutableRolloutState {
  final ModulePlanningContext context;
  final NodeStatesSnapshot fleet;
  final Instant now;
  Installation installation;
  @Nullable PlacedImageJob job;

  private final SortedMap<String, Assignment> assignments;
  private final SortedMap<Integer, Deployment> deployments = new TreeMap<>();
  private final List<Event> events = new ArrayList<>();

  MutableRolloutState(ModuleState state, ModulePlanningContext context, Instant now) {
    this.context = context;
    this.fleet = context.fleet();
    this.now = now;
    installation = state.installation();
    job = state.job();
    assignments = new TreeMap<>(state.assignments());
    state.deployments().forEach(this::put);
  }

  ModuleId module() {
    return installation.module();
  }

  ModuleState state() {
    return new ModuleState(
        installation, new TreeMap<>(assignments), List.copyOf(deployments.values()), job);
  }

  ModuleStateTransition transition() {
    return new ModuleStateTransition(state(), List.copyOf(events));
  }

  /** Whether the module is held, and stays so through this deployment. */
  boolean staysHeld(Deployment deployment) {
    return ModuleHoldRules.staysHeld(
        installation, deployment.started().inputs(), deployment.changes());
  }

  /** A deployment that leaves its module held proves nothing, and so stays in its phase. */
  Deployment advanced(Deployment deployment, DeploymentProgressState.Phase phase) {
    return !staysHeld(deployment) && deployment.started().phase().compareTo(phase) < 0
        ? deployment.withAttempt(deployment.started().withPhase(phase))
        : deployment;
  }

  Assignment assignment(String node) {
    return requireNonNull(assignments.get(node));
  }

  SortedMap<String, ServicePlan> servicesOn(String node) {
    Assignment assignment = assignments.get(node);
    return assignment == null ? Collections.emptySortedMap() : assignment.order().services();
  }

  /** Gives each node a new order, of one new generation. */
  void issue(Map<String, AssignmentDesiredState> goals) {
    issue(goals, UnaryOperator.identity());
  }

  void issue(Map<String, AssignmentDesiredState> goals, UnaryOperator<Order> adjust) {
    if (!goals.isEmpty()) {
      installation = installation.nextGeneration();
    }
    goals.forEach((node, goal) -> {
      Assignment old = assignments.get(node);
      Order.LastPass lastPass = old == null ? null : old.order().lastPass();
      Order order =
          new Order(context.owner(node), installation.generation(), goal)
              .withLastPass(lastPass)
              .withRelease(
                  old == null || old.order().release() == null
                      ? null
                      : Release.of(old.order().lastRelease().deployment()));
      assignments.put(node, new Assignment(adjust.apply(order), false));
    });
  }

  /** The gate's verdict on a node's order. A pass is kept: it is not judged again. */
  Gate.Verdict judge(String node) {
    Assignment assignment = assignment(node);
    if (assignment.passed()) {
      return new Gate.Passed(true);
    }
    Gate.Verdict verdict = Gate.judge(assignment.order(), fleet.node(node));
    if (verdict instanceof Gate.Passed) {
      Order order = assignment.order();
      List<PersistentDataItem> data = AssignmentReportLookup.data(fleet, order.owner());
      assignments.put(
          node,
          new Assignment(
              order.withLastPass(
                  data.isEmpty() ? null : new Order.LastPass(order.generation(), data)),
              true));
    }
    return verdict;
  }

  /** Drops the tombstones whose removal has passed and that have left no data. */
  void dropEmptyTombstones() {
    assignments
        .values()
        .removeIf(each ->
            each.passed()
                && each.order().removes()
                && fleet.node(each.node()).lastReport().dataOf(each.order().owner()).isEmpty());
  }

  /** The goal that makes a node run these inputs. */
  AssignmentDesiredState run(DeploymentInputs inputs, String node) {
    return new AssignmentDesiredState.Run(
        context.renderer().workload(inputs, node).services(), false);
  }

  /** The goals that bring these nodes to these inputs, which may leave some of them out. */
  SortedMap<String, AssignmentDesiredState> goals(
      DeploymentInputs inputs, Collection<String> nodes) {
    SortedMap<String, AssignmentDesiredState> goals = new TreeMap<>();
    for (String node : nodes) {
      goals.put(
          node,
          inputs.placement().includes(node)
              ? run(inputs, node)
              : new AssignmentDesiredState.Remove(false));
    }
    return goals;
  }

  List<Problem> located(DeploymentInputs inputs, List<Problem> problems) {
    return context.renderer().located(inputs, problems);
  }

  Deployment enqueue(List<RequestedChange> changes) {
    installation = installation.nextDeployment();
    return put(Deployment.queued(installation.deployments(), changes, now));
  }

  Deployment put(Deployment deployment) {
    deployments.put(deployment.number(), deployment);
    return deployment;
  }

  Deployment withCanary(Deployment deployment, CanaryProgress next) {
    events.addAll(CanaryEvents.between(module(), deployment.canary().orElseThrow(), next, now));
    return deployment.withAttempt(deployment.started().withCanary(next));
  }

  void move(Deployment deployment, DeploymentStage stage) {
    if (deployment.stage() == DeploymentStage.PREPARING) {
      job = null;
    }
    Deployment moved = put(deployment.at(stage, now));
    installation =
        installation.withLastFailure(FailedDeployment.after(installation.lastFailure(), moved));
    Event.Level level =
        switch (stage) {
          case ROLLED_BACK, PAUSED, FAILED -> Event.Level.ERROR;
          case DEFERRED, CANCELLED -> Event.Level.WARNING;
          default -> Event.Level.INFO;
        };
    if (stage != DeploymentStage.HALTING && stage != deployment.stage()) {
      String cause =
          level == Event.Level.INFO || deployment.problems().isEmpty()
              ? ""
              : ": " + deployment.problems().getFirst().message();
      String message =
          "deployment %d of %s (%s): %s%s"
              .formatted(deployment.number(), module(), deployment.cause(), Words.of(stage), cause);
      events.add(Event.about(module(), "deployment." + Words.of(stage), level, message, now));
    }
  }
}
