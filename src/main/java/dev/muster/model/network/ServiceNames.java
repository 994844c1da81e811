package dev.muster.model.network;

import java.util.Collections;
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
 * @param listed whether its names list its replicas on all nodes, and do not lead to its address
 */
public record ServiceNames(
    String service,
    SortedMap<String, List<String>> names,
    SortedMap<String, String> links,
    boolean forwards,
    boolean listed) {
  /** Only these can be written into a name server's file. Docker goes on answering any other. */
  private static final Pattern SERVABLE =
      Pattern.compile("(?=.*[A-Za-z])(?=.{1,253}$)\\w[\\w-]{0,62}(\\.[\\w-]{1,63})*");

  /** The name that lists a service's replicas. */
  public static String tasks(String service) {
    return "tasks." + service;
  }

  /**
   * What Docker knows a spread service's replicas by, since it knows only those on its own node.
   */
  public static String localTasks(String service) {
    return "local-tasks." + service;
  }

  public static ServiceNames none(String service) {
    return new ServiceNames(
        service, Collections.emptySortedMap(), Collections.emptySortedMap(), false, false);
  }

  public static boolean isServable(String name) {
    return SERVABLE.matcher(name).matches();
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
    return new ServiceNames(service, both, allLinks, forwards || other.forwards, listed);
  }
}
