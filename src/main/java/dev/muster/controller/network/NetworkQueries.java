package dev.muster.controller.network;

import static dev.muster.model.ProblemCode.INVALID_ADDRESS;

import dev.muster.controller.nodes.NodeCalls;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.query.ReplicaStreams;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.network.ConnectionCheck;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.NetworkStatus;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.network.NetworkMembers;
import dev.muster.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks nodes about their tunnels, and has one try a connection. */
public record NetworkQueries(
    Store store,
    NodeRegistry registry,
    NodeCalls calls,
    NetworkLoop loop,
    ReplicaStreams replicas) {
  public NetworkStatus status() {
    NodeStatesSnapshot fleet = registry.fleet();
    NetworkMembers members = new NetworkMembers(store.query(tx -> tx.network().settings()), fleet);
    Map<String, Optional<Problem>> obstacles = new HashMap<>();
    fleet.nodes().keySet().forEach(node -> obstacles.put(node, members.obstacle(node)));
    return new NetworkStatus(
        members.settings().mode(),
        members.settings().range(),
        NodeCalls.onEach(
            fleet.nodes().keySet(),
            node ->
                loop.planOf(node)
                    .flatMap(
                        plan -> members.reportOf(node).map(report -> member(node, plan, report)))
                    .orElseGet(() ->
                        new NetworkStatus.Member(
                            node,
                            null,
                            obstacles.getOrDefault(node, Optional.empty()).orElse(null),
                            false,
                            List.of()))));
  }

  public ConnectionCheck check(ModuleId module, ConnectionCheck.Request request) {
    if (!request.isWellFormed()) {
      throw Problem.of(
              INVALID_ADDRESS,
              Words.quoted(request.host() + ":" + request.port())
                  + " is not a name or an IPv4 address with a port")
          .withHint("Write it as db:5432.")
          .exception();
    }
    ResourceOwner owner = replicas.ownerRunning(module, request.node(), request.service());
    if (registry.fleet().node(owner.node()).lastReport().network().isEmpty()) {
      throw NodeState.tooOld(owner.node(), "network check").exception();
    }
    return calls.ask(
        owner.node(), new NodeCallRequest.CheckConnection(owner, request), ConnectionCheck.class);
  }

  private NetworkStatus.Member member(String node, NetworkPlan plan, NetworkReport report) {
    Problem problem = report.trouble();
    List<NetworkStatus.Tunnel> tunnels = List.of();
    try {
      if (!plan.peers().isEmpty()) {
        tunnels =
            List.of(
                calls.ask(node, new NodeCallRequest.ListTunnels(), NetworkStatus.Tunnel[].class));
      }
    } catch (ProblemException e) {
      problem = e.problems().getFirst();
    }
    boolean rotating =
        report.keyGeneration() < plan.keyGeneration() || !report.key().equals(report.newestKey());
    return new NetworkStatus.Member(node, plan.addresses().host(), problem, rotating, tunnels);
  }
}
