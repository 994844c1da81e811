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
 * @param block the node's addresses in the private network; null if it has none, or the port is not
 *     published on all of its own
 * @param passesOn whether other nodes take its requests while no replica here does
 * @param split null unless the service has a canary
 */
public record FrontedPort(
    String service,
    int target,
    ProxyListener listener,
    boolean demanded,
    List<Backend> backends,
    List<String> peers,
    @Nullable String block,
    boolean passesOn,
    @Nullable Split split) {

  /**
   * The percentage of requests that the canaries get, and the header's value that leads to them.
   */
  public record Split(int percent, String key) {}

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
      boolean proxyProtocol,
      boolean canary) {
    public static String idOf(ReplicaInstance instance) {
      return Digests.ofParts(instance.id(), instance.run()).substring(0, 16);
    }
  }
}
