package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.NO_ROOM;
import static dev.muster.model.ProblemCode.STALE_DATA;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeOccupancy;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.DrainResult;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.ModuleHoldRules;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the nodes for each service of a spread module. The same state always gives the same
 * layout, and a layout that fits is returned as it is.
 */
public final class SpreadScheduler {
  /**
   * What the scheduler is asked for.
   *
   * @param consent of an {@code up}, whose constraints have to hold for data too; else null
   * @param even whether stateless replicas move to emptier nodes
   * @param leaving the nodes that are to be given up
   * @param shunned the nodes that get no new replica, with the reason
   */
  public record Request(
      @Nullable DryRunAndOverrides consent,
      boolean even,
      Set<String> leaving,
      Function<String, Optional<UnfitReason>> shunned) {
    public static final Request PLAIN =
        new Request(null, false, Collections.emptySet(), _ -> Optional.empty());
  }

  /**
   * The inputs with their layout.
   *
   * @param shortages one for each group that has fewer replicas than it should
   * @param stays the replicas that cannot leave a node that is to be given up
   */
  public record Result(DeploymentInputs inputs, List<Problem> shortages, List<StayReason> stays) {
    public DeploymentInputs orRefuse() {
      ProblemException.throwIfAny(shortages);
      return inputs;
    }
  }

  private final ModuleState state;
  private final ModulePlanningContext context;
  private final DeploymentInputs inputs;
  private final Request request;
  private final NodeOccupancy occupancy;
  private final ModuleSpec spec;
  private final Layout last;
  private final SpreadNodeFilter filter;
  private final RequiredNodeFinder anchors;
  private final List<String> ranked;

  /** By node, the replicas that it has of the groups that are yet to be placed. */
  private final Map<String, Integer> unplaced = new HashMap<>();

  private final SortedMap<String, SortedMap<String, Integer>> replicas = new TreeMap<>();
  private final SortedSet<String> lostData = new TreeSet<>();
  private final List<Problem> shortages = new ArrayList<>();
  private final List<StayReason> stays = new ArrayList<>();

  private SpreadScheduler(
      ModuleState state,
      ModulePlanningContext context,
      DeploymentInputs inputs,
      NodeOccupancy occupancy,
      Request request) {

    this.state = state;
    this.context = context;
    this.inputs = inputs;
    this.request = request;
    this.occupancy = occupancy;
    spec = context.renderer().spec(inputs);
    last = requireNonNull(inputs.layout());
    filter = new SpreadNodeFilter(context, inputs, occupancy, inputs.placement().nodes());
    anchors = new RequiredNodeFinder(state, context, inputs, filter, request);
    ranked = filter.nodes().ranked();
  }

  /** {@code inputs} have the layout until now. */
  public static Result place(
      ModuleState state,
      ModulePlanningContext context,
      DeploymentInputs inputs,
      NodeOccupancy occupancy,
      Request request) {
    return new SpreadScheduler(state, context, inputs, occupancy, request).place();
  }

  /**
   * The inputs with a layout that fits them, if these changes may have outdated the one that they
   * have.
   */
  public static DeploymentInputs following(
      ModuleState state,
      ModulePlanningContext context,
      DeploymentInputs inputs,
      List<RequestedChange> changes) {
    if (inputs.layout() == null
        || inputs.placement().isNowhere()
        || !ChangePlanningRule.RESCHEDULES.isOnAny(changes)
        || ModuleHoldRules.staysHeld(state.installation(), inputs, changes)) {
      return inputs;
    }
    Result result =
        place(state, context, inputs, context.meshView().occupancy(state.id()), Request.PLAIN);
    return changes.stream().anyMatch(RequestedChange.Scale.class::isInstance)
            || result.inputs().placement().isNowhere()
        ? result.orRefuse()
        : result.inputs();
  }

