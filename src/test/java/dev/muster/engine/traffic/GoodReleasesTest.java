package dev.muster.engine.traffic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.disk.TrafficBaseline;
import dev.muster.model.state.Probation;
import dev.muster.model.traffic.ErrorRule;
import dev.muster.model.traffic.RequestCounts;
import dev.muster.model.traffic.ServiceTraffic;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The engine's and the controller's judging, on random errors that a release does not change. */
class GoodReleasesTest {
  private static final int RELEASES = 1_000;
  private static final int GATE_SECONDS = 10;
  private static final int[] PER_SECOND = {1, 5, 20, 200};
  private static final int[] SECONDS_BEFORE = {0, 10, 300};

  @Test
  void atMostOneInAThousandIsFailed() {
    assertThat(IntStream.range(0, RELEASES).filter(seed -> fails(seed, old -> old)))
        .hasSizeLessThanOrEqualTo(1);
  }

  @Test
  void theSameReleasesFailWhenTheyFailMostRequests() {
    assertThat(IntStream.range(0, 100)).allMatch(seed -> fails(seed, _ -> 0.9));
  }

  /**
   * Plays the gate and the probation, and takes any evidence for a verdict, with none of the
   * controller's delays.
   */
  private static boolean fails(int seed, DoubleUnaryOperator newShare) {
    SplittableRandom random = new SplittableRandom(seed);
    double share = 0.2 * (seed % 21) / 20;
    int rate = PER_SECOND[seed % PER_SECOND.length];
    RequestCounts before =
        sample(random, rate * SECONDS_BEFORE[random.nextInt(SECONDS_BEFORE.length)], share);
    ServiceHistory history =
        new ServiceHistory(
            new TrafficBaseline(
                "web", 2, "new", ServiceTraffic.Change.REVISED, before, new TreeSet<>()),
            0);
    for (int second = 1; second <= GATE_SECONDS + Probation.LENGTH.toSeconds(); second++) {
      int toOld = second <= GATE_SECONDS ? rate / 2 : 0;
      history.add(
          Map.of(
              "old",
                  new ServiceHistory.Reading(
                      sample(random, toOld, share), 0, 0, Map.of(), List.of()),
              "new",
                  new ServiceHistory.Reading(
                      sample(random, rate - toOld, newShare.applyAsDouble(share)),
                      0,
                      0,
                      Map.of(),
                      List.of())),
          false,
          second * 1_000L);
      ServiceTraffic report = history.report(second * 1_000L);
      if (new ErrorRule(report.limits(), report.baseline())
          .evidence(report.windows())
          .isPresent()) {
        return true;
      }
    }
    return false;
  }

  private static RequestCounts sample(SplittableRandom random, int requests, double share) {
    return new RequestCounts(
        requests, random.doubles(requests).filter(each -> each < share).count(), 0);
  }
}
