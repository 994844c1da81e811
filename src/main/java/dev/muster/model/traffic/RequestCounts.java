package dev.muster.model.traffic;

import dev.muster.model.Words;

/**
 * Some requests. Each try of one that is retried counts.
 *
 * @param millis their times to an answer, added up
 */
public record RequestCounts(long requests, long errors, long millis) {
  public static final RequestCounts NONE = new RequestCounts(0, 0, 0);

  public RequestCounts plus(RequestCounts other) {
    return new RequestCounts(
        requests + other.requests, errors + other.errors, millis + other.millis);
  }

  public RequestCounts withoutErrors(long count) {
    return new RequestCounts(requests - count, errors - count, millis);
  }

  /** Counters are not read in one instant, so a difference of them can be slightly off. */
  public RequestCounts clamped() {
    long all = Math.max(0, requests);
    return new RequestCounts(all, Math.clamp(errors, 0, all), Math.max(0, millis));
  }

  public double share() {
    return requests == 0 ? 0 : (double) errors / requests;
  }

  /** As in {@code 12 of 40 requests (30%)}. */
  public String failures() {
    return "%d of %s (%d%%)"
        .formatted(errors, Words.count(requests, "request"), Math.round(100 * share()));
  }
}
