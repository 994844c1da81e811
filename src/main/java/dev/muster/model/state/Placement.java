package dev.muster.model.state;

import java.util.Collection;
import java.util.Collections;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * Where a module runs. All code asks this type, so a new kind of placement changes one place.
 *
 * @param any null unless it is placed with {@code --any}
 * @param layout null unless it is spread
 */
public record Placement(
    SortedSet<String> nodes, @Nullable AutoPlacement any, @Nullable Layout layout) {
  /** Whether the module is down, or was only stored. */
  public boolean isNowhere() {
    return nodes.isEmpty();
  }

  public boolean includes(String node) {
    return nodes.contains(node);
  }

  public String firstNode() {
    return nodes.first();
  }

  /** Whether Muster chooses its nodes. */
  public boolean isAutomatic() {
    return any != null || layout != null;
  }

  /** The nodes whose orders have the service, if only with no replica. */
  public Collection<String> nodesOf(String service) {
    return layout == null || isNowhere() ? nodes : layout.of(service).keySet();
  }

  /** The nodes that are to have replicas of the service. */
  public Collection<String> sitesOf(String service) {
    return layout == null || isNowhere() ? nodes : layout.sitesOf(service);
  }

  public boolean has(String service, String node) {
    return nodesOf(service).contains(node);
  }

  /** Whether consumers of the provision may be bound to the node. */
  public boolean provides(String provision, String node) {
    return includes(node)
        && (layout == null
            || layout
                .providers()
                .getOrDefault(provision, Collections.emptySortedSet())
                .contains(node));
  }

  /** Whether it is on the node by Muster's choice, and so may be moved off it. */
  public boolean isMovableFrom(String node) {
    return nodes.contains(node) && (layout != null || (any != null && !any.named().contains(node)));
  }
}
