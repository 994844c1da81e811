package dev.muster.engine.docker.network;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.docker.wire.ContainerSummary;
import dev.muster.engine.docker.wire.Network;
import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.engine.runtime.RuntimeHostLocation;
import dev.muster.model.network.Subnet;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds an address of this machine that containers reach from any network that is not internal. */
public final class BridgeGatewayFinder {
  /** An extra host that marks a limited org's steps in the legacy builder, which are containers. */
  public static final String LIMITED_STEP = "muster-build.invalid:127.0.0.1";

  private BridgeGatewayFinder() {}

  public static RuntimeHostLocation location(DockerApi api) {
    boolean remote = !api.engine().address().isLocal();
    if (remote || api.engine().info().forwardsPorts()) {
      return new RuntimeHostLocation(remote, null);
    }
    return new RuntimeHostLocation(
        false,
        api
            .find(DockerCall.get("networks", "bridge"), Network.class)
            .flatMap(ContainerAddressFinder::bridgeOf)
            .stream()
            .flatMap(NetworkInterface::inetAddresses)
            .filter(Inet4Address.class::isInstance)
            .map(InetAddress::getHostAddress)
            .findFirst()
            .orElse(null));
  }

  /** Empty where Docker has no default bridge, so that a build has no network. */
  public static Optional<ModuleNetworks.LimitedBuild> forBuild(DockerApi api, List<String> ranges) {
    return api.find(DockerCall.get("networks", "bridge"), Network.class)
        .map(bridge ->
            new ModuleNetworks.LimitedBuild(
                ContainerAddressFinder.bridgeName(bridge), () -> onDefaultBridge(api), ranges));
  }

  private static List<String> onDefaultBridge(DockerApi api) {
    return api.list(DockerCall.get("containers/json"), ContainerSummary[].class).stream()
        .filter(container -> container.networks().containsKey("bridge"))
        .flatMap(container ->
            api
                .find(DockerCall.get("containers", container.id(), "json"), ContainerDetails.class)
                .stream())
        .filter(container -> !container.hostConfig().extraHosts().contains(LIMITED_STEP))
        .flatMap(
            container -> Stream.ofNullable(container.networkSettings().networks().get("bridge")))
        .map(ContainerDetails.Joined::ipAddress)
        .filter(Subnet::isAddress)
        .sorted()
        .toList();
  }
}
