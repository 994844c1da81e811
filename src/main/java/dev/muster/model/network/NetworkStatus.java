package dev.muster.model.network;

import dev.muster.model.ExternalName;
import dev.muster.model.Problem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code network status}.
 *
 * @param range null until the first node joins
 */
public record NetworkStatus(MeshNetwork.Mode mode, @Nullable String range, List<Member> nodes) {
  /**
   * One node.
   *
   * @param address in the private network; null if it has not joined
   * @param problem why it has not joined, does not work or could not be asked
   * @param rotating whether it has yet to change to a new key
   */
  @ExternalName("NetworkMember")
  public record Member(
      String name,
      @Nullable String address,
      @Nullable Problem problem,
      boolean rotating,
      List<Tunnel> peers) {}

  /**
   * One tunnel, as its node sees it now.
   *
   * @param state null until it has been probed
   * @param handshakeSeconds the age of the last handshake; null if there was none
   */
  @ExternalName("NetworkTunnel")
  public record Tunnel(
      String node,
      @Nullable String via,
      NetworkPath.@Nullable State state,
      int mtu,
      @Nullable Long handshakeSeconds,
      @Nullable Long roundTripMicros,
      long received,
      long sent) {}
}
