package dev.muster.model.state;

import static java.util.function.Predicate.not;

import dev.muster.model.GenerateWithMethods;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * A placement by {@code --spread}: how many replicas of each service each node has.
 *
 * @param among the names and selectors of {@code --on}; none for every node
 * @param replicas by service and node. A service with none is listed on one node, with 0
 * @param arrivals by service, its nodes in the order in which they got it
 * @param answering by service, the nodes on which its published ports answer
 * @param providers by provision, the nodes that consumers are bound to
 * @param completed by one-shot service, a run that it completed on a node that it has left
 * @param lostData the services whose data was on a node that has been removed
 * @param inherited the services that may still have the containers from before the module was
 *     spread
 * @param newNetworks whether it has left the networks that it had before, which could not span
 *     nodes
 * @param parked whether the module is down, and so wants no node until its next {@code up}
 */
@GenerateWithMethods
public record Layout(
    List<String> among,
    SortedMap<String, SortedMap<String, Integer>> replicas,
    SortedMap<String, List<String>> arrivals,
    SortedMap<String, SortedSet<String>> answering,
    SortedMap<String, SortedSet<String>> providers,
    SortedMap<String, String> completed,
    SortedSet<String> lostData,
    SortedSet<String> inherited,
    boolean newNetworks,
    boolean parked)
    implements LayoutBuilder.With {
  public static final Layout EMPTY =
      new Layout(
          List.of(),
          Collections.emptySortedMap(),
          Collections.emptySortedMap(),
          Collections.emptySortedMap(),
          Collections.emptySortedMap(),
          Collections.emptySortedMap(),
          Collections.emptySortedSet(),
          Collections.emptySortedSet(),
          false,
          false);

  public SortedSet<String> nodes() {
    SortedSet<String> nodes = new TreeSet<>();
    replicas.values().forEach(counts -> nodes.addAll(counts.keySet()));
    return nodes;
  }

  /** By node. */
  public SortedMap<String, Integer> of(String service) {
    return replicas.getOrDefault(service, Collections.emptySortedMap());
  }

  /** By service. */
  public SortedMap<String, Integer> on(String node) {
    SortedMap<String, Integer> counts = new TreeMap<>();
    replicas.forEach((service, all) ->
        Optional.ofNullable(all.get(node)).ifPresent(count -> counts.put(service, count)));
    return counts;
  }

  public int total(String service) {
    return of(service).values().stream().mapToInt(Integer::intValue).sum();
  }

  /** The nodes that have a replica of the service. */
  public List<String> sitesOf(String service) {
    return of(service).entrySet().stream()
        .filter(each -> each.getValue() > 0)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The services that are on no node. */
  public List<String> missing() {
    return parked
        ? List.of()
        : replicas.keySet().stream().filter(service -> of(service).isEmpty()).toList();
  }

  public SortedSet<String> answeringFor(String service) {
    return answering.getOrDefault(service, Collections.emptySortedSet());
  }

  /** A module that is down keeps its layout, which says where its data is. */
  public Layout down() {
    return with()
        .parked(true)
        .answering(new TreeMap<>())
        .completed(new TreeMap<>())
        .inherited(new TreeSet<>())
        .build();
  }

  /** Without a node that has left the mesh, with the data of the services in {@code stateful}. */
  public Layout without(String node, Collection<String> stateful) {
    SortedMap<String, SortedMap<String, Integer>> rest = new TreeMap<>(replicas);
    SortedSet<String> lost = new TreeSet<>(lostData);
    rest.replaceAll((service, counts) -> {
      SortedMap<String, Integer> others = new TreeMap<>(counts);
      if (others.remove(node) != null && stateful.contains(service)) {
        lost.add(service);
      }
      return others;
    });
    return with()
        .replicas(rest)
        .answering(without(node, answering))
        .providers(without(node, providers))
        .lostData(lost)
        .build();
  }

  private static SortedMap<String, SortedSet<String>> without(
      String node, SortedMap<String, SortedSet<String>> all) {
    SortedMap<String, SortedSet<String>> rest = new TreeMap<>(all);
    rest.replaceAll((_, nodes) ->
        nodes.stream().filter(not(node::equals)).collect(Collectors.toCollection(TreeSet::new)));
    return rest;
  }
}
