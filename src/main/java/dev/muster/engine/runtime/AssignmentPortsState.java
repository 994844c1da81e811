package dev.muster.engine.runtime;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.spec.Port;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/**
 * What is known of an assignment's ports, apart from its replicas.
 *
 * @param containersHost where the node's containers reach the node; null if that is not known
 * @param allocated the host ports that the engine chose, by {@link #offeredKey} or {@link
 *     #publishedKey}
 * @param open what HAProxy listens on, or is about to again after a crash
 * @param serving the backends that get traffic
 * @param drained the backends that are done draining
 * @param troubles the lasting failures of listeners
 * @param admitted what HAProxy and the firewall have been set up for
 * @param firewalled whether a firewall is on
 * @param unbriefed the backends of a provider that have not got their consumers' values yet
 */
public record AssignmentPortsState(
    HaProxyAvailability frontage,
    @Nullable String containersHost,
    SortedMap<String, Integer> allocated,
    List<DemandsOnProvider.Opening> openings,
    List<ProxyListener> open,
    SortedSet<String> serving,
    SortedSet<String> drained,
    List<PortProxy.Trouble> troubles,
    List<InboundFirewallTraffic> admitted,
    boolean firewalled,
    SortedSet<String> unbriefed,
    NodeNetwork.Use network) {

  public static String offeredKey(String service, int target) {
    return service + "/offered/" + target;
  }

  public static String publishedKey(String service, Port port) {
    return service + "/published/" + port.target() + "/" + requireNonNullElse(port.hostIp(), "");
  }
}
