package dev.muster.engine.network;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * Makes a named network's bridge answer for its services' addresses, and translate what it passes.
 */
record BridgeSettings(NetworkTools tools) {
  private static final Path BRIDGE = Path.of("/proc/sys/net/bridge");
  private static final Path IPV4 = Path.of("/proc/sys/net/ipv4");

  /** Returns whether the bridge was new. */
  boolean apply(String device) throws IOException {
    Path proxyArp = IPV4.resolve("conf").resolve(device).resolve("proxy_arp");
    if (!Files.exists(proxyArp) || isOn(proxyArp)) {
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
    Files.writeString(IPV4.resolve("neigh").resolve(device).resolve("proxy_delay"), "0");
    Files.writeString(proxyArp, "1");
    return true;
  }

  private static boolean isOn(Path setting) throws IOException {
    return Files.readAllLines(setting).equals(List.of("1"));
  }
}
