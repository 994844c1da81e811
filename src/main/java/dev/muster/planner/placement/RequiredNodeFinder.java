package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.DATA_LEFT_BEHIND;
import static dev.muster.model.ProblemCode.MODULE_BUSY;
import static dev.muster.model.ProblemCode.STATEFUL;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.wiring.Provider;
import dev.muster.model.wiring.Provision;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.planner.workload.NameSetMath;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the nodes that a spread module's services cannot leave, and refuses to divide their data.
 */
final class RequiredNodeFinder {
  /**
   * What holds one group.
   *
   * @param nodes those that it cannot leave, with the reason
   * @param left those whose data the operator gives up
   * @param stale those that have an old copy of its data
   * @param oneNode whether all its replicas go to the same node
   */
  record Found(
      SortedMap<String, Problem> nodes, Set<String> left, Set<String> stale, boolean oneNode) {}

  private final ModuleState state;
  private final ModulePlanningContext context;
  private final DeploymentInputs inputs;
  private final SpreadNodeFilter filter;
  private final @Nullable DryRunAndOverrides consent;
  private final ModuleSpec spec;

  RequiredNodeFinder(
      ModuleState state,
      ModulePlanningContext context,
      DeploymentInputs inputs,
      SpreadNodeFilter filter,
      SpreadScheduler.Request request) {
    this.state = state;
    this.context = context;
    this.inputs = inputs;
    this.filter = filter;
    this.consent = request.consent();
    spec = context.renderer().spec(inputs);
  }

  Found of(ServiceGroup group, SortedMap<String, Integer> before) {
    String who = Words.some(group.names());
    String has = group.isTied() ? " have" : " has";
    SortedMap<String, String> copies =
        new ServiceDataFinder(state, context.fleet()).of(group, spec);
    SortedMap<String, String> homes = new TreeMap<>(copies);
    // Where it is placed has the data in use. Any other copy is from before.
    if (group.isGlobal()
        || !Collections.disjoint(before.keySet(), homes.keySet())
        || isOnItsWay(group, before)) {
      homes.keySet().removeIf(node -> !before.containsKey(node) && !runsUnordered(group, node));
    }
    Set<String> left = new TreeSet<>();
    homes.forEach((node, what) -> {
      Optional<UnfitReason> unfit =
          consent == null
              ? Optional.empty()
              : filter.ofRules(group, node).or(() -> filter.ofAnyReplica(group, node));
      NodeState known = context.fleet().node(node);
      if (mayLeaveData() && (unfit.isPresent() || known.isAway() || known.node().draining())) {
        left.add(node);
      } else if (unfit.isPresent()) {
        throw ProblemException.of(
            Stream.concat(
                    Stream.of(
                        dataRefusal(
                                who
                                    + has
                                    + " data on "
                                    + node
                                    + " ("
                                    + what
                                    + "), which is ruled out: "
                                    + unfit.get().reason(),
                                "Move it first, make that node fit, or go on without the data.")
                            .offeringFirst(
                                state
                                    .id()
                                    .command("data move", group.first().name(), "--from", node))),
                    Stream.ofNullable(unfit.get().cause()))
                .toList());
      }
    });
    homes.keySet().removeAll(left);
    boolean oneNode =
        new SplitDataCheck(state, context, inputs, filter, consent)
            .isOnOneNode(
                group, before.keySet(), group.isGlobal() && before.isEmpty() ? copies : homes);
    int room =
        group.isGlobal()
            ? homes.size()
            : oneNode ? 1 : Math.max(1, inputs.controls().replicasOf(group.first()));
    if (homes.size() > room && (oneNode || !wasSpread()) && consent != null && !mayLeaveData()) {
      throw dataRefusal(
              who
                  + has
                  + " data on each of "
                  + Words.some(homes.keySet())
                  + ", and would go on with only "
                  + (room == 1 ? "one" : room),
              "Choose the node with a constraint, and go on without the rest.")
          .exception();
    }
    SortedMap<String, Problem> anchors = new TreeMap<>();
    homes.forEach((node, what) ->
        anchors.put(
            node,
            Problem.of(STATEFUL, who + has + " data there (" + what + ")")
                .withHint(
                    "`muster data move` or `node drain --with-data` takes that along, and `muster up --leave-data` on its folder goes without it.")));
    if (consent == null) {
      boundTo(group, before.keySet()).forEach(anchors::putIfAbsent);
      unfinished(group, before.keySet()).forEach(anchors::putIfAbsent);
    }
    return new Found(
        anchors,
        left,
        NameSetMath.minus(copies.keySet(), NameSetMath.plus(homes.keySet(), before.keySet())),
        oneNode);
  }

