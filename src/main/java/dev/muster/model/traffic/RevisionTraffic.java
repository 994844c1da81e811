package dev.muster.model.traffic;

import dev.muster.model.Words;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The requests that HAProxy has sent to the replicas of one revision. */
public record RevisionTraffic(
    String service, String revision, long requests, long errors, Duration meanTime) {
  public static RevisionTraffic of(String service, String revision, RequestCounts counts) {
    return new RevisionTraffic(
        service,
        revision,
        counts.requests(),
        counts.errors(),
        Duration.ofMillis(counts.millis() / Math.max(1, counts.requests())));
  }

  /** One for each revision. */
  public static List<RevisionTraffic> summed(Stream<RevisionTraffic> parts) {
    SortedMap<String, RevisionTraffic> sums = new TreeMap<>();
    parts.forEach(part ->
        sums.merge(
            part.service + "@" + part.revision,
            part,
            (one, other) -> of(one.service, one.revision, one.counts().plus(other.counts()))));
    return List.copyOf(sums.values());
  }

  public String summary() {
    return "%s, %s, %s on average"
        .formatted(
            Words.count(requests, "request"),
            Words.count(errors, "error"),
            meanTime.isZero() ? "under 1ms" : meanTime.toMillis() + "ms");
  }

  private RequestCounts counts() {
    return new RequestCounts(requests, errors, meanTime.toMillis() * requests);
  }
}
