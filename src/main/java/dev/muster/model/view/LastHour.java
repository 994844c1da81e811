package dev.muster.model.view;

import dev.muster.model.Problem;
import dev.muster.model.report.UsageMinute;
import dev.muster.model.state.DeploymentStage;
import java.time.Instant;
import java.util.List;

/**
 * The last hour of a module or a node.
 *
 * @param until now, on the clock that timed the deployments
 * @param minutes newest first. One in which no node was measuring is left out
 * @param warnings about the nodes whose figures are missing
 */
public record LastHour(
    Instant until, List<UsageMinute> minutes, List<Begun> deployments, List<Problem> warnings) {
  /** A deployment that began in that hour. */
  public record Begun(String module, int number, String cause, DeploymentStage state, Instant at) {}
}
