package dev.muster.engine.disk;

import dev.muster.model.traffic.RequestCounts;
import dev.muster.model.traffic.ServiceTraffic;
import java.util.SortedSet;

/**
 * What a service's release is compared with. The old replicas' counters go with them, so it is
 * stored.
 *
 * @param brokenPages hashes of the URLs that failed before the release
 */
public record TrafficBaseline(
    String service,
    int release,
    String revision,
    ServiceTraffic.Change change,
    RequestCounts counts,
    SortedSet<Long> brokenPages) {}
