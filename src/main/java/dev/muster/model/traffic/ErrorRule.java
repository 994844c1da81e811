package dev.muster.model.traffic;

import static dev.muster.model.ProblemCode.ERRORS_ROSE;

import dev.muster.model.Problem;
import dev.muster.model.spec.ErrorLimits;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * Decides whether a new revision fails clearly more requests than the old one.
 *
 * @param baseline the old revision's last minutes
 */
public record ErrorRule(ErrorLimits limits, RequestCounts baseline) {
  /** A canary's step needs this many. A smaller baseline is filled up to it with good answers. */
  public static final int ENOUGH_REQUESTS = 20;

  /** With fewer requests than this in a window, the old revision's share there says nothing. */
  private static final int TO_COMPARE = 5;

  /** Five standard deviations, since the test is repeated each second for minutes. */
  private static final double SIGNIFICANT = 25;

  /** The first window with clear evidence, unless the errors have stopped since. Shortest first. */
  public Optional<TrafficWindow> evidence(List<TrafficWindow> windows) {
    boolean lasts =
        windows.stream()
            .filter(each -> each.current().requests() >= TO_COMPARE)
            .limit(1)
            .allMatch(this::isHigh);
    return windows.stream().filter(each -> lasts && isClear(each)).findFirst();
  }

  /** Only evidence that no shared cause explains: the old revision did well at the same time. */
  public Optional<TrafficWindow> evidenceSideBySide(List<TrafficWindow> windows) {
    return evidence(windows).filter(each -> each.previous().requests() >= TO_COMPARE);
  }

  /** Whether there are enough requests, and their errors are not even suspect. */
  public boolean isGood(TrafficWindow window) {
    return window.current().requests() >= ENOUGH_REQUESTS && !isHigh(window);
  }

  public Problem problem(String service, TrafficWindow evidence) {
    RequestCounts old =
        evidence.previous().requests() >= TO_COMPARE ? evidence.previous() : baseline;
    String before =
        old.requests() == 0
            ? "the revision before had no requests"
            : "the revision before failed "
                + old.failures()
                + (old.equals(evidence.previous()) ? " in the same time" : " in its last minutes");
    return Problem.of(
            ERRORS_ROSE, service + " failed " + evidence.current().failures() + ", and " + before)
        .withHint(
            "5xx answers, failed connections, retries and requests with no whole answer count. If they are expected, set `deploy.update_config.x-muster.errors`.")
        .withKey("services." + service);
  }

  private boolean isClear(TrafficWindow window) {
    return window.current().errors() >= limits.minErrors()
        && isHigh(window)
        && gTest(window.current(), filled()) >= SIGNIFICANT;
  }

  private boolean isHigh(TrafficWindow window) {
    double old =
        Math.max(
            filled().share(),
            window.previous().requests() >= TO_COMPARE ? window.previous().share() : 0);
    // A share cannot double once it is above a half.
    double far = Math.min(limits.factor() * old, 1 - (1 - old) / limits.factor());
    double share = window.current().share();
    return limits.enabled() && share > old && share >= Math.max(limits.minShare(), far);
  }

  private RequestCounts filled() {
    return new RequestCounts(Math.max(baseline.requests(), ENOUGH_REQUESTS), baseline.errors(), 0);
  }

  /** The likelihood ratio statistic, which unlike a z-test holds for few errors too. */
  private static double gTest(RequestCounts one, RequestCounts other) {
    return 2 * (logLikelihood(one) + logLikelihood(other) - logLikelihood(one.plus(other)));
  }

  private static double logLikelihood(RequestCounts counts) {
    return LongStream.of(counts.errors(), counts.requests() - counts.errors())
        .filter(count -> count > 0)
        .mapToDouble(count -> count * Math.log((double) count / counts.requests()))
        .sum();
  }
}
