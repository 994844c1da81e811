package dev.muster.model.view;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The progress of one service on one node during a deployment.
 *
 * @param detail for people
 * @param ready how many of its replicas have passed
 * @param remaining while they are monitored, how long that still takes
 */
public record ServiceProgress(
    String node,
    String service,
    Step step,
    String detail,
    int ready,
    int replicas,
    @Nullable Duration remaining) {

  /** The steps that a service goes through. */
  public enum Step {
    WAITING,
    PULLING,
    BUILDING,
    STARTING,
    RUNNING,
    MONITORING,
    FAILING,
    STOPPING,
    HEALTHY,
    COMPLETED,
    SCHEDULED,
    STOPPED
  }
}
