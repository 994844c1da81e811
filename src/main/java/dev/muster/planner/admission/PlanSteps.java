package dev.muster.planner.admission;

import static java.util.Objects.requireNonNull;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.source.CapturedModuleSource;
import dev.muster.model.source.ConfigBindFingerprint;
import dev.muster.model.spec.ShippedBind;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.view.PlanStep;
import dev.muster.model.view.PlanStep.Action;
import dev.muster.planner.rollout.PendingOrders;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.NameSetMath;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Says what a change does to each service. It names what differs, and never shows a value. */
final class PlanSteps {
  private record Effect(String service, Action action, int replicas, List<String> reasons) {}

  private PlanSteps() {}

  static List<PlanStep> of(
      ModuleState state,
      List<ModuleWorkload> drafts,
      PendingOrders targets,
      NodeStatesSnapshot fleet,
      CapturedModuleSource template,
      @Nullable Layout layout) {
    Map<Effect, List<String>> nodes = new LinkedHashMap<>();
    BiConsumer<String, Effect> note =
        (node, effect) -> nodes.computeIfAbsent(effect, _ -> new ArrayList<>()).add(node);
    for (ModuleWorkload draft : drafts) {
      String node = draft.owner().node();

      SortedMap<String, ServicePlan> next =
          targets.runs().get(node) instanceof AssignmentDesiredState.Run run
              ? run.services()
              : draft.services();
      Assignment now = state.assignments().get(node);
      SortedMap<String, ServicePlan> old = now == null ? new TreeMap<>() : now.order().services();
      if (now != null && isAheadOfItsOrder(now.order(), fleet)) {
        byReplicas(now.order().owner(), next, fleet).forEach(effect -> note.accept(node, effect));
        continue;
      }
      boolean retried =
          now != null
              && targets.runs().containsKey(node)
              && (now.order().isFrozen() || !now.passed());
      next.values()
          .forEach(
              plan -> note.accept(node, effect(old.get(plan.name()), plan, retried, template)));
      old.values().stream()
          .filter(plan -> !next.containsKey(plan.name()))
          .forEach(plan -> note.accept(node, removal(plan)));
    }
    targets
        .removals()
        .forEach((node, goal) -> {
          Order last = requireNonNull(state.assignments().get(node)).order();
          if (isAheadOfItsOrder(last, fleet)) {
            byReplicas(last.owner(), new TreeMap<>(), fleet)
                .forEach(effect -> note.accept(node, effect));
          } else {
            last.services().values().forEach(plan -> note.accept(node, removal(plan)));
          }
          if (goal instanceof AssignmentDesiredState.Remove(boolean purge) && purge) {
            for (PersistentDataItem item : AssignmentReportLookup.data(fleet, last.owner())) {
              note.accept(node, new Effect(item.key(), Action.PURGE, 0, List.of(item.location())));
            }
          }
        });
    List<PlanStep> steps = new ArrayList<>();
    nodes.forEach((each, on) ->
        steps.add(
            new PlanStep(each.service(), each.action(), each.replicas(), each.reasons(), on)));
    if (layout != null) {
      steps.addAll(ports(drafts, layout));
    }
    return List.copyOf(steps);
  }

  /** Where a spread service's published ports answer, whether the node has a replica or not. */
  private static List<PlanStep> ports(List<ModuleWorkload> drafts, Layout layout) {
    SortedMap<String, PlanStep> steps = new TreeMap<>();
    for (ModuleWorkload draft : drafts) {
      for (ServicePlan plan : draft.services().values()) {
        List<String> ports =
            plan.shape().ports().stream()
                .filter(port -> port.fixed().isPresent())
                .map(port ->
                    "port "
                        + port.published()
                        + (port.protocol().equals("tcp") ? "" : "/" + port.protocol()))
                .toList();
        if (!ports.isEmpty() && plan.runs()) {
          steps.computeIfAbsent(
              plan.name(),
              name ->
                  new PlanStep(
                      name,
                      Action.PUBLISH,
                      0,
                      ports,
                      List.copyOf(
                          NameSetMath.plus(layout.answeringFor(name), layout.sitesOf(name)))));
        }
      }
    }
    return List.copyOf(steps.values());
  }

  /** Whether the node's replicas may differ from its frozen order, as after a restore. */
  private static boolean isAheadOfItsOrder(Order order, NodeStatesSnapshot fleet) {
    return order.isFrozen()
        && AssignmentReportLookup.progress(fleet, order.owner())
            .filter(progress -> progress.generation() == order.generation())
            .isEmpty();
  }

