package dev.muster.planner.network;

import static dev.muster.model.ProblemCode.NO_FREE_SUBNET;

import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.network.NodeAddresses;
import dev.muster.model.network.Subnet;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Hands out addresses and subnets from the mesh's range. Each search starts at a hash of its key,
 * so a restored controller nearly always chooses what the lost one chose.
 */
public final class AddressPool {
  /** Each has room for 10,000 nodes. The later ones are for machines that route an earlier one. */
  private static final List<String> DEFAULT_RANGES =
      List.of("10.64.0.0/10", "100.64.0.0/10", "240.0.0.0/10");

  public static final int WIDEST_RANGE = 8;
  public static final int NARROWEST_RANGE = 18;

  /** Half of a subnet is for containers, so this holds as many as Docker's usual /24. */
  private static final int ROOMY_PREFIX = 23;

  private static final int TIGHT_PREFIX = 26;

  private final Subnet range;
  private final String salt;

  /**
   * Single addresses come from the first sixteenth of the range, so that they do not fragment the
   * space for subnets.
   */
  private final long singles;

  private final NavigableMap<Long, Subnet> taken = new TreeMap<>();
  private long used;

  /**
   * No subnet of this prefix, or a wider one, is left. Each search in vain would read the whole
   * range.
   */
  private int exhausted;

  AddressPool(Subnet range, String salt, Stream<Subnet> inUse, Stream<Subnet> routes) {
    this.range = range;
    this.salt = salt;
    this.singles = range.size() / 16;
    // A route that covers the whole range leaves nothing to avoid it with.
    Stream.concat(inUse, routes.filter(route -> route.prefix() > range.prefix()))
        .filter(range::overlaps)
        .sorted(Comparator.comparingInt(Subnet::prefix))
        .filter(this::isFree)
        .forEach(this::take);
  }

  static String defaultRange(List<Subnet> routes) {
    return DEFAULT_RANGES.stream()
        .min(
            Comparator.comparing(
                text -> routes.stream().anyMatch(route -> route.contains(Subnet.of(text)))))
        .orElseThrow();
  }

  String address(String key) {
    return allocate(key, 32, 0, singles).orElseThrow(this::full).address(0);
  }

  String nodeBlock(String node) {
    return allocate("node " + node, NodeAddresses.PREFIX, 0, singles)
        .orElseThrow(this::full)
        .toString();
  }

  /** Subnets are roomy while the range is, and always have at least {@code addresses}. */
  Optional<String> subnet(String key, long addresses) {
    int prefix = used < range.size() / 4 ? ROOMY_PREFIX : TIGHT_PREFIX;
    while (new Subnet(0, prefix).size() < addresses) {
      prefix--;
    }
    if (prefix <= exhausted) {
      return Optional.empty();
    }
    Optional<Subnet> found = allocate(key, prefix, singles, range.size());
    if (found.isEmpty()) {
      exhausted = prefix;
    }
    return found.map(Subnet::toString);
  }

  private Optional<Subnet> allocate(String key, int prefix, long from, long to) {
    long size = new Subnet(0, prefix).size();
    long first = Math.ceilDiv(from, size);
    long count = to / size - first;
    long start = HexFormat.fromHexDigitsToLong(Digests.ofParts(salt, key), 0, 15);
    return LongStream.range(0, count)
        .mapToObj(
            step -> new Subnet(range.first() + (first + (start + step) % count) * size, prefix))
        // Some programs refuse an address that ends in 0 or 255.
        .filter(each -> prefix < NodeAddresses.PREFIX || (each.first() + 1) % 256 > 1)
        .filter(this::isFree)
        .findFirst()
        .map(this::take);
  }

  private ProblemException full() {
    return Problem.of(NO_FREE_SUBNET, "the private network's range " + range + " is full")
        .withHint("Give it a wider one with `muster network range`.")
        .exception();
  }

  private boolean isFree(Subnet subnet) {
    Map.Entry<Long, Subnet> before = taken.floorEntry(subnet.first() + subnet.size() - 1);
    return before == null || !before.getValue().overlaps(subnet);
  }

  private Subnet take(Subnet subnet) {
    taken.put(subnet.first(), subnet);
    used += subnet.size();
    return subnet;
  }
}
