package dev.muster.engine.network;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.muster.engine.host.CommandOutput;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.model.Bytes;
import dev.muster.model.access.HostPort;
import dev.muster.model.network.NetworkPeer;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.Subnet;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The node's WireGuard interface. Only what differs is changed, so no other tunnel is disturbed.
 */
final class WireGuardDevice {
  /** What 1500 bytes leave after WireGuard's headers over IPv6. */
  static final int MTU = 1420;

  static final int OVERHEAD = 80;

  private static final Logger LOG = LoggerFactory.getLogger(WireGuardDevice.class);
  private static final String PORT_VARIABLE = "MUSTER_NETWORK_PORT";
  private static final int FIRST_PORT = 7422;

  /** Below the 30 s after which a NAT or a firewall forgets an unanswered UDP port. */
  private static final int KEEPALIVE_SECONDS = 25;

  /** WireGuard renews a session every 120 s, and drops it after 180. */
  private static final long SESSION_SECONDS = 180;

  /**
   * A peer as the interface has it.
   *
   * @param handshakeSeconds its age; null if there was none
   */
  record LivePeer(
      String key,
      String endpoint,
      Set<String> ranges,
      @Nullable Long handshakeSeconds,
      long received,
      long sent) {
    boolean hasSession() {
      return handshakeSeconds != null && handshakeSeconds < SESSION_SECONDS;
    }
  }

  private record Live(String publicKey, int port, Map<String, LivePeer> peers) {}

  private final String name;
  private final NetworkTools tools;
  private final Path portFile;
  private final String fixedPort;
  private final EndpointResolver endpoints;
  private volatile int port;

  WireGuardDevice(String name, NetworkTools tools, NodeContext node, EndpointResolver endpoints) {
    this.name = name;
    this.tools = tools;
    this.endpoints = endpoints;
    portFile = node.stateDir().resolve("port");
    fixedPort = node.environment().getOrDefault(PORT_VARIABLE, "");
    port =
        Stream.concat(
                Stream.of(fixedPort), SafeFiles.readIfPossible(portFile).map(Bytes::text).stream())
            .filter(WireGuardDevice::isPort)
            .mapToInt(Integer::parseInt)
            .findFirst()
            .orElse(FIRST_PORT);
  }

  String name() {
    return name;
  }

  int port() {
    return port;
  }

  boolean exists() {
    return Files.exists(Path.of("/proc/sys/net/ipv4/conf", name));
  }

  /**
   * Makes the interface if it is missing, and gives it these addresses. Returns whether it had to.
   */
  boolean ensure(Set<String> addresses) throws IOException {
    if (!exists()) {
      create();
    }
    NetworkInterface link = NetworkInterface.getByName(name);
    Set<String> present =
        link == null
            ? Set.of()
            : link.inetAddresses()
                .map(InetAddress::getHostAddress)
                .filter(Subnet::isAddress)
                .collect(Collectors.toSet());
    if (link != null && link.isUp() && present.equals(addresses)) {
      return false;
    }
    StringBuilder commands = new StringBuilder();
    addresses.stream()
        .filter(not(present::contains))
        .forEach(address -> commands.append("address add " + address + "/32 dev " + name + "\n"));
    present.stream()
        .filter(not(addresses::contains))
        .forEach(
            address -> commands.append("address delete " + address + "/32 dev " + name + "\n"));
    tools.feed(commands + "link set " + name + " mtu " + MTU + " up\n", "ip", "-batch", "-");
    Files.writeString(Path.of("/proc/sys/net/ipv4/conf", name, "forwarding"), "1");
    // So that a published port that is passed on also answers on the loopback address.
    Files.writeString(Path.of("/proc/sys/net/ipv4/conf", name, "route_localnet"), "1");
    return true;
  }

  void remove() throws IOException {
    if (exists()) {
      tools.run("ip", "link", "delete", name);
    }
  }

  /** By key. */
  Map<String, LivePeer> peers() throws IOException {
    return exists() ? read().peers() : Map.of();
  }

