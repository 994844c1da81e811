package dev.muster.model.plan;

import dev.muster.model.GenerateWithMethods;

/**
 * What a node has to know of a spread service's place in its whole module.
 *
 * @param several whether it has more than one replica in the fleet
 * @param awaited whether some service waits for it to complete
 * @param tolerated how many of its replicas may fail in the whole fleet
 * @param completed whether this run has completed on another node, and so is not repeated
 */
@GenerateWithMethods
public record SpreadRole(boolean several, boolean awaited, int tolerated, boolean completed)
    implements SpreadRoleBuilder.With {}
