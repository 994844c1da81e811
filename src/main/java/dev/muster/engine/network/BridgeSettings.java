package dev.muster.engine.network;

import dev.muster.engine.runtime.ContainerNetworks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Turns on netfilter for a bridge and, for a named network, proxy ARP for its services' addresses.
 */
record BridgeSettings(NetworkTools tools) {
  private static final Path BRIDGE = Path.of("/proc/sys/net/bridge");
  private static final Path IPV4 = Path.of("/proc/sys/net/ipv4");

  /** Returns whether the bridge was new. */
  boolean apply(ContainerNetworks.Bridge bridge) throws IOException {
    String device = bridge.device();
    if (!Files.exists(delayOf(bridge)) || areApplied(bridge)) {
      return false;
    }
    if (!Files.exists(BRIDGE)) {
      tools.run("modprobe", "br_netfilter");
      // The module turns itself on for every bridge, which could cut off the machine's virtual
      // ones.
      for (String family : List.of("iptables", "ip6tables", "arptables")) {
        Files.writeString(BRIDGE.resolve("bridge-nf-call-" + family), "0");
      }
    }
    // A replica answers its caller across the bridge, and that answer has to be translated back.
    tools.run("ip", "link", "set", device, "type", "bridge", "nf_call_iptables", "1");
    if (bridge.named()) {
      Files.writeString(IPV4.resolve("conf").resolve(device).resolve("proxy_arp"), "1");
    }
    Files.writeString(delayOf(bridge), "0");
    return true;
  }

  /** {@code proxy_delay} is written last, so 0 there means that every setting is applied. */
  static boolean areApplied(ContainerNetworks.Bridge bridge) {
    try {
      return Files.readAllLines(delayOf(bridge)).equals(List.of("0"));
    } catch (IOException gone) {
      return false;
    }
  }

  private static Path delayOf(ContainerNetworks.Bridge bridge) {
    return IPV4.resolve("neigh").resolve(bridge.device()).resolve("proxy_delay");
  }
}
