package dev.muster.model.state;

import dev.muster.model.GenerateWithMethods;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A machine of the mesh.
 *
 * @param recipient the public age key that its orders are encrypted to; null until it has joined
 * @param address where other machines reach its published ports
 * @param draining whether movable modules must leave it, and no new ones are placed on it
 * @param controller whether a controller runs it on its own machine
 */
@GenerateWithMethods
public record Node(
    String name,
    @Nullable String recipient,
    @Nullable String address,
    SortedMap<String, String> labels,
    boolean draining,
    boolean controller)
    implements NodeBuilder.With {
  public Node(
      String name,
      @Nullable String recipient,
      @Nullable String address,
      SortedMap<String, String> labels) {
    this(name, recipient, address, labels, false, false);
  }

  public Node reachedBy(String key, @Nullable String at) {
    return withRecipient(key).withAddress(at);
  }

  public String addressOrLoopback() {
    return address == null ? "127.0.0.1" : address;
  }

  /** Where other machines reach it; null if they cannot. */
  public @Nullable String meshAddress() {
    return address == null || address.matches("127\\..*|::1|localhost") ? null : address;
  }

  /** Whether it has the label of a {@code LABEL=VALUE}. */
  public boolean matches(String selector) {
    String[] pair = selector.split("=", 2);
    return pair[1].equals(labels.get(pair[0]));
  }

  /** Whether the names and selectors of {@code --on} select it. An empty list selects all. */
  public boolean isAmong(List<String> on) {
    List<String> selectors = on.stream().filter(each -> each.contains("=")).toList();
    return on.isEmpty()
        || on.contains(name)
        || (!selectors.isEmpty() && selectors.stream().allMatch(this::matches));
  }
}