  /**
   * Removes the peers that the plan lacks. With {@code admit}, it also adds and changes the rest.
   */
  void configure(NetworkPlan plan, Map<String, Set<String>> ranges, NodeKeys keys, boolean admit)
      throws IOException {
    Live live = read();
    Set<String> planned = plan.peers().stream().map(NetworkPeer::key).collect(Collectors.toSet());
    List<String> removal = new ArrayList<>(List.of("set", name));
    live.peers().keySet().stream()
        .filter(key -> !planned.contains(key))
        .forEach(key -> removal.addAll(List.of("peer", key, "remove")));
    if (removal.size() > 2) {
      tools.run("wg", removal.toArray(String[]::new));
    }
    if (!live.publicKey().equals(keys.publicKey()) || live.port() != port) {
      listen(keys, live.port() == port);
    }
    StringBuilder changes = new StringBuilder();
    for (NetworkPeer peer : admit ? plan.peers() : List.<NetworkPeer>of()) {
      LivePeer known = live.peers().get(peer.key());
      Set<String> wanted = ranges.getOrDefault(peer.node(), Set.of());
      Optional<String> endpoint =
          endpointOf(peer, known != null ? Optional.of(known) : underOldKey(peer, live));
      boolean moves =
          endpoint.isPresent() && (known == null || !known.endpoint().equals(endpoint.get()));
      if (known == null || moves || !known.ranges().equals(wanted)) {
        changes.append(
            "[Peer]\nPublicKey=%s\nPersistentKeepalive=%d\nAllowedIPs=%s\n"
                .formatted(peer.key(), KEEPALIVE_SECONDS, String.join(",", wanted)));
        endpoint.filter(_ -> moves).ifPresent(it -> changes.append("Endpoint=" + it + "\n"));
      }
    }
    if (!changes.isEmpty()) {
      tools.feed(changes.toString(), "wg", "addconf", name, "/dev/stdin");
    }
  }

  /** A peer behind NAT is reached only where its packets come from, so a working endpoint stays. */
  private Optional<String> endpointOf(NetworkPeer peer, Optional<LivePeer> known) {
    String transit = peer.addresses().transit() + ":" + peer.port();
    if (peer.via() != null) {
      return Optional.of(transit);
    }
    return known
        .filter(each -> each.hasSession() && !each.endpoint().equals(transit))
        .map(LivePeer::endpoint)
        .or(() ->
            endpoints
                .of(peer.endpoint())
                .map(address -> new HostPort(address.getHostAddress(), peer.port()).toString()));
  }

  private static Optional<LivePeer> underOldKey(NetworkPeer peer, Live live) {
    return live.peers().values().stream()
        .filter(each -> each.ranges().contains(peer.addresses().probe() + "/32"))
        .findFirst();
  }

  /** Takes the next free port if another program has this one, unless the port was given. */
  private void listen(NodeKeys keys, boolean listening) throws IOException {
    if (!fixedPort.isEmpty() && !isPort(fixedPort)) {
      throw new IOException(PORT_VARIABLE + " is not a port");
    }
    int free = port;
    while (!listening && fixedPort.isEmpty() && !FreePorts.isFree(new InetSocketAddress(free))) {
      free++;
    }
    port = free;
    tools.feed(
        keys.privateKey(),
        "wg",
        "set",
        name,
        "private-key",
        "/dev/stdin",
        "listen-port",
        Integer.toString(port));
    SafeFiles.write(portFile, Integer.toString(port).getBytes(UTF_8));
  }

  private void create() throws IOException {
    CommandOutput kernel = tools.attempt("", "ip", "link", "add", name, "type", "wireguard");
    if (kernel.exit() != 0) {
      LOG.info("the kernel has no WireGuard, so wireguard-go is used: {}", kernel.output());
      CommandOutput.startDaemon(
          List.of(tools.path("setsid"), tools.path("wireguard-go"), name),
          requireNonNull(portFile.getParent()).resolve("wireguard-go.log"));
    }
  }

  private Live read() throws IOException {
    List<String[]> lines =
        tools.run("wg", "show", name, "dump").lines().map(line -> line.split("\t", -1)).toList();
    long now = Instant.now().getEpochSecond();
    Map<String, LivePeer> peers = new HashMap<>();
    for (String[] peer : lines.subList(1, lines.size())) {
      long handshake = Long.parseLong(peer[4]);
      peers.put(
          peer[0],
          new LivePeer(
              peer[0],
              peer[2],
              Set.of(peer[3].split(",", -1)),
              handshake == 0 ? null : Long.valueOf(now - handshake),
              Long.parseLong(peer[5]),
              Long.parseLong(peer[6])));
    }
    return new Live(lines.getFirst()[1], Integer.parseInt(lines.getFirst()[2]), peers);
  }

  private static boolean isPort(String text) {
    return text.matches("[1-9]\\d{0,4}") && Integer.parseInt(text) <= 65_535;
  }
}
