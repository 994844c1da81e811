package dev.muster.model.plan;

import static java.util.Objects.requireNonNull;

import dev.muster.model.network.ServiceNames;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.NetworkSpec;
import dev.muster.model.spec.ServiceSpec;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads a service's names from its definition. */
public final class ServiceNaming {
  private ServiceNaming() {}

  public static ServiceNames of(ServicePlan plan) {
    return of(plan.spec(), plan.networks(), plan.role() != null);
  }

  /** {@code networks} are those that it joins, by key. */
  public static ServiceNames of(
      ServiceSpec service,
      SortedMap<String, ResourceWithNodeName<NetworkSpec>> networks,
      boolean spread) {
    ContainerOptions container = service.shape().container();
    if (container == null) {
      return ServiceNames.none(service.name());
    }
    boolean roundRobin = container.addressing().roundRobin();
    // Docker answers these only on the container's own node.
    List<String> ofContainer =
        Stream.concat(
                Stream.ofNullable(container.containerName()),
                Stream.ofNullable(container.addressing().hostname()))
            .filter(_ -> spread)
            .toList();
    SortedMap<String, List<String>> names = new TreeMap<>();
    service
        .shape()
        .networks()
        .forEach((key, attachment) ->
            names.put(
                requireNonNull(networks.get(key)).name(),
                Stream.of(List.of(service.name()), attachment.aliases(), ofContainer)
                    .flatMap(List::stream)
                    .filter(name -> (spread || !roundRobin) && ServiceNames.isServable(name))
                    .distinct()
                    .toList()));
    SortedMap<String, String> links = new TreeMap<>();
    for (String link : container.addressing().links()) {
      String[] parts = link.split(":", 2);
      if (parts.length == 2 && ServiceNames.isServable(parts[1])) {
        links.put(parts[1], parts[0]);
      }
    }
    boolean internal = networks.values().stream().allMatch(network -> network.spec().internal());
    return new ServiceNames(
        service.name(),
        names,
        links,
        container.addressing().dns().isEmpty() && !internal,
        spread && roundRobin);
  }
}
