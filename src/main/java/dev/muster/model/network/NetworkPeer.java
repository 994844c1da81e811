package dev.muster.model.network;

import org.jspecify.annotations.Nullable;

/**
 * Another node that this one has a tunnel to.
 *
 * @param endpoint its address or name outside the private network; null if it has none
 * @param block see {@link NodeAddresses}
 * @param via the node that relays the tunnel; null for a direct one
 */
public record NetworkPeer(
    String node,
    String key,
    @Nullable String endpoint,
    int port,
    String block,
    @Nullable String via) {
  public NodeAddresses addresses() {
    return NodeAddresses.of(block);
  }
}
