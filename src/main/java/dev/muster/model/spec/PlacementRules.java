package dev.muster.model.spec;

import java.util.List;

/**
 * A service's {@code deploy.mode} and {@code deploy.placement}, as written. They count only where
 * its module is spread.
 *
 * @param preferences the labels over whose values its replicas are evened out, the first one first
 * @param maxPerNode 0 for no limit
 */
public record PlacementRules(
    String mode, List<String> constraints, List<String> preferences, int maxPerNode) {
  public static final PlacementRules NONE =
      new PlacementRules("replicated", List.of(), List.of(), 0);

  public boolean isGlobal() {
    return mode.equals("global");
  }
}
