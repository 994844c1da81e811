package dev.muster.model.network;

import dev.muster.model.ResourceOwner;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One assignment's part of the private network.
 *
 * @param address stands in for its containers on networks whose subnet is not in {@code subnets}
 * @param subnets by the name of Docker's network
 * @param limits null for an org that may reach the host
 */
public record ModuleNetwork(
    ResourceOwner owner,
    String address,
    SortedMap<String, String> subnets,
    @Nullable Limits limits) {
  /**
   * What a limited org may reach, besides its flows and the internet.
   *
   * @param hostPorts by host, those of its providers and upstreams that are not on the private
   *     network
   */
  public record Limits(List<String> ranges, SortedMap<String, SortedSet<Integer>> hostPorts) {}

  public List<String> ranges() {
    return Stream.concat(Stream.of(address), subnets.values().stream()).toList();
  }
}
