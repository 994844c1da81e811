package dev.muster.model.network;

import org.jspecify.annotations.Nullable;

/**
 * The verdict of a node's probes on one tunnel. A tunnel that is too new to judge has none.
 *
 * @param via as in the plan that was probed
 * @param mtu the largest packet that passes; 0 unless it is up
 */
public record NetworkPath(String peer, @Nullable String via, State state, int mtu) {
  /** All but the first are dead, by their likely cause. */
  public enum State {
    UP,
    NO_HANDSHAKE,
    /** WireGuard's own packets pass, and probes inside the tunnel do not. */
    FILTERED,
    /** Only packets pass that are too small to carry traffic. */
    NARROW
  }

  public boolean isUp() {
    return state == State.UP;
  }
}
