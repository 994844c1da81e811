package dev.muster.model.view;

import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.spec.CpuAndMemory;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A node, as {@code status} and {@code node ls} show it.
 *
 * @param draining also while it is unreachable
 * @param resources null until it has stated them
 * @param platform that of its containers; null until it has stated it
 * @param version of its Muster; null if that is too old to say
 * @param upgrade null unless one is under way or has failed
 */
public record NodeView(
    String name,
    State state,
    @Nullable String address,
    SortedMap<String, String> labels,
    boolean draining,
    @Nullable CpuAndMemory resources,
    @Nullable String platform,
    @Nullable String version,
    @Nullable EngineUpgrade upgrade) {
  public boolean isReady() {
    return state == State.READY || state == State.DRAINING;
  }

  /** The states of a node. */
  public enum State {
    JOINING,
    READY,
    DRAINING,
    UNREACHABLE
  }
}
