package dev.muster.planner.network;

import static dev.muster.model.ProblemCode.CANNOT_JOIN_NETWORK;
import static dev.muster.model.ProblemCode.PATH_DEAD;
import static dev.muster.model.ProblemCode.SUBNET_TAKEN;
import static dev.muster.model.ProblemCode.WOULD_CROSS_IN_CLEAR;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.network.Flow;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.network.NetworkPath;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.NodePair;
import dev.muster.model.network.Subnet;
import dev.muster.model.state.Condition;
import dev.muster.model.state.NodeStatesSnapshot;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the operator is told about the private network. */
public record NetworkConditions(NetworkMembers members, NodeStatesSnapshot fleet, Instant now) {
  private static final String STATUS = "muster network status";

  public static Problem deadPath(
      NodePair pair, NetworkPath.State state, NetworkMembers members, NodeStatesSnapshot fleet) {
    Function<String, Integer> port =
        node -> members.reportOf(node).map(NetworkReport::port).orElse(0);
    Function<String, String> end =
        node ->
            "UDP port " + port.apply(node) + " of " + fleet.node(node).node().addressOrLoopback();
    String cause =
        switch (state) {
          case UP, NO_HANDSHAKE ->
              "there is no handshake, so a firewall or NAT probably blocks both "
                  + end.apply(pair.first())
                  + " and "
                  + end.apply(pair.second())
                  + ". Open either";
          case FILTERED ->
              "there is a handshake and no answer to pings, so a firewall on one of them probably drops what comes through the tunnel";
          case NARROW ->
              "only very small packets pass, so the MTU of a link between them is too low";
        };
    return Problem.of(
            PATH_DEAD,
            pair.first()
                + " and "
                + pair.second()
                + " cannot reach each other over the private network: "
                + cause)
        .withFixes(STATUS);
  }

  /** One flow, for a message. */
  public static String describe(Flow flow) {
    return flow.caller() + " on " + flow.from() + " to " + flow.callee() + " on " + flow.to();
  }

  public List<Condition> all(
      SortedMap<String, NetworkPlan> plans,
      RelayPlanner.State paths,
      WiredTraffic traffic,
      SortedSet<String> hostingLimitedOrgs) {
    List<Condition> conditions = new ArrayList<>();
    paths
        .outages()
        .forEach((pair, outage) ->
            Optional.ofNullable(outage.why())
                .ifPresent(why -> conditions.add(condition(pair + ".dead", pair.first(), why))));
    plans.forEach((node, plan) -> {
      NetworkReport report = members.reportOf(node).orElseThrow();
      Optional.ofNullable(report.trouble())
          .ifPresent(why -> conditions.add(condition(node + ".broken", node, why)));
      overlap(node, plan, report)
          .ifPresent(why -> conditions.add(condition(node + ".overlap", node, why)));
    });
    for (String node : hostingLimitedOrgs) {
      Problem why =
          members
              .obstacle(node)
              .orElse(
                  Problem.of(CANNOT_JOIN_NETWORK, "the private network is off since the upgrade")
                      .withFixes("muster network private"));
      conditions.add(
          condition(
              node + ".open",
              node,
              why.withMessage(
                  "limited orgs on "
                      + node
                      + " can connect to whatever the node can, because "
                      + why.message())));
    }
    inClear(traffic.inClear(members, fleet))
        .ifPresent(why -> conditions.add(condition("clear", null, why)));
    return conditions;
  }

  private Optional<Problem> inClear(List<Flow> flows) {
    if (flows.isEmpty() || members.settings().mode() == MeshNetwork.Mode.PLAIN) {
      return Optional.empty();
    }
    return Optional.of(
        Problem.of(
                WOULD_CROSS_IN_CLEAR,
                "traffic crosses between machines unencrypted: "
                    + Words.some(
                        flows.stream().map(NetworkConditions::describe).distinct().toList())
                    + ". To encrypt it, or to allow it")
            .withFixes("muster network private", "muster network plain"));
  }

  private static Optional<Problem> overlap(String node, NetworkPlan plan, NetworkReport report) {
    Subnet range = Subnet.of(plan.range());
    return report.routes().stream()
        .flatMap(route -> Subnet.parse(route).stream())
        .filter(route ->
            !plan.isEmpty()
                && route.overlaps(range)
                && plan.ranges().map(Subnet::of).anyMatch(route::overlaps))
        .findFirst()
        .map(route ->
            Problem.of(
                SUBNET_TAKEN,
                "the private network uses addresses in "
                    + route
                    + ", which "
                    + node
                    + " also reaches another way. Choose a free range with `muster network range`"));
  }

  private Condition condition(String id, @Nullable String node, Problem why) {
    String message = why.hint() == null ? why.message() : why.message() + ". " + why.hint();
    return new Condition("network." + id, null, null, node, message, why.fixes(), now);
  }
}
