package dev.muster.planner.wiring.demands;

import static dev.muster.model.ProblemCode.ONE_ADDRESS_TWO_NODES;
import static dev.muster.model.ProblemCode.PATH_DEAD;
import static dev.muster.model.ProblemCode.PATH_UNPROVEN;
import static dev.muster.model.ProblemCode.WOULD_CROSS_IN_CLEAR;

import dev.muster.model.Problem;
import dev.muster.model.network.Flow;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.network.NetworkPath;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.NodePair;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.wiring.Provider;
import dev.muster.planner.network.NetworkMembers;
import dev.muster.planner.network.WiredTraffic;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether a module can have the connections that its links and routes call for. */
public record TrafficCheck(List<Problem> failures, List<Problem> waits) {
  /** What no waiting can change: traffic that would cross in clear, or an ambiguous address. */
  public static List<Problem> refusals(ModulePlanningContext context, DeploymentInputs inputs) {
    return inputs.wired().all().findAny().isEmpty()
        ? List.of()
        : refusals(context, TrafficPlanner.of(context, inputs));
  }

  /** The refusals, and the state of each tunnel. */
  public static TrafficCheck of(ModulePlanningContext context, DeploymentInputs inputs) {
    TrafficCheck check = new TrafficCheck(new ArrayList<>(), new ArrayList<>());
    if (inputs.wired().all().findAny().isPresent() || inputs.layout() != null) {
      WiredTraffic traffic = TrafficPlanner.of(context, inputs);
      check.failures.addAll(refusals(context, traffic));
      traffic.flows().stream()
          .filter(
              wanted -> wanted.site() == null || !context.fleet().node(wanted.flow().to()).isAway())
          .filter(
              wanted -> !wanted.flow().isWithinModule() || isNeeded(wanted.flow(), context, inputs))
          .forEach(wanted -> check.judge(context, wanted.flow()));
    }
    return new TrafficCheck(
        check.failures.stream().distinct().toList(), check.waits.stream().limit(1).toList());
  }

  private static List<Problem> refusals(ModulePlanningContext context, WiredTraffic traffic) {
    NetworkMembers members = context.meshView().network();
    List<Problem> refusals = new ArrayList<>();
    if (members.settings().mode() == MeshNetwork.Mode.PRIVATE) {
      traffic.inClear(members, context.fleet()).stream()
          .findFirst()
          .ifPresent(flow -> refusals.add(inClear(flow, members, context.module().org())));
    }
    Map<Flow, String> providers = new HashMap<>();
    for (WiredTraffic.Wanted wanted : traffic.flows()) {
      Flow flow = wanted.flow();
      Flow anywhere =
          new Flow(
              flow.caller(), flow.from(), flow.callee(), "", flow.service(), flow.port(), false);
      String other =
          flow.routed() || wanted.site() != null ? null : providers.put(anywhere, flow.to());
      if (other != null) {
        refusals.add(
            Problem.of(
                    ONE_ADDRESS_TWO_NODES,
                    "%s would use port %d of %s on both %s and %s, and that service has one address"
                        .formatted(flow.caller(), flow.port(), flow.service(), other, flow.to()))
                .withHint("Pin both requirements to one node."));
      }
    }
    return refusals;
  }

  /** A node that only passes ports on may be one that is drained, and about to be switched off. */
  private static boolean isNeeded(
      Flow flow, ModulePlanningContext context, DeploymentInputs inputs) {
    return inputs.placement().includes(flow.from())
        && !context.fleet().node(flow.from()).node().draining()
        && !context.fleet().node(flow.to()).node().draining();
  }

  private static Problem inClear(Flow flow, NetworkMembers members, String org) {
    Problem why = members.obstacle(flow.from()).or(() -> members.obstacle(flow.to())).orElseThrow();
    return Problem.of(
            WOULD_CROSS_IN_CLEAR,
            "traffic from %s to %s would not be encrypted, because %s"
                .formatted(
                    new Provider(flow.from(), flow.caller()).seenFrom(org),
                    new Provider(flow.to(), flow.callee()).seenFrom(org),
                    why.message()))
        .withHint(why.hint() + " Or, on a network that you trust, allow that:")
        .withFixes("muster network plain");
  }

  /**
   * A node of this module that is away gets its order later, and a proxy that is away catches up.
   */
  private void judge(ModulePlanningContext context, Flow flow) {
    NetworkMembers members = context.meshView().network();
    boolean calleeAway = context.fleet().node(flow.to()).isAway();
    if (context.fleet().node(flow.from()).isAway() || (flow.routed() && calleeAway)) {
      return;
    }
    NetworkPath path = members.path(flow.from(), flow.to()).orElse(null);
    boolean open =
        members.reportOf(flow.from()).flatMap(report -> report.addressOf(flow)).isPresent();
    if (open && (flow.isLocal() || (path != null && path.isUp()))) {
      return;
    }
    Stream.of(flow.from(), flow.to())
        .flatMap(node -> members.reportOf(node).map(NetworkReport::trouble).stream())
        .findFirst()
        .or(() ->
            Optional.ofNullable(
                members.settings().deadPaths().get(NodePair.of(flow.from(), flow.to()).toString())))
        .or(() ->
            Optional.ofNullable(path)
                .filter(dead -> calleeAway && !dead.isUp())
                .map(_ ->
                    Problem.of(
                            PATH_DEAD,
                            flow.from()
                                + " cannot reach "
                                + flow.to()
                                + ", which is unreachable for the controller too")
                        .withHint("Try again when it is back.")))
        .ifPresentOrElse(
            failures::add,
            () ->
                waits.add(
                    Problem.of(
                        PATH_UNPROVEN,
                        flow.isLocal()
                            ? "the private network is not ready on " + flow.to() + " yet"
                            : "the private network does not lead from "
                                + flow.from()
                                + " to "
                                + flow.to()
                                + " yet")));
  }
}