  private Result place() {
    for (ServiceSpec service : spec.services().values()) {
      last.of(service.name()).forEach((node, count) -> unplaced.merge(node, count, Integer::sum));
      last.answeringFor(service.name()).forEach(node -> filter.claim(service, node));
    }
    Map<ServiceGroup, RequiredNodeFinder.Found> groups = new LinkedHashMap<>();
    ServiceGroup.of(spec).forEach(group -> groups.put(group, anchors.of(group, before(group))));
    // Those with the least choice go first. Each keeps what it has before any takes more.
    Map<ServiceGroup, GroupPlacer> placers = new LinkedHashMap<>();
    groups.keySet().stream()
        .sorted(
            Comparator.comparing(
                    (ServiceGroup each) -> requireNonNull(groups.get(each)).nodes().isEmpty())
                .thenComparing(each -> !each.isGlobal())
                .thenComparing(each -> each.rules().isEmpty())
                .thenComparing(this::isIdle))
        .forEach(group -> placers.put(group, keep(group, requireNonNull(groups.get(group)))));
    placers.forEach(this::fill);
    Layout next =
        new LayoutCompleter(context, inputs, filter.nodes()).with(replicas).withLostData(lostData);
    return new Result(inputs.spreadAs(next), List.copyOf(shortages), List.copyOf(stays));
  }

  private GroupPlacer keep(ServiceGroup group, RequiredNodeFinder.Found found) {
    SortedMap<String, Integer> before = before(group);
    GroupPlacer placer =
        new GroupPlacer(
            group,
            new GroupPlacer.Terms(
                before,
                Stream.concat(
                        last.arrivals().getOrDefault(group.first().name(), List.of()).stream(),
                        found.nodes().keySet().stream())
                    .filter(found.nodes()::containsKey)
                    .distinct()
                    .toList(),
                node -> closed(node, isLost(group), before, found),
                found.oneNode(),
                !request.even()
                    || !found.nodes().isEmpty()
                    || isSoleEntrance(group)
                    || hasCompleted(group)),
            filter,
            this::wanted);
    placer.keep(
        preferred(
            group,
            Stream.concat(before.keySet().stream(), found.nodes().keySet().stream()),
            before));
    found
        .nodes()
        .forEach((node, why) -> {
          if (request.leaving().contains(node)
              && placer.replicasOf(group.first()).containsKey(node)) {
            stays.add(new StayReason(node, DrainResult.State.STAYS, why));
          }
        });
    return placer;
  }

  private void fill(ServiceGroup group, GroupPlacer placer) {
    group
        .names()
        .forEach(name ->
            last.of(name).forEach((node, count) -> unplaced.merge(node, -count, Integer::sum)));

    int lacking =
        placer.isFull()
            ? 0
            : placer.fillUp(
                preferred(group, ranked.stream(), before(group)),
                new ServiceDataFinder(state, context.fleet())
                    .replicasWithData(group.first().name()));
    if (lacking > 0) {
      report(group, placer, lacking, isLost(group));
    }
    group.services().forEach(service -> replicas.put(service.name(), placer.replicasOf(service)));
  }

  /**
   * Its clients would go on coming to the node that it left, and lose their addresses on the way.
   */
  private boolean isSoleEntrance(ServiceGroup group) {
    return group.services().stream()
        .anyMatch(each ->
            wanted(each) == 1
                && each.shape().ports().stream().anyMatch(port -> port.fixed().isPresent()));
  }

  /** A job that is done weighs on no node. */
  private boolean hasCompleted(ServiceGroup group) {
    return state.running().stream()
        .anyMatch(each ->
            group.names().stream()
                .allMatch(service ->
                    AssignmentReportLookup.hasCompleted(context.fleet(), each, service)));
  }

  private boolean isLost(ServiceGroup group) {
    return !group.isGlobal()
        && !Collections.disjoint(last.lostData(), group.names())
        && !anchors.mayLeaveData();
  }

  private boolean isIdle(ServiceGroup group) {
    return !group.isGlobal() && group.services().stream().allMatch(each -> wanted(each) == 0);
  }

