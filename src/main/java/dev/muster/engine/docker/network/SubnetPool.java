package dev.muster.engine.docker.network;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.INVALID_SUBNET_POOL;
import static dev.muster.model.ProblemCode.NO_FREE_SUBNET;

import dev.muster.model.Problem;
import dev.muster.model.network.Subnet;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The ranges that networks are cut from, since Docker's own pool ends at about 30 networks. */
public record SubnetPool(List<Subnet> ranges) {
  private static final String VARIABLE = "MUSTER_SUBNET_POOL";

  /** The second is for machines that route all of 10.0.0.0/8 elsewhere. */
  private static final String DEFAULT = "10.210.0.0/15,172.28.0.0/14";

  private static final int USUAL_PREFIX = 24;
  private static final int SMALLEST_PREFIX = 27;

  public static SubnetPool of(Map<String, String> environment) {
    String text = environment.getOrDefault(VARIABLE, "");
    return new SubnetPool(
        Stream.of((text.isBlank() ? DEFAULT : text).split(",", -1))
            .map(range -> parse(range.strip()))
            .toList());
  }

  /**
   * A subnet that overlaps none of {@code taken}, with room for each replica twice, as in an
   * update. The search starts at a place that depends on the name, so that a network tends to get
   * the same subnet again, and two that are made at once tend to ask for different ones.
   */
  Subnet pick(String name, int replicas, Collection<Subnet> taken) {
    return ranges.stream()
        .flatMap(range -> candidates(range, name, 2L * replicas + 4))
        .filter(candidate -> taken.stream().noneMatch(candidate::overlaps))
        .findFirst()
        .orElseThrow(() ->
            Problem.of(NO_FREE_SUBNET, "routes and other networks leave no free subnet in " + this)
                .withHint(
                    "Set " + VARIABLE + " to a range that is free, and run `muster shutdown`.")
                .exception());
  }

  @Override
  public String toString() {
    return ranges.stream().map(Subnet::toString).collect(Collectors.joining(", "));
  }

  private static Stream<Subnet> candidates(Subnet range, String name, long addresses) {
    // A small range is cut finer, so that it still holds many networks.
    int prefix = Math.clamp(range.prefix() + 6L, USUAL_PREFIX, SMALLEST_PREFIX);
    while (prefix >= range.prefix() && new Subnet(0, prefix).capacity() < addresses) {
      prefix--;
    }
    Subnet unit = new Subnet(0, prefix);
    long count = range.size() / unit.size();
    long start = Integer.toUnsignedLong(name.hashCode());
    return LongStream.range(0, count)
        .mapToObj(
            i -> new Subnet(range.first() + ((start + i) % count) * unit.size(), unit.prefix()));
  }

  private static Subnet parse(String range) {
    return Subnet.parse(range)
        .filter(subnet -> subnet.prefix() >= 8 && subnet.prefix() <= SMALLEST_PREFIX)
        .orElseThrow(() ->
            Problem.of(
                    INVALID_SUBNET_POOL,
                    VARIABLE + " has \"" + range + "\", which is no usable range")
                .withHint("Give IPv4 ranges from /8 to /27, such as " + DEFAULT + ".")
                .exception());
  }
}
