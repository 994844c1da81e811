package dev.muster.planner.network;

import dev.muster.model.ResourceOwner;
import dev.muster.model.network.Flow;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.Subnet;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** Every address of the private network. What has one keeps it, and the rest come from the pool. */
final class NetworkAddresses {
  private final Subnet range;
  private final String salt;
  private final Collection<NetworkPlan> old;
  private final List<Subnet> routes;
  private final Map<String, String> known = new HashMap<>();
  private @Nullable AddressPool pool;

  NetworkAddresses(
      Subnet range, String salt, SortedMap<String, NetworkPlan> old, List<Subnet> routes) {
    this.range = range;
    this.salt = salt;
    this.old = old.values();
    this.routes = routes;
    old.forEach((node, plan) -> {
      known.put(node, plan.block());
      for (ModuleNetwork module : plan.modules()) {
        known.put(keyOf(module.owner()), module.address());
        module
            .subnets()
            .forEach((name, subnet) -> known.put(keyOf(module.owner()) + " " + name, subnet));
      }
      for (PlannedFlow each : plan.flows()) {
        known.put(ingressKey(each.flow()), each.ingress());
        if (!each.address().equals(each.ingress())) {
          known.put(serviceKey(each.flow()), each.address());
        }
      }
    });
  }

  String block(String node) {
    return known.computeIfAbsent(node, _ -> pool().nodeBlock(node));
  }

  String address(ResourceOwner owner) {
    return address(keyOf(owner));
  }

  /**
   * Empty if the range is full. The network then gets a subnet from its node, and is translated.
   */
  Optional<String> subnet(ResourceOwner owner, String network, long addresses) {
    String key = keyOf(owner) + " " + network;
    return Optional.ofNullable(known.get(key)).or(() -> pool().subnet(key, addresses));
  }

  /** The callee's address, which is the same on whichever node it runs. */
  String service(Flow flow) {
    return address(serviceKey(flow));
  }

  String ingress(Flow flow) {
    return address(ingressKey(flow));
  }

  private String address(String key) {
    return known.computeIfAbsent(key, _ -> pool().address(key));
  }

  /** Made on first use, since most changes need no new address. */
  private AddressPool pool() {
    if (pool == null) {
      pool =
          new AddressPool(
              range,
              salt,
              old.stream().flatMap(NetworkPlan::ranges).distinct().map(Subnet::of),
              routes.stream());
    }
    return pool;
  }

  private static String keyOf(ResourceOwner owner) {
    return "module " + owner.module() + " " + owner.installation() + " " + owner.node();
  }

  private static String serviceKey(Flow flow) {
    return "service " + flow.callee() + " " + flow.service();
  }

  private static String ingressKey(Flow flow) {
    return serviceKey(flow) + " " + flow.to();
  }
}