  boolean mayLeaveData() {
    return consent != null && consent.leavesDataBehind();
  }

  Problem dataRefusal(String message, String hint) {
    return Problem.of(DATA_LEFT_BEHIND, message)
        .withHint(hint + " That takes `muster up --leave-data`.")
        .withFixes(consent == null ? new String[0] : consent.retry("--leave-data"));
  }

  /** After a restore, a node may run what the backup has elsewhere. */
  private boolean runsUnordered(ServiceGroup group, String node) {
    Order order = requireNonNull(state.assignments().get(node)).order();
    return order.isFrozen()
        && Collections.disjoint(order.services().keySet(), group.names())
        && AssignmentReportLookup.replicas(context.fleet(), order.owner())
            .anyMatch(replica -> group.names().contains(replica.service()));
  }

  /** Whether the operator has sent the group to a node that has yet to get it. */
  private boolean isOnItsWay(ServiceGroup group, SortedMap<String, Integer> before) {
    return !before.isEmpty()
        && !inputs.placement().isNowhere()
        && before.keySet().stream()
            .map(state.assignments()::get)
            .noneMatch(
                each -> each != null && each.order().services().containsKey(group.first().name()));
  }

  private boolean wasSpread() {
    return InputsUpdater.projected(state).layout() != null;
  }

  /** A job that may be running is not started a second time elsewhere. */
  private SortedMap<String, Problem> unfinished(ServiceGroup group, Set<String> nodes) {
    SortedMap<String, Problem> running = new TreeMap<>();
    for (Assignment assignment : state.running()) {
      for (String service : group.names()) {
        ServicePlan plan = assignment.order().services().get(service);
        if (plan != null
            && plan.runs()
            && nodes.contains(assignment.node())
            && assignment.order().awaits(service)
            && !AssignmentReportLookup.hasCompleted(context.fleet(), assignment, service)) {
          running.put(
              assignment.node(), Problem.of(MODULE_BUSY, service + " has yet to complete there"));
        }
      }
    }
    return running;
  }

  /** A provider stays where a pin or a seat names it, and where it has made its grants. */
  private SortedMap<String, Problem> boundTo(ServiceGroup group, Set<String> nodes) {
    SortedMap<String, Problem> bound = new TreeMap<>();
    requireNonNull(inputs.layout())
        .providers()
        .forEach((provision, at) ->
            at.stream()
                .filter(nodes::contains)
                .forEach(node -> {
                  Provision provided =
                      context.renderer().terms(inputs, node).provides().get(provision);
                  if (provided != null
                      && group.names().contains(requireNonNullElse(provided.service(), ""))) {
                    new WiringConstraints(context, inputs)
                        .naming(node)
                        .or(() ->
                            Optional.of(
                                    Problem.of(
                                        STATEFUL,
                                        provided.service() + " has made its grants there"))
                                .filter(_ ->
                                    context.meshView().topology().grants().stream()
                                        .anyMatch(grant ->
                                            grant
                                                .provider()
                                                .equals(new Provider(node, state.id())))))
                        .ifPresent(why -> bound.put(node, why));
                  }
                }));
    return bound;
  }
}
