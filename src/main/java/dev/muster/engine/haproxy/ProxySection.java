package dev.muster.engine.haproxy;

import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.ProxyListener;
import dev.muster.model.Digests;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.network.NodeAddresses;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One listener in one HAProxy: a frontend and its backend.
 *
 * @param addresses what it binds, as literals
 * @param closed whether it has released its port, and only serves its remaining connections
 * @param servers the backends that get traffic, each with its address and port
 * @param peers the addresses that a restricted listener lets in, as literals
 * @param block the node's addresses in the private network when it began; null if it had none
 * @param passesOn whether other nodes take what no server here does
 * @param canaries null unless its process has the rules that split its requests
 */
@GenerateWithMethods
record ProxySection(
    ProxyListener listener,
    List<String> addresses,
    boolean closed,
    SortedMap<String, String> servers,
    List<String> peers,
    @Nullable String block,
    boolean passesOn,
    @Nullable Canaries canaries)
    implements ProxySectionBuilder.With {
  static final String OTHER_NODES = "others";

  /** Those of the servers that are canaries, and their share. */
  record Canaries(SortedSet<String> servers, int percent, String key) {
    static Canaries of(FrontedPort port) {
      FrontedPort.Split split = port.split();
      return new Canaries(
          port.backends().stream()
              .filter(FrontedPort.Backend::canary)
              .map(FrontedPort.Backend::id)
              .collect(Collectors.toCollection(TreeSet::new)),
          split == null ? 0 : split.percent(),
          split == null ? "" : split.key());
    }

    /** Only digits and letters reach HAProxy, which takes no empty text. */
    String literalKey() {
      return key.matches("[0-9a-z]+") ? key : "none";
    }
  }

  /** With the port's canaries, if it is an HTTP port. */
  ProxySection splitting(FrontedPort port) {
    return withCanaries(listener.mode() == ProxyListener.Mode.TCP ? null : Canaries.of(port));
  }

  String canaryBackend() {
    return name() + "-canary";
  }

  /** The name of the backend that has a server. */
  String backendOf(String server) {
    return canaries != null && canaries.servers().contains(server) ? canaryBackend() : name();
  }

  /** A variable of the process, for this listener alone. */
  String variable(String what) {
    return "proc." + name().replace('-', '_') + "_" + what;
  }

  /** The name of the backend that takes its requests while its own has no server. */
  String fallback() {
    return name() + "-elsewhere";
  }

  /** That backend's one server, whose address the private network leads to other nodes. */
  Optional<String> otherNodes() {
    return Optional.ofNullable(block)
        .filter(_ -> passesOn)
        .map(own ->
            literal(InetAddress.ofLiteral(NodeAddresses.of(own).elsewhere()), listener.port()));
  }

  /** The name of its backend. */
  String name() {
    return "port-"
        + listener.port()
        + "-"
        + Digests.ofParts(listener.host(), listener.mode().name()).substring(0, 8);
  }

  /** From 3.3, HAProxy refuses a frontend with the name of a backend. */
  String frontend() {
    return name() + "-in";
  }

  /**
   * How HAProxy checks a server, so that a dead one gets no traffic even while no engine runs. A
   * database may count a bare connection as an attack, so a TCP server is asked only after real
   * connections have failed.
   */
  String checks() {
    return "check observe layer4 error-limit 3 on-error mark-down fall 2 rise 1 fastinter 500ms downinter 250ms inter "
        + (listener.mode() == ProxyListener.Mode.TCP ? "24h" : "1s");
  }

  /** An address as HAProxy reads it. It is printed from its bytes, so it holds no user's text. */
  static String literal(InetAddress address, int port) {
    return (address instanceof Inet6Address ? "ipv6@" : "ipv4@") + digits(address) + ":" + port;
  }

  static String digits(InetAddress address) {
    return address.getHostAddress().replaceFirst("%.*", "");
  }
}
