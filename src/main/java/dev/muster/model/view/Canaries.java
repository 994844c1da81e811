package dev.muster.model.view;

import dev.muster.model.state.CanaryProgress;
import dev.muster.model.traffic.RequestCounts;
import java.util.List;

/** A module's canaries, for as long as they share the requests with the old revision. */
public record Canaries(List<Canary> canaries) {
  /**
   * One service's canary. Its counts are those of the current step, summed over the nodes.
   *
   * @param step from 1 to {@code steps}
   * @param current the requests that it got
   * @param previous those that the old revision got in the same time
   */
  public record Canary(
      int deployment,
      String service,
      int percent,
      int step,
      int steps,
      CanaryProgress.Stage stage,
      CanaryProgress.Outcome outcome,
      RequestCounts current,
      RequestCounts previous) {}
}
