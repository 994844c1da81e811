package dev.muster.model.report;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import dev.muster.model.plan.PortReachability;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * Where an offered port listens.
 *
 * @param port the same for as long as the installation is on the node
 * @param hosts the address to use from each scope that can reach it now
 * @param blocked by scope, why the node's firewall blocks some clients
 * @param peers the nodes' addresses that are allowed; null if none is blocked
 * @param exposed whether other nodes use it, and nothing keeps the rest of the network out
 */
@GenerateWithMethods
public record OfferedPortStatus(
    String service,
    int target,
    int port,
    SortedMap<PortReachability, String> hosts,
    SortedMap<PortReachability, Problem> blocked,
    @Nullable List<String> peers,
    boolean exposed)
    implements OfferedPortStatusBuilder.With {
  /** Whether it listens for that scope, and allows that address. */
  public boolean expects(PortReachability reach, @Nullable String peer) {
    return hosts.containsKey(reach)
        && (reach != PortReachability.MESH
            || peers == null
            || peer == null
            || peers.contains(peer));
  }
}
