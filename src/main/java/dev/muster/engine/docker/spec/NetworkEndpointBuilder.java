package dev.muster.engine.docker.spec;

import static java.util.Objects.requireNonNull;

import dev.muster.engine.docker.api.ApiVersion;
import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.docker.wire.EndpointSettings;
import dev.muster.model.network.ServiceNames;
import dev.muster.model.plan.ServiceNaming;
import dev.muster.model.spec.NetworkAttachment;
import dev.muster.model.spec.ReplicaSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** How a container joins its networks. */
public final class NetworkEndpointBuilder {
  private static final String INTERFACE_NAME = "com.docker.network.endpoint.ifname";

  /** Docker's own networks, which have no names for their containers. */
  private static final Set<String> NAMELESS = Set.of("bridge", "host", "none");

  private NetworkEndpointBuilder() {}

  /** A network's name, and the container's settings on it. */
  public record Join(String network, EndpointSettings settings) {}

  /** The networks that support aliases, on which a container lacks its service's name. */
  public static List<String> withoutName(ContainerDetails container, String service) {
    return container.networkSettings().networks().entrySet().stream()
        .filter(joined ->
            !NAMELESS.contains(joined.getKey())
                && !joined.getValue().aliases().contains(service)
                && Collections.disjoint(
                    joined.getValue().aliases(),
                    List.of(ServiceNames.tasks(service), ServiceNames.localTasks(service))))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The keys of a service's networks; the first is its main one. */
  public static List<String> order(ReplicaSpec shape) {
    return shape.networks().entrySet().stream()
        .sorted(Comparator.comparingInt(entry -> -entry.getValue().priority()))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** The joins to put in the create request. Old engines accept only one there. */
  static List<Join> atCreation(ContainerInputs plan) {
    List<Join> all = all(plan);
    boolean several = plan.engine().version().has(ApiVersion.Feature.SEVERAL_ENDPOINTS);
    return several ? all : all.stream().limit(1).toList();
  }

  /** The joins to make after the container is created. */
  public static List<Join> afterwards(ContainerInputs plan) {
    return all(plan).stream().skip(atCreation(plan).size()).toList();
  }

  /** The hardware address on the main network. */
  static @Nullable String mainMacAddress(ContainerInputs plan) {
    if (!plan.isReplica()) {
      return null;
    }
    return order(plan.shape()).stream()
        .findFirst()
        .map(key -> requireNonNull(plan.shape().networks().get(key)).macAddress())
        .orElse(plan.options().addressing().macAddress());
  }

  public static List<Join> all(ContainerInputs plan) {
    if (plan.options().namespaces().network() != null) {
      return List.of();
    }
    List<Join> joins = new ArrayList<>();
    for (String key : order(plan.shape())) {
      NetworkAttachment attachment = requireNonNull(plan.shape().networks().get(key));
      String network = requireNonNull(plan.service().networks().get(key)).name();
      String mac = joins.isEmpty() ? mainMacAddress(plan) : attachment.macAddress();
      joins.add(new Join(network, settings(plan, network, attachment, mac)));
    }
    return joins;
  }

  private static EndpointSettings settings(
      ContainerInputs plan, String network, NetworkAttachment attachment, @Nullable String mac) {
    boolean named = !NAMELESS.contains(network);
    List<String> aliases = new ArrayList<>();
    List<String> links = new ArrayList<>(named ? plan.peers().namedLinks() : List.of());
    List<String> served =
        plan.names().networks().contains(network)
            ? ServiceNaming.of(plan.service()).names().getOrDefault(network, List.of())
            : List.of();
    boolean spread = plan.service().role() != null && plan.names().resolver() != null;
    String tasks =
        spread
            ? ServiceNames.localTasks(plan.service().name())
            : ServiceNames.tasks(plan.service().name());
    if (named && plan.isReplica() && (!plan.launch().unnamed() || !served.isEmpty())) {
      aliases.add(plan.service().name());
      aliases.addAll(attachment.aliases());
      aliases.removeAll(served);
      if (plan.names().member()) {
        aliases.add(tasks);
      }
    }
    // Its own names still list the replicas, since it may listen on one, or find its peers by it.
    if (!ServiceNaming.of(plan.service()).listed()) {
      served.forEach(name -> links.add(tasks + ":" + name));
    }
    Map<String, String> options = new TreeMap<>(attachment.driverOpts());
    if (attachment.interfaceName() != null) {
      options.put(INTERFACE_NAME, attachment.interfaceName());
    }
    return new EndpointSettings(
        plan.networkIds().get(network),
        aliases,
        links,
        plan.isReplica() ? addresses(attachment) : null,
        plan.isReplica() ? mac : null,
        options,
        attachment.gwPriority());
  }

  private static EndpointSettings.@Nullable Addresses addresses(NetworkAttachment it) {
    return it.ipv4Address() == null && it.ipv6Address() == null && it.linkLocalIps().isEmpty()
        ? null
        : new EndpointSettings.Addresses(it.ipv4Address(), it.ipv6Address(), it.linkLocalIps());
  }
}
