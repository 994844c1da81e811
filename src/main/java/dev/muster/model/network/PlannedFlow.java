package dev.muster.model.network;

import dev.muster.model.GenerateWithMethods;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A flow with its addresses, as both of its nodes get it.
 *
 * @param address what the caller dials
 * @param ingress stands for the service's replicas on the callee's node. The tunnel carries this
 *     one
 * @param sources the ranges that the caller's packets come from
 * @param onHost whether the caller has services in its node's own network, or passes published
 *     ports on
 * @param site null unless the callee is spread
 */
@GenerateWithMethods
public record PlannedFlow(
    Flow flow,
    String address,
    String ingress,
    List<String> sources,
    boolean onHost,
    State state,
    @Nullable ServiceSite site)
    implements PlannedFlowBuilder.With {
  /** Where one address has several flows, new connections take the first in this order. */
  public enum State {
    IN_USE,
    /** A deployment is about to use it, or may go back to it. */
    STANDBY,
    /** It takes no new connections. */
    CLOSING
  }
}
