package dev.muster.planner.network;

import dev.muster.model.access.HostPort;
import dev.muster.model.network.Flow;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.ServiceSite;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All connections between modules.
 *
 * @param flows those on the private network
 * @param direct those to host ports
 */
public record WiredTraffic(List<Wanted> flows, List<Direct> direct) {
  /** See {@link PlannedFlow}. */
  public record Wanted(
      Flow flow, boolean onHost, PlannedFlow.State state, @Nullable ServiceSite site) {}

  /** {@code address} is null until the callee's node has opened the port. */
  public record Direct(Flow flow, @Nullable HostPort address) {}

  /** The open flows of stored plans, for a controller that has yet to work them out. */
  public static WiredTraffic of(Collection<NetworkPlan> plans) {
    return new WiredTraffic(
        plans.stream()
            .flatMap(plan -> plan.flows().stream())
            .filter(each -> each.state() != PlannedFlow.State.CLOSING)
            .map(each -> new Wanted(each.flow(), each.onHost(), each.state(), each.site()))
            .distinct()
            .toList(),
        List.of());
  }

  /** The flows that leave a machine unencrypted. */
  public List<Flow> inClear(NetworkMembers members, NodeStatesSnapshot fleet) {
    return direct.stream()
        .map(Direct::flow)
        .filter(flow ->
            fleet.nodes().containsKey(flow.from())
                && fleet.node(flow.to()).node().meshAddress() != null)
        .filter(flow -> !members.shareMachine(flow.from(), flow.to()))
        .distinct()
        .toList();
  }
}
