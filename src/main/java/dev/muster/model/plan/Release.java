package dev.muster.model.plan;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The last deployment that may have changed what an assignment's requests meet.
 *
 * @param deployment 0 after a rollback, which is not judged
 * @param canaries by service, the percentage of requests that its new replicas get
 * @param key the value of {@link #HEADER} that leads to a canary
 * @param withdrawn in a rollback, the services whose failed replicas leave the traffic early
 */
public record Release(
    int deployment, SortedMap<String, Integer> canaries, String key, List<String> withdrawn) {
  public static final String HEADER = "Muster-Canary";
  public static final Release NONE = of(0);

  public static Release of(int deployment) {
    return new Release(deployment, new TreeMap<>(), "", List.of());
  }

  public static Release withdrawing(List<String> services) {
    return new Release(0, new TreeMap<>(), "", services);
  }
}
