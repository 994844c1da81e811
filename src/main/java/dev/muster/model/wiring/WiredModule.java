package dev.muster.model.wiring;

import dev.muster.model.ModuleId;
import java.util.Collections;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * A module that declares something or reads mesh values, as it will be once deployed.
 *
 * @param unsupplied its settings for which neither the shell nor {@code .env} had a value
 * @param providers by provision, the nodes that offer it; null unless it is spread
 */
public record WiredModule(
    ModuleId module,
    String installation,
    SortedSet<String> nodes,
    DeclaredWiringAndSettings declared,
    SortedSet<String> unsupplied,
    @Nullable SortedMap<String, SortedSet<String>> providers) {
  public WiredModule on(SortedSet<String> others) {
    return new WiredModule(module, installation, others, declared, unsupplied, providers);
  }

  /** The nodes that consumers of the provision may be bound to. */
  public SortedSet<String> nodesProviding(String provision) {
    return providers == null || nodes.isEmpty()
        ? nodes
        : providers.getOrDefault(provision, Collections.emptySortedSet());
  }
}
