package dev.muster.sim.invariant;

import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Condition;
import dev.muster.model.state.ModuleState;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.Status;
import dev.muster.sim.rig.Captions;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.List;
import java.util.SortedSet;
import java.util.stream.Stream;

/**
 * Once all is healed, each node really runs what the store says and nothing else, and {@code
 * status} tells the truth. Whatever differs has a condition.
 */
public final class Convergence implements Witness {
  /** Those that no healed mesh may keep. */
  private static final List<String> PASSING = List.of(".unreachable", ".stuck", ".down", ".ports");

  private final Rig rig;
  private final Site site;

  public Convergence(Rig rig, Site site) {
    this.rig = rig;
    this.site = site;
  }

  @Override
  public void atRest(Records records, Status status) {
    require(status.notices().isEmpty(), "the controller still has trouble: " + status.notices());
    for (Condition condition : status.conditions()) {
      require(
          PASSING.stream().noneMatch(condition.id()::endsWith), condition.id() + " still holds");
      // A module that is held since a restore is in no plan, which these wait for.
      require(
          Stream.of(".superseded", ".unknown").noneMatch(condition.id()::endsWith)
              || records.hasCondition(
                  new ModuleId(condition.org(), condition.module()), ".restored"),
          condition.id() + " still holds");
    }
    for (Run run : site.running()) {
      ModuleId module = run.owner().module();
      boolean wanted =
          records.orderOf(run.owner()).stream()
              .flatMap(order -> order.services().values().stream())
              .anyMatch(plan ->
                  (run.isOf(plan) || (run.isOfJob() && plan.isScheduled()))
                      && !plan.stopped()
                      && run.launch.slot().number() <= plan.slots().size());
      require(
          wanted
              || records.hasCondition(
                  module,
                  ".paused",
                  ".failed",
                  ".restored",
                  ".damaged",
                  run.owner().node() + ".unplanned"),
          run + " runs, and nothing asks for it");
    }
    records.modules().values().stream()
        .filter(state ->
            state.installation().hold() == null
                && !records.hasCondition(state.id(), ".restored", ".damaged"))
        .forEach(state -> check(state, records));
    status.assignments().forEach(view -> check(view, records));
  }

  private void check(ModuleState state, Records records) {
    SortedSet<String> placed = state.installation().inputs().nodes();
    List<String> ordered = state.running().stream().map(Assignment::node).toList();
    require(
        ordered.equals(List.copyOf(placed)),
        state.id() + " is placed on " + placed + ", and has orders for " + ordered);
    for (Assignment assignment : state.running()) {
      Order order = assignment.order();
      require(!order.isFrozen(), Captions.of(order) + " still holds");
      for (ServicePlan plan : order.services().values()) {
        List<Run> runs =
            runsOf(order.owner()).stream()
                .filter(run -> run.isOf(plan) && run.isHealthy())
                .toList();
        boolean full =
            runs.size()
                == (plan.stopped() || order.awaits(plan.name()) ? 0 : plan.replicas().size());
        require(
            full || records.hasCondition(state.id(), order.owner().node() + ".unhealthy"),
            Captions.of(order) + " has " + runs.size() + " healthy replicas");
        if (full && !plan.shape().ports().isEmpty()) {
          boolean served =
              site.host(order.owner().node())
                      .front
                      .behind(plan.shape().ports().getFirst().fixed().orElseThrow())
                      .size()
                  == runs.size();
          require(
              served
                  || plan.slots().size() == 1
                  || records.hasCondition(state.id(), order.owner().node() + ".unplanned"),
              Captions.of(order) + " does not get its port's traffic");
        }
        rig.trace.count("checked convergence");
      }
    }
  }

  private void check(AssignmentView view, Records records) {
    ModuleId module = new ModuleId(view.org(), view.module());
    Assignment assignment = records.modules().get(module).assignments().get(view.node());
    if (records.hasCondition(module, ".restored")
        || assignment == null
        || assignment.order().services().isEmpty()) {
      return;
    }
    List<Run> runs = runsOf(assignment.order().owner());
    boolean sound =
        runs.stream().allMatch(run -> run.isHealthy() && run.variable("DIES_AFTER") == null);
    switch (view.state()) {
      case HEALTHY ->
          require(
              sound
                  && (!runs.isEmpty()
                      || assignment.order().services().keySet().stream()
                          .allMatch(assignment.order()::awaits)),
              module + " on " + view.node() + " is shown as healthy, and is not");
      case STOPPED ->
          require(runs.isEmpty(), module + " on " + view.node() + " is shown as stopped, and runs");
      case UNHEALTHY, PAUSED, REFUSED ->
          require(
              records.hasCondition(module, ""),
              module + " is " + view.state() + " with no condition");
      case WAITING, UPDATING, UNKNOWN ->
          require(false, module + " on " + view.node() + " is still " + view.state());
    }
  }

  private List<Run> runsOf(ResourceOwner owner) {
    return site.host(owner.node()).containers.alive().stream()
        .filter(run -> run.owner().equals(owner) && !run.isOfJob())
        .toList();
  }

  private static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new Violation("convergence", otherwise);
    }
  }
}