  private void report(ServiceGroup group, GroupPlacer placer, int lacking, boolean lost) {
    String who = Words.some(group.names());
    UnfitNodeSummary unfit = placer.unfitNodes();
    Problem why;
    if (lost) {
      lostData.addAll(group.names());
      why =
          anchors
              .dataRefusal(
                  "the data of " + who + " was on a node that has been removed",
                  "Restore it from a backup, or start it empty.")
              .offeringFirst(state.id().command("data restore"));
    } else {
      String tie = group.isTied() ? ", which share " + Words.some(group.ties()) : "";
      why =
          Problem.of(
                  NO_ROOM,
                  group.isGlobal()
                      ? who
                          + " is global, and does not fit "
                          + (placer.replicasOf(group.first()).isEmpty()
                              ? "any node"
                              : Words.count(lacking, "node"))
                      : "no node fits "
                          + (group.isTied() || lacking == wanted(group.first())
                              ? ""
                              : lacking + " of the " + wanted(group.first()) + " replicas of ")
                          + who
                          + tie)
              .withHint(String.join("\n", unfit.lines()))
              .withKey("services." + group.first().name() + ".deploy");
    }
    SortedSet<String> kept = request.consent() == null ? placer.keepTheRest() : new TreeSet<>();
    kept.retainAll(request.leaving());
    Problem brief =
        lost
            ? why
            : why.withMessage(why.message() + "; " + String.join("; ", unfit.lines()))
                .withHint(null)
                .withFixes(unfit.cause().map(Problem::fixes).orElse(List.of()));
    kept.forEach(node -> stays.add(new StayReason(node, DrainResult.State.STUCK, brief)));
    if (kept.isEmpty()) {
      stays.add(new StayReason(null, DrainResult.State.STUCK, brief));
    }
    shortages.add(why);
    unfit.cause().filter(not(shortages::contains)).ifPresent(shortages::add);
  }

  private Optional<UnfitReason> closed(
      String node,
      boolean lost,
      SortedMap<String, Integer> before,
      RequiredNodeFinder.Found found) {
    if (lost) {
      return Optional.of(UnfitReason.of("lacks its data"));
    }
    if (request.leaving().contains(node) || found.left().contains(node)) {
      return NodeRanker.ofState(context.fleet().node(node))
          .or(() -> Optional.of(UnfitReason.of("is being left")));
    }
    return found.oneNode()
            && found.stale().contains(node)
            && (request.consent() == null || !request.consent().allows(STALE_DATA))
        ? Optional.of(
            UnfitReason.of(
                "has an old copy of its data, which `muster data rm` deletes and `--allow stale-data` takes"))
        : before.containsKey(node) ? Optional.empty() : request.shunned().apply(node);
  }

  /**
   * The emptiest first. Among equals, one that has the group wins, and then one that others do not
   * need.
   */
  private List<Node> preferred(
      ServiceGroup group, Stream<String> nodes, SortedMap<String, Integer> before) {
    record Ranked(Node node, int load, int had, int needed) {}
    // A service with no replica joins a node that the module has anyway.
    boolean idle = isIdle(group);
    boolean several = wanted(group.first()) > 1;
    return nodes
        .distinct()
        .map(name ->
            new Ranked(
                context.fleet().node(name).node(),
                idle
                    ? -filter.replicasOn(name)
                    : occupancy.on(name).modules() + filter.replicasOn(name),
                before.getOrDefault(name, 0),
                unplaced.getOrDefault(name, 0)))
        .sorted(
            Comparator.comparing((Ranked each) -> each.had() == 0 && several)
                .thenComparingInt(Ranked::load)
                .thenComparingInt(each -> -each.had())
                .thenComparingInt(Ranked::needed))
        .map(Ranked::node)
        .toList();
  }

  private SortedMap<String, Integer> before(ServiceGroup group) {
    SortedMap<String, Integer> before = new TreeMap<>();
    group
        .names()
        .forEach(
            name -> last.of(name).forEach((node, count) -> before.merge(node, count, Math::max)));
    before.keySet().retainAll(context.fleet().nodes().keySet());
    return before;
  }

  private int wanted(ServiceSpec service) {
    return inputs.controls().replicasOf(service);
  }
}
