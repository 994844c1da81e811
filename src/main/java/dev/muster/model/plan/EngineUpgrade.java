package dev.muster.model.plan;

import dev.muster.model.Problem;
import org.jspecify.annotations.Nullable;

/**
 * A node's upgrade that is under way, or that has failed.
 *
 * @param attempt names one request to upgrade
 * @param version that it was to reach
 */
public record EngineUpgrade(String attempt, String version, @Nullable Problem failure) {
  public EngineUpgrade failed(Problem why) {
    return new EngineUpgrade(attempt, version, why);
  }
}
