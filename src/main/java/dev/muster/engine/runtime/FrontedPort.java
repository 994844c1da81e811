package dev.muster.engine.runtime;

import dev.muster.model.Digests;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A listener with the replicas behind it.
 *
 * @param demanded whether only a consumer asks for it, so that it fails no deployment
 * @param peers the addresses that a restricted listener lets in
 * @param elsewhere the address at which other nodes take its port while no replica here does
 */
public record FrontedPort(
    String service,
    int target,
    ProxyListener listener,
    boolean demanded,
    List<Backend> backends,
    List<String> peers,
    @Nullable String elsewhere) {
  /** Whether a replica gets traffic. */
  public enum Role {
    SERVE,
    /** It keeps traffic only if it has some already, since its health is not known yet. */
    KEEP,
    /** It gets no new connections. */
    DRAIN
  }

  /**
   * One run of a replica.
   *
   * @param id the same behind every listener
   * @param patience how long to wait for its connections when it drains
   * @param proxyProtocol whether each connection to it begins with the client's address
   */
  public record Backend(
      String id,
      ReplicaInstance instance,
      int port,
      Role role,
      Duration patience,
      boolean proxyProtocol) {
    public static String idOf(ReplicaInstance instance) {
      return Digests.ofParts(instance.id(), instance.run()).substring(0, 16);
    }
  }
}
