package dev.muster.model.state;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.spec.ServiceSpec;
import java.util.Collections;
import java.util.SortedMap;
import java.util.SortedSet;

/**
 * What the operator has done to a module's services, apart from its files.
 *
 * @param scale replica counts set by {@code scale}
 * @param unstarted stopped by {@code up --no-start}, and so only until the next {@code up}
 * @param restarts how often each service has been told to restart
 */
@GenerateWithMethods
public record ServiceOverrides(
    SortedMap<String, Integer> scale,
    SortedSet<String> stopped,
    SortedSet<String> unstarted,
    SortedMap<String, Integer> restarts)
    implements ServiceOverridesBuilder.With {

  public static final ServiceOverrides NONE =
      new ServiceOverrides(
          Collections.emptySortedMap(),
          Collections.emptySortedSet(),
          Collections.emptySortedSet(),
          Collections.emptySortedMap());

  public boolean isStopped(String service) {
    return stopped.contains(service) || unstarted.contains(service);
  }

  public int replicasOf(ServiceSpec service) {
    return service.schedule() != null
        ? 1
        : scale.getOrDefault(service.name(), requireNonNullElse(service.replicas(), 1));
  }
}