  /** Compares by revision, which is all that is known of the running replicas. */
  private static List<Effect> byReplicas(
      ResourceOwner owner, SortedMap<String, ServicePlan> next, NodeStatesSnapshot fleet) {
    SortedMap<String, List<String>> revisions = new TreeMap<>();
    next.keySet().forEach(service -> revisions.put(service, new ArrayList<>()));
    AssignmentReportLookup.replicas(fleet, owner)
        .forEach(each ->
            revisions.computeIfAbsent(each.service(), _ -> new ArrayList<>()).add(each.revision()));
    return revisions.entrySet().stream()
        .map(each -> byRevisions(each.getKey(), each.getValue(), next.get(each.getKey())))
        .toList();
  }

  private static Effect byRevisions(
      String service, List<String> running, @Nullable ServicePlan plan) {
    if (plan == null) {
      return new Effect(service, Action.REMOVE, running.size(), List.of());
    }
    int count = plan.slots().size();
    List<String> others =
        running.stream().filter(each -> !each.equals(plan.revision())).distinct().toList();
    if (running.isEmpty() || plan.awaitsImage()) {
      return new Effect(
          service, running.isEmpty() ? Action.CREATE : Action.REFRESH, count, List.of());
    }
    if (!others.isEmpty()) {
      return new Effect(
          service, Action.UPDATE, count, List.of("replaces revision " + Words.some(others)));
    }
    return new Effect(
        service, running.size() == count ? Action.KEEP : Action.SCALE, count, List.of());
  }

  private static Effect removal(ServicePlan plan) {
    return new Effect(plan.name(), Action.REMOVE, plan.slots().size(), List.of());
  }

  private static Effect effect(
      @Nullable ServicePlan old, ServicePlan plan, boolean retried, CapturedModuleSource template) {
    List<String> reasons = new ArrayList<>();
    Action action = action(old, plan, reasons);
    if (old != null && old.slots().size() != plan.slots().size()) {
      reasons.add("replicas " + old.slots().size() + " -> " + plan.slots().size());
    }
    if (plan.awaitsImage()) {
      reasons.add(
          requireNonNull(plan.spec().image()).build() == null ? "image to pull" : "image to build");
    }
    if (action == Action.CREATE
        || action == Action.UPDATE
        || (old != null && !old.shape().restoredBundles().equals(plan.shape().restoredBundles()))) {
      reasons.addAll(binds(plan, template));
    }
    if (action == Action.KEEP && retried) {
      reasons.add("goes through the gate again");
    }
    return new Effect(plan.name(), action, plan.slots().size(), reasons);
  }

  private static Action action(@Nullable ServicePlan old, ServicePlan plan, List<String> reasons) {
    if (old == null) {
      return Action.CREATE;
    }
    if (!old.revision().equals(plan.revision())) {
      reasons.addAll(RevisionDiff.between(old, plan));
      if (reasons.isEmpty() && plan.awaitsImage()) {
        return Action.REFRESH;
      }
      if (reasons.isEmpty()) {
        List<String> tied =
            plan.spec().dependsOn().keySet().stream().filter(plan.shape()::isTiedTo).toList();
        reasons.add(
            tied.isEmpty()
                ? "replaces revision " + old.revision()
                : "shares a namespace or volumes with " + Words.some(tied));
      }
      return Action.UPDATE;
    }
    reasons.addAll(RevisionDiff.ofSecrets(old, plan));
    if (old.stopped() != plan.stopped()) {
      return plan.stopped() ? Action.STOP : Action.START;
    }
    if (!old.restartToken().equals(plan.restartToken()) && !plan.stopped()) {
      return Action.RESTART;
    }
    if (old.slots().size() != plan.slots().size()) {
      return Action.SCALE;
    }
    return old.equals(plan) ? Action.KEEP : Action.ADJUST;
  }

  private static List<String> binds(ServicePlan plan, CapturedModuleSource template) {
    return plan.shape().binds().stream()
        .filter(bind -> bind.relative() != null)
        .map(bind -> {
          ShippedBind shipment = bind.shipment();
          return bind.written()
              + (shipment == null
                  ? " mounted in place"
                      + ConfigBindFingerprint.whyData(template, bind.source())
                          .map(why -> " as data, since " + why)
                          .orElse("")
                  : shipment.seed()
                      ? " seeded once"
                      : shipment.restored() ? " from its stored copy" : " shipped");
        })
        .toList();
  }
}
