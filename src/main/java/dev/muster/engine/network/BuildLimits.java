package dev.muster.engine.network;

import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.model.network.ModuleNetwork;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Limits Docker's default bridge while a limited org builds, since BuildKit runs each step there
 * and on no other network. The containers that were on it before are left out.
 */
final class BuildLimits {
  private final Map<Object, String> running = new LinkedHashMap<>();
  private final RuleTable table;

  BuildLimits(NetworkTools tools, String name) {
    table = new RuleTable(tools, name + "_builds");
  }

  synchronized Closeable begin(ModuleNetworks.LimitedBuild build, String range) throws IOException {
    Object key = new Object();
    String suffix = Integer.toHexString(System.identityHashCode(key));
    LimitRules limits =
        LimitRules.of(
            new ModuleNetwork.Limits(build.ranges(), Collections.emptySortedMap()),
            _ -> Optional.empty());
    List<String> others =
        List.of(
            "iifname != " + Nft.quoted(build.device()) + " accept",
            "ip saddr " + Nft.set(build.containers().stream()) + " accept",
            "meta l4proto { tcp, udp } th dport 53 accept");
    running.put(
        key,
        Nft.chain(
                "input_" + suffix,
                "filter hook input priority -1",
                Stream.concat(others.stream(), limits.input()))
            + Nft.chain(
                "forward_" + suffix,
                "filter hook forward priority -1",
                Stream.concat(others.stream(), limits.forward(range))));
    try {
      apply(false);
    } catch (IOException e) {
      running.remove(key);
      throw e;
    }
    return () -> end(key);
  }

  /** It also removes the table that an engine has left which was killed during a build. */
  synchronized void apply(boolean verify) throws IOException {
    if (running.isEmpty()) {
      table.remove();
    } else {
      table.apply(Nft.REFUSE + String.join("", running.values()), verify);
    }
  }

  private synchronized void end(Object key) throws IOException {
    running.remove(key);
    apply(false);
  }
}
