package dev.muster.engine.docker.network;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.docker.identity.Labels;
import dev.muster.engine.docker.identity.ResourceKind;
import dev.muster.engine.docker.wire.Ipam;
import dev.muster.engine.docker.wire.NewNetwork;
import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.model.Digests;
import dev.muster.model.ResourceOwner;
import dev.muster.model.adoption.Adoption;
import dev.muster.model.network.Subnet;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.NetworkSpec;
import dev.muster.support.Json;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A network that services join, with the number of their replicas.
 *
 * @param adoptedId the id of an adopted network, which is used unchanged while it exists
 */
record WantedNetwork(
    String key, String name, NetworkSpec spec, int replicas, @Nullable String adoptedId) {
  /** Each network once. Those with subnets of their own come first, so the rest avoid them. */
  static List<WantedNetwork> of(List<ServicePlan> services) {
    Map<String, WantedNetwork> byName = new TreeMap<>();
    for (ServicePlan service : services) {
      service
          .networks()
          .forEach((key, network) ->
              byName.merge(
                  network.name(),
                  new WantedNetwork(
                      key,
                      network.name(),
                      network.spec(),
                      service.slots().size(),
                      adoptedId(service, key)),
                  (a, b) ->
                      new WantedNetwork(
                          a.key, a.name, a.spec, a.replicas + b.replicas, a.adoptedId)));
    }
    return byName.values().stream()
        .sorted(Comparator.comparing(WantedNetwork::needsSubnet))
        .toList();
  }

  String composeKey() {
    return "networks." + key;
  }

  List<Subnet> ownSubnets() {
    return spec.pools().stream().flatMap(pool -> Subnet.parse(pool.subnet()).stream()).toList();
  }

  boolean needsSubnet() {
    return spec.needsSubnet();
  }

  /** Stored on the network, so it must stay the same in every version of Muster. */
  String definition() {
    return Digests.ofParts(
        driver(),
        Json.text(spec.driverOpts()),
        Json.text(spec.labels()),
        Json.text(List.of(spec.internal(), spec.attachable())),
        Json.text(
            List.of(
                !Boolean.FALSE.equals(spec.enableIpv4()), Boolean.TRUE.equals(spec.enableIpv6()))),
        ipamDriver(),
        Json.text(spec.ipamOptions()),
        Json.text(
            spec.pools().stream()
                .map(
                    it -> Arrays.asList(it.subnet(), it.ipRange(), it.gateway(), it.auxAddresses()))
                .toList()));
  }

  /** On a {@code member} of the private network, its bridge gets a name that the rules know. */
  NewNetwork request(ResourceOwner owner, @Nullable Subnet subnet, boolean member) {
    SortedMap<String, String> labels =
        Labels.make(spec.labels(), owner, ResourceKind.NETWORK, key, definition());
    SortedMap<String, String> options = new TreeMap<>(spec.driverOpts());
    boolean named = member && spec.mayHaveServedNames();
    labels.compute(Labels.NAMED, (_, _) -> named ? "true" : null);
    if (member && spec.isBridge()) {
      options.putIfAbsent(
          ContainerAddressFinder.BRIDGE_NAME,
          ModuleNetworks.bridgePrefix(owner) + Digests.ofParts(name).substring(0, 4));
    }
    List<Ipam.Pool> pools = new ArrayList<>();
    if (subnet != null) {
      pools.add(
          new Ipam.Pool(
              subnet.toString(), named ? subnet.lowerHalf().toString() : null, null, Map.of()));
    }
    for (NetworkSpec.Pool pool : spec.pools()) {
      pools.add(new Ipam.Pool(pool.subnet(), pool.ipRange(), pool.gateway(), pool.auxAddresses()));
    }
    return new NewNetwork(
        name,
        true,
        spec.driver(),
        options,
        labels,
        spec.internal(),
        spec.attachable(),
        spec.enableIpv4(),
        spec.enableIpv6(),
        new Ipam(ipamDriver(), spec.ipamOptions(), pools));
  }

  private static @Nullable String adoptedId(ServicePlan service, String key) {
    return Optional.ofNullable(service.adoption()).stream()
        .flatMap(adoption -> adoption.networks().stream())
        .filter(network -> network.key().equals(key))
        .map(Adoption.Network::id)
        .findFirst()
        .orElse(null);
  }

  private String driver() {
    return requireNonNullElse(spec.driver(), "bridge");
  }

  private String ipamDriver() {
    return requireNonNullElse(spec.ipamDriver(), "default");
  }
}
