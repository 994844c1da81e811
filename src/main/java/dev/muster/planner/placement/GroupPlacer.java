package dev.muster.planner.placement;

import dev.muster.model.MapComparisons;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.Node;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;

/** Places the replicas of one group: first with its data, then where they are, then anywhere. */
final class GroupPlacer {
  /**
   * What is fixed before the group is placed.
   *
   * @param before by node, its replicas until now
   * @param anchors the nodes that it cannot leave. With too few replicas for all, the first are
   *     kept
   * @param closed the nodes that get no replica of it, with the reason
   * @param oneNode whether all its replicas go to the same node
   * @param sticky whether replicas stay where they are, even if another node is emptier
   */
  record Terms(
      SortedMap<String, Integer> before,
      List<String> anchors,
      Function<String, Optional<UnfitReason>> closed,
      boolean oneNode,
      boolean sticky) {}

  private final ServiceGroup group;
  private final Terms terms;
  private final SpreadNodeFilter filter;
  private final ToIntFunction<ServiceSpec> wanted;
  private final List<String> labels;
  private List<Node> own = List.of();
  private final SortedMap<String, Integer> units = new TreeMap<>();
  private final SortedMap<String, UnfitReason> unfit = new TreeMap<>();
  private int placed;

  GroupPlacer(
      ServiceGroup group, Terms terms, SpreadNodeFilter filter, ToIntFunction<ServiceSpec> wanted) {
    this.group = group;
    this.terms = terms;
    this.filter = filter;
    this.wanted = wanted;
    labels =
        group.first().rules().preferences().stream()
            .map(each -> NodeConstraint.labelOf(each, group.first().name()))
            .toList();
  }

  /** Keeps what may stay. {@code own} are the nodes that it has or needs, the best first. */
  void keep(List<Node> own) {
    this.own = own;
    int total = group.isGlobal() ? own.size() : total();
    terms.anchors().stream().limit(total).forEach(this::take);
    fill(own, total, node -> count(node) > 0 && count(node) < had(node) && take(node));
    if (terms.sticky() || group.isGlobal()) {
      fill(own, total, node -> count(node) < had(node) && tryNode(node));
    }
  }

  boolean isFull() {
    return !group.isGlobal() && placed == total();
  }

  /**
   * Places the rest on {@code nodes}, the best first. Returns how many replicas found none.
   *
   * @param withData by node, how many replicas have data there from before, and so go first
   */
  int fillUp(List<Node> nodes, Map<String, Integer> withData) {
    if (group.isGlobal()) {
      return placeEverywhere(nodes);
    }
    fill(
        nodes.stream().filter(node -> withData.containsKey(node.name())).toList(),
        total(),
        node -> count(node) < withData.getOrDefault(node, 0) && tryNode(node));
    fill(nodes, total(), this::tryNode);
    return (total() - placed) * (isWhole() ? Math.max(1, wanted.applyAsInt(group.first())) : 1);
  }

  /** Leaves the replicas that found no other node where they are. Returns those nodes. */
  SortedSet<String> keepTheRest() {
    SortedMap<String, Integer> before = new TreeMap<>(units);
    if (!group.isGlobal()) {
      fill(own, total(), node -> count(node) < had(node) && take(node));
    }
    return MapComparisons.differingKeys(before, units);
  }

  /** By node. */
  SortedMap<String, Integer> replicasOf(ServiceSpec service) {
    SortedMap<String, Integer> counts = new TreeMap<>(units);
    counts.replaceAll((_, count) -> count * perUnit(service));
    return counts;
  }

  UnfitNodeSummary unfitNodes() {
    UnfitNodeSummary summary = filter.nodes().newUnfitNodes();
    unfit.forEach(summary::add);
    return summary;
  }

  /** A node that is away or draining gets its replica when that ends. */
  private int placeEverywhere(List<Node> nodes) {
    int lacking = 0;
    for (Node each : nodes) {
      String node = each.name();
      if (count(node) == 0
          && !tryNode(node)
          && filter.ofRules(group, node).isEmpty()
          && NodeRanker.ofState(filter.nodes().allowed().node(node)).isEmpty()) {
        lacking++;
      }
    }
    return placed == 0 ? Math.max(1, lacking) : lacking;
  }

  private void fill(List<Node> nodes, int total, Predicate<String> takes) {
    List<ReplicaBalancer.Candidate> candidates = new ArrayList<>();
    for (Node node : placed < total ? nodes : List.<Node>of()) {
      candidates.add(
          new ReplicaBalancer.Candidate(
              node.name(),
              labels.stream().map(label -> node.labels().getOrDefault(label, "")).toList(),
              count(node.name()),
              candidates.size()));
    }
    ReplicaBalancer balancer = new ReplicaBalancer(candidates);
    for (boolean room = true; room && placed < total; ) {
      room = balancer.offer(takes);
    }
  }

  private int total() {
    return isWhole() ? 1 : wanted.applyAsInt(group.first());
  }

  private boolean tryNode(String node) {
    int has = count(node);
    Optional<UnfitReason> reason =
        (has > 0
                ? Optional.<UnfitReason>empty()
                : filter.ofRules(group, node).or(() -> filter.ofAnyReplica(group, node)))
            .or(() -> terms.closed().apply(node))
            .or(() -> has < had(node) ? Optional.empty() : filter.ofNewReplica(group, node))
            .or(() ->
                group.services().stream()
                    .flatMap(each ->
                        filter.ofRoom(each, node, has * perUnit(each), perUnit(each)).stream())
                    .findFirst())
            .or(() ->
                filter.ofReservations(
                    group.services().stream()
                        .map(each -> ResourceReservations.of(each, perUnit(each)))
                        .reduce(CpuAndMemory.NONE, CpuAndMemory::plus),
                    node));
    reason.ifPresent(why -> unfit.put(node, why));
    return reason.isEmpty() && take(node);
  }

  private boolean take(String node) {
    if (units.merge(node, 1, Integer::sum) == 1) {
      group.services().stream()
          .filter(each -> perUnit(each) > 0)
          .forEach(each -> filter.claim(each, node));
    }
    group.services().forEach(each -> filter.book(each, node, perUnit(each)));
    placed++;
    return true;
  }

  /** Whether the whole group is placed as one unit, and not replica by replica. */
  private boolean isWhole() {
    return !group.isGlobal() && (terms.oneNode() || wanted.applyAsInt(group.first()) == 0);
  }

  private int perUnit(ServiceSpec service) {
    return isWhole() ? wanted.applyAsInt(service) : 1;
  }

  private int count(String node) {
    return units.getOrDefault(node, 0);
  }

  private int had(String node) {
    Integer had = terms.before().get(node);
    return had == null ? 0 : isWhole() || group.isGlobal() ? 1 : Math.max(1, had);
  }
}
