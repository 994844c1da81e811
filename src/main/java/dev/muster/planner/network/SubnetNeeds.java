package dev.muster.planner.network;

import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The subnets that an assignment needs.
 *
 * @param addresses how many, by the name of Docker's network
 * @param leaving whether its order is a removal that has yet to pass
 */
public record SubnetNeeds(ResourceOwner owner, SortedMap<String, Long> addresses, boolean leaving) {
  public static SubnetNeeds of(Order order) {
    SortedMap<String, Long> replicas = new TreeMap<>();
    for (ServicePlan service : order.services().values()) {
      service.networks().values().stream()
          .filter(network -> network.spec().needsSubnet())
          .forEach(network ->
              replicas.merge(network.name(), Math.max(1L, service.slots().size()), Long::sum));
    }
    // Each replica twice, as in an update; and as much again for the services' own addresses.
    replicas.replaceAll((_, count) -> 2 * (2 * count + 4));
    return new SubnetNeeds(order.owner(), replicas, order.removes());
  }
}
