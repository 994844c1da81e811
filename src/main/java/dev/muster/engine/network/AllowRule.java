package dev.muster.engine.network;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Traffic that is allowed, and where it goes.
 *
 * @param match in the language of nftables
 * @param targets the addresses that take new connections in turn
 * @param port the one to use there; 0 for the same
 * @param starting whether a caller should wait while there is no target, and not be refused
 */
record AllowRule(String match, String address, List<String> targets, int port, boolean starting) {
  private static final List<String> AS_DIALLED = List.of("");

  /** For traffic that goes to the address that it names. */
  static AllowRule direct(String match) {
    return new AllowRule(match, "", AS_DIALLED, 0, false);
  }

  static String toPort(String address, int port) {
    return "ip daddr " + address + " meta l4proto { tcp, udp } th dport " + port;
  }

  /** The lines of a filter chain. Each packet is judged, so a withdrawn flow ends at once. */
  Stream<String> filter() {
    return targets.isEmpty()
        ? Stream.of(
            match + " ct state established goto permit",
            match + (starting ? " drop" : " goto known"))
        : Stream.of(match + " goto permit");
  }

  /** The line of a NAT chain, with {@code also} before its verdict. */
  Stream<String> translation(String also) {
    if (targets.isEmpty() || targets.equals(AS_DIALLED)) {
      return Stream.empty();
    }
    String to =
        targets.size() == 1
            ? targets.getFirst() + (port == 0 ? "" : ":" + port)
            : IntStream.range(0, targets.size())
                .mapToObj(index -> index + " : " + targets.get(index))
                .collect(
                    Collectors.joining(", ", "numgen inc mod " + targets.size() + " map { ", " }"));
    return Stream.of(match + also + " dnat ip to " + to);
  }
}
