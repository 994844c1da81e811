package dev.muster.model.traffic;

import java.time.Duration;
import java.util.List;

/** The requests to a service's new and old revisions over the same time. */
public record TrafficWindow(RequestCounts current, RequestCounts previous) {
  public static final TrafficWindow NONE =
      new TrafficWindow(RequestCounts.NONE, RequestCounts.NONE);

  /** The short one finds a sudden failure, and the long one has enough of little traffic. */
  public static final List<Duration> LENGTHS =
      List.of(Duration.ofSeconds(5), Duration.ofMinutes(1), Duration.ofMinutes(5));

  public TrafficWindow plus(TrafficWindow other) {
    return new TrafficWindow(current.plus(other.current), previous.plus(other.previous));
  }

  public TrafficWindow clamped() {
    return new TrafficWindow(current.clamped(), previous.clamped());
  }
}
