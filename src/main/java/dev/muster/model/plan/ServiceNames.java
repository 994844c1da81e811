package dev.muster.model.plan;

import static java.util.Objects.requireNonNull;

import dev.muster.model.spec.ContainerOptions;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * How a container service takes part in its module's names, where Muster serves those.
 *
 * @param names by the name of Docker's network, the names that lead to its address there
 * @param links the service behind each name that only this one knows
 * @param forwards whether it gets outside names from the machine's resolvers
 */
public record ServiceNames(
    String service,
    SortedMap<String, List<String>> names,
    SortedMap<String, String> links,
    boolean forwards) {
  /** Only these can be written into a name server's file. Docker goes on answering any other. */
  private static final Pattern SERVABLE =
      Pattern.compile("(?=.*[A-Za-z])(?=.{1,253}$)\\w[\\w-]{0,62}(\\.[\\w-]{1,63})*");

  /** The name that lists a service's replicas. */
  public static String tasks(String service) {
    return "tasks." + service;
  }

  public static boolean isServable(String name) {
    return SERVABLE.matcher(name).matches();
  }

  public static ServiceNames of(ServicePlan plan) {
    SortedMap<String, List<String>> names = new TreeMap<>();
    SortedMap<String, String> links = new TreeMap<>();
    ContainerOptions container = plan.shape().container();
    if (container == null) {
      return new ServiceNames(plan.name(), names, links, false);
    }
    plan.shape()
        .networks()
        .forEach((key, attachment) ->
            names.put(
                requireNonNull(plan.networks().get(key)).name(),
                Stream.concat(Stream.of(plan.name()), attachment.aliases().stream())
                    .filter(name -> !container.addressing().roundRobin() && isServable(name))
                    .distinct()
                    .toList()));
    for (String link : container.addressing().links()) {
      String[] parts = link.split(":", 2);
      if (parts.length == 2 && isServable(parts[1])) {
        links.put(parts[1], parts[0]);
      }
    }
    boolean internal =
        plan.networks().values().stream().allMatch(network -> network.spec().internal());
    return new ServiceNames(
        plan.name(), names, links, container.addressing().dns().isEmpty() && !internal);
  }

  /** What replicas of both revisions need. */
  public ServiceNames plus(ServiceNames other) {
    SortedMap<String, List<String>> both = new TreeMap<>(names);
    other.names.forEach((network, more) ->
        both.merge(
            network,
            more,
            (one, two) -> Stream.concat(one.stream(), two.stream()).distinct().toList()));
    SortedMap<String, String> allLinks = new TreeMap<>(other.links);
    allLinks.putAll(links);
    return new ServiceNames(service, both, allLinks, forwards || other.forwards);
  }
}
