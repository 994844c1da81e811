package dev.muster.model.traffic;

import dev.muster.model.spec.ErrorLimits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A service's requests on one node, split at its last release.
 *
 * @param oldServes whether replicas of another revision get requests now
 * @param windows one for each of {@link TrafficWindow#LENGTHS}, none of which reaches back beyond
 *     the release
 * @param baseline the last minutes in which the old revision had requests
 * @param percent its canary's share; null if it has none
 * @param step since that share was set
 */
public record ServiceTraffic(
    String service,
    Change change,
    ErrorLimits limits,
    boolean oldServes,
    List<TrafficWindow> windows,
    RequestCounts baseline,
    @Nullable Integer percent,
    TrafficWindow step,
    List<RevisionTraffic> revisions) {

  /** What the release did to the service on this node. */
  public enum Change {
    ADDED,
    UNCHANGED,
    REVISED
  }
}
