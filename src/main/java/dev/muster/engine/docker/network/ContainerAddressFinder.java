package dev.muster.engine.docker.network;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.PORT_UNREACHABLE;

import dev.muster.engine.docker.api.DockerAddress;
import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.watch.ObservedContainer;
import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.docker.wire.Network;
import dev.muster.engine.host.HostRoutes;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.Problem;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.support.Failures;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.Optional;

/**
 * Finds an address at which this process reaches a container. On a machine that is not on the
 * container's network, the container's own address may belong to another host.
 */
public record ContainerAddressFinder(DockerApi api) {
  static final String BRIDGE_NAME = "com.docker.network.bridge.name";
  private static final String SHARED = "container:";

  public InetSocketAddress to(ObservedContainer container, int port) {
    ReplicaInstance instance = container.instance();

    return direct(container.details())
        .map(address -> new InetSocketAddress(address, port))
        .or(() -> published(instance, port))
        .orElseThrow(() ->
            Problem.of(
                    PORT_UNREACHABLE,
                    "Muster cannot reach port %d of %s: it is on none of the container's networks, and cannot reach a published port either"
                        .formatted(port, instance.service()))
                .withHint("Publish the port, or use a `test` in the health check.")
                .exception());
  }

  private Optional<InetAddress> direct(ContainerDetails details) {
    if (!api.engine().address().isLocal() || api.engine().info().forwardsPorts()) {
      return Optional.empty();
    }
    String mode = details.hostConfig().networkMode();
    if (mode.startsWith(SHARED)) {
      DockerCall peer = DockerCall.get("containers", mode.substring(SHARED.length()), "json");
      return api.find(peer, ContainerDetails.class).flatMap(this::direct);
    }
    if (mode.equals("host")) {
      return sharesHostNetwork() ? Optional.of(InetAddress.getLoopbackAddress()) : Optional.empty();
    }
    return details.networkSettings().networks().values().stream()
        .filter(joined -> !joined.ipAddress().isEmpty() && isOn(joined.networkId()))
        .findFirst()
        .map(joined -> InetAddress.ofLiteral(joined.ipAddress()));
  }

  private Optional<InetSocketAddress> published(ReplicaInstance instance, int port) {
    DockerAddress engine = api.engine().address();
    if (engine.isLocal() && !api.engine().info().forwardsPorts() && !sharesHostNetwork()) {
      return Optional.empty();
    }
    for (PublishedPortAddress endpoint : instance.endpoints()) {
      if (endpoint.target() != port || !endpoint.protocol().equals("tcp")) {
        continue;
      }
      InetAddress bound =
          InetAddress.ofLiteral(endpoint.hostIp().isEmpty() ? "0.0.0.0" : endpoint.hostIp());
      if (engine.isLocal()) {
        InetAddress local = bound.isAnyLocalAddress() ? InetAddress.getLoopbackAddress() : bound;
        return Optional.of(new InetSocketAddress(local, endpoint.hostPort()));
      }
      InetSocketAddress remote = new InetSocketAddress(engine.uri().getHost(), endpoint.hostPort());
      if (bound.isAnyLocalAddress() || bound.equals(remote.getAddress())) {
        return Optional.of(remote);
      }
    }
    return Optional.empty();
  }

  /** Docker's socket may be forwarded to a container or over a tunnel, with another loopback. */
  private boolean sharesHostNetwork() {
    return api.list(DockerCall.get("networks"), Network[].class).stream()
        .anyMatch(ContainerAddressFinder::hasBridge);
  }

  private boolean isOn(String networkId) {
    // A bridge with the usual name proves it without a call.
    return link(usualBridge(networkId))
            .filter(it -> HostRoutes.subnets(it).findAny().isPresent())
            .isPresent()
        || api.find(DockerCall.get("networks", networkId), Network.class)
            .filter(ContainerAddressFinder::hasBridge)
            .isPresent();
  }

  private static boolean hasBridge(Network network) {
    return bridgeOf(network).isPresent();
  }

  /** The network's bridge, if this process can see it. */
  static Optional<NetworkInterface> bridgeOf(Network network) {
    return link(bridgeName(network))
        .filter(_ -> network.driver().equals("bridge"))
        .filter(link ->
            HostRoutes.subnets(link)
                .anyMatch(own -> NetworkCheck.subnets(network).anyMatch(own::equals)));
  }

  static String bridgeName(Network network) {
    return network.options().getOrDefault(BRIDGE_NAME, usualBridge(network.id()));
  }

  private static String usualBridge(String networkId) {
    return "br-" + networkId.substring(0, 12);
  }

  private static Optional<NetworkInterface> link(String name) {
    try {
      return Optional.ofNullable(NetworkInterface.getByName(name));
    } catch (SocketException e) {
      throw Failures.cannot("list this machine's interfaces", e);
    }
  }
}
