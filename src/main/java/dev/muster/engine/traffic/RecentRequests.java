package dev.muster.engine.traffic;

import dev.muster.model.traffic.RequestCounts;
import dev.muster.model.traffic.TrafficWindow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The last minutes in which there were requests, however long ago. */
final class RecentRequests {
  private static final long LENGTH_MILLIS = TrafficWindow.LENGTHS.getLast().toMillis();

  /** Older ones are kept while there would be fewer than this without them. */
  private static final int LEAST_REQUESTS = 100;

  private record Sample(long time, RequestCounts counts) {}

  private final List<Sample> samples = new ArrayList<>();
  private RequestCounts sum = RequestCounts.NONE;

  void add(long time, RequestCounts counts) {
    if (counts.requests() != 0) {
      samples.add(new Sample(time, counts));
      sum = sum.plus(counts);
      trim();
    }
  }

  void takeOver(RecentRequests other) {
    samples.addAll(other.samples);
    samples.sort(Comparator.comparingLong(Sample::time));
    sum = sum.plus(other.sum);
    trim();
  }

  RequestCounts sum() {
    return sum.clamped();
  }

  private void trim() {
    while (samples.size() > 1
        && samples.getLast().time() - samples.getFirst().time() > LENGTH_MILLIS
        && sum.requests() - samples.getFirst().counts().requests() >= LEAST_REQUESTS) {
      RequestCounts old = samples.removeFirst().counts();
      sum = sum.plus(new RequestCounts(-old.requests(), -old.errors(), -old.millis()));
    }
  }
}
