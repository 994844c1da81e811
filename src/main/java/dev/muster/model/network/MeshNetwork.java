package dev.muster.model.network;

import dev.muster.model.ExternalName;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of the private network as a whole.
 *
 * @param range null until the first node joins
 * @param retries how often the operator has asked to try relayed tunnels directly again
 * @param revokedKeys those of the nodes that were removed last
 * @param deadPaths by {@link NodePair}, the tunnels that work neither directly nor through a relay
 */
@GenerateWithMethods
public record MeshNetwork(
    Mode mode,
    @Nullable String range,
    int keyGeneration,
    int retries,
    List<String> revokedKeys,
    SortedMap<String, Problem> deadPaths)
    implements MeshNetworkBuilder.With {
  public static final MeshNetwork NEW =
      new MeshNetwork(Mode.PRIVATE, null, 0, 0, List.of(), Collections.emptySortedMap());

  /** How modules reach each other. */
  @ExternalName("NetworkMode")
  public enum Mode {
    PRIVATE,
    /** By host ports, in clear. Names and the limits of orgs are as under {@link #PRIVATE}. */
    PLAIN,
    /** No node joins until the operator has chosen one of the others. */
    UPGRADED
  }
}
