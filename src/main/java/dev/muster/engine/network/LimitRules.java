package dev.muster.engine.network;

import dev.muster.model.network.ModuleNetwork;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The rules that keep a limited org off its node and out of private ranges.
 *
 * @param exceptions rules that accept what it may reach nonetheless
 */
record LimitRules(List<String> exceptions) {
  /** Azure's metadata service has a public address. */
  static final List<String> CLOSED =
      List.of(
          "0.0.0.0/8",
          "10.0.0.0/8",
          "100.64.0.0/10",
          "127.0.0.0/8",
          "168.63.129.16/32",
          "169.254.0.0/16",
          "172.16.0.0/12",
          "192.0.0.0/24",
          "192.168.0.0/16",
          "198.18.0.0/15",
          "224.0.0.0/3");

  /** The first address counts, since Docker translates a published port to its container's. */
  static LimitRules of(ModuleNetwork.Limits limits, Function<String, Optional<String>> addressOf) {
    List<String> exceptions =
        new ArrayList<>(
            List.of(
                "ct direction reply accept",
                "ct state related accept",
                "ct original ip daddr " + Nft.set(limits.ranges().stream()) + " accept"));
    limits
        .hostPorts()
        .forEach((host, ports) ->
            addressOf
                .apply(host)
                .ifPresent(address ->
                    ports.forEach(port ->
                        exceptions.add(
                            "meta l4proto tcp ct original ip daddr "
                                + address
                                + " ct original proto-dst "
                                + port
                                + " accept"))));
    return new LimitRules(exceptions);
  }

  static String closedUnless(ModuleNetwork.Limits limits) {
    return "ip daddr "
        + Nft.set(CLOSED.stream())
        + " ip daddr != "
        + Nft.set(limits.ranges().stream());
  }

  /** For packets to the node itself. */
  Stream<String> input() {
    return Stream.concat(
        exceptions.stream(),
        Stream.of("icmpv6 type { nd-neighbor-solicit, nd-neighbor-advert } accept", "goto refuse"));
  }

  /** For all others. {@code range} is the private network's. */
  Stream<String> forward(String range) {
    return Stream.concat(
        exceptions.stream(),
        Stream.of(
            "ct status dnat goto refuse",
            "ip daddr "
                + Nft.set(Stream.concat(CLOSED.stream(), Stream.of(range)))
                + " goto refuse",
            "ip6 daddr != 2000::/3 goto refuse"));
  }
}
