package dev.muster.engine.runtime;

import dev.muster.model.plan.DemandsOnProvider;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Inbound TCP traffic that the machine's firewall sees. Docker's own ports bypass it.
 *
 * @param host an address or a name in DNS; empty for every address
 * @param peer the other node's address, for {@link Kind#NODE}
 */
public record InboundFirewallTraffic(Kind kind, String host, int port, @Nullable String peer) {
  /** Where the traffic comes from. */
  public enum Kind {
    /** From anywhere, to a container's port that HAProxy holds instead of Docker. */
    PUBLISHED,
    /** From this node's containers, to a provided or routed port. */
    CONTAINERS,
    /** From another node, to a provided or routed port. */
    NODE,
    /** From anywhere, to a host process or to Muster itself. The administrator opens these. */
    UNMANAGED
  }

  public InboundFirewallTraffic(Kind kind, String host, int port) {
    this(kind, host, port, null);
  }

  /** The traffic from an opening's consumers to its port on this node's {@code host}. */
  public static List<InboundFirewallTraffic> of(
      DemandsOnProvider.Opening opening, String host, int port) {
    return switch (opening.reach()) {
      case LOOPBACK, PRIVATE -> List.of();
      case CONTAINERS -> List.of(new InboundFirewallTraffic(Kind.CONTAINERS, host, port));
      case MESH ->
          opening.peers().stream()
              .map(peer -> new InboundFirewallTraffic(Kind.NODE, host, port, peer))
              .toList();
    };
  }

  /** Whether only the machine itself can send it, so that no firewall filters it. */
  public boolean isLoopback() {
    return host.startsWith("127.") || host.equals("::1");
  }

  public boolean arrivesAt(ProxyListener listener) {
    return listener.host().equals(host) && listener.port() == port;
  }

  @Override
  public String toString() {
    return new ProxyListener(host, port, ProxyListener.Mode.TCP)
        + switch (kind) {
          case PUBLISHED, UNMANAGED -> "";
          case CONTAINERS -> " for containers";
          case NODE -> " for " + peer;
        };
  }
}
