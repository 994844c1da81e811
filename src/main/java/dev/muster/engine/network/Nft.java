package dev.muster.engine.network;

import dev.muster.model.network.Subnet;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pieces of the language of nftables. */
final class Nft {
  /** The chain {@code refuse}, which makes a caller fail at once. */
  static final String REFUSE =
      chain(
          "refuse",
          null,
          Stream.of("ct state invalid drop", "meta l4proto tcp reject with tcp reset", "reject"));

  private Nft() {}

  /** A Compose file may name a bridge, so anything that could end the string is replaced. */
  static String quoted(String device) {
    return '"' + device.replaceAll("[^\\w.*-]", "_") + '"';
  }

  /**
   * Ranges that another contains are left out, since nftables refuses overlaps. None matches
   * nothing.
   */
  static String set(Stream<String> ranges) {
    List<Subnet> kept = new ArrayList<>();
    ranges
        .map(Subnet::of)
        .sorted(Comparator.comparingLong(Subnet::first).thenComparingInt(Subnet::prefix))
        .forEach(range -> {
          if (kept.isEmpty() || !kept.getLast().contains(range)) {
            kept.add(range);
          }
        });
    return kept.isEmpty()
        ? "0.0.0.0"
        : kept.stream().map(Subnet::toString).collect(Collectors.joining(", ", "{ ", " }"));
  }

  static String chain(String name, @Nullable String hook, Stream<String> rules) {
    return Stream.concat(
            Stream.ofNullable(hook).map(it -> "type " + it + "; policy accept;"), rules)
        .collect(Collectors.joining("\n    ", "  chain " + name + " {\n    ", "\n  }\n"));
  }
}
