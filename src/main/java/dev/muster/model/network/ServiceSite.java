package dev.muster.model.network;

import static java.util.Objects.requireNonNull;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ModuleId;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A spread service on the node that a flow leads to.
 *
 * @param published the ports that answer on the caller's node, for the replicas on others, as
 *     {@code 8080/tcp}
 * @param subnets the module's on the callee's node, by the name of Docker's network
 */
@GenerateWithMethods
public record ServiceSite(
    ServiceNames names,
    List<String> published,
    SortedMap<String, String> subnets,
    Replicas replicas)
    implements ServiceSiteBuilder.With {
  private static final int MOST_WEIGHT = 1_000;

  /**
   * What a node says of its replicas of a service.
   *
   * @param ready how many are known to be healthy
   * @param fresh how many count as healthy, and may not listen yet
   * @param addresses of all that run, by the name of Docker's network
   */
  public record Replicas(int ready, int fresh, SortedMap<String, List<String>> addresses) {
    public static final Replicas NONE = new Replicas(0, 0, Collections.emptySortedMap());

    /** How reports name it. */
    public static String keyOf(ModuleId module, String service) {
      return module + " " + service;
    }
  }

  /** With what the node reports, except addresses that are not the module's own there. */
  public ServiceSite reporting(SortedMap<String, String> own, Replicas said) {
    SortedMap<String, List<String>> addresses = new TreeMap<>(said.addresses());
    addresses.keySet().retainAll(own.keySet());
    addresses.replaceAll((network, all) ->
        all.stream()
            .filter(address ->
                Subnet.isAddress(address)
                    && Subnet.of(requireNonNull(own.get(network))).contains(Subnet.of(address)))
            .toList());
    return new ServiceSite(
        names,
        published,
        own,
        new Replicas(
            Math.clamp(said.ready(), 0, MOST_WEIGHT),
            Math.clamp(said.fresh(), 0, MOST_WEIGHT),
            addresses));
  }
}
