package dev.muster.controller.nodes;

import static java.util.Objects.requireNonNull;

import dev.muster.link.Downlink;
import dev.muster.link.Message;
import dev.muster.link.RequestReplyCalls;
import dev.muster.link.stream.StreamEnd;
import dev.muster.link.stream.StreamTickets;
import dev.muster.model.Bytes;
import dev.muster.model.ClockReading;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.state.NodeState;
import dev.muster.support.AgeKey;
import dev.muster.support.Envelope;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;

/** Sends requests to engines, each encrypted to its node's key. */
public final class NodeCalls {
  private final NodeRegistry registry;
  private final RequestReplyCalls calls;
  private final StreamTickets tickets = new StreamTickets();
  private final Map<String, Envelope> envelopes = new ConcurrentHashMap<>();

  /** {@code server} answers the nodes' own requests, for which it may call other nodes. */
  public NodeCalls(
      NodeRegistry registry, Downlink link, Function<NodeCalls, RequestReplyCalls.Server> server) {
    this.registry = registry;
    this.calls = new RequestReplyCalls(link::send, server.apply(this));
  }

  /** Takes a node's frame. It never blocks. */
  public void accept(String node, Message.Frame frame) {
    calls.accept(node, frame);
  }

  public StreamTickets tickets() {
    return tickets;
  }

  public long step(ClockReading now) {
    tickets.sweep(node -> registry.find(node).isPresent());
    if (envelopes.size() > registry.size()) {
      envelopes.keySet().removeIf(node -> registry.find(node).isEmpty());
    }
    return calls.step(now);
  }

  public void closeAll() {
    calls.closeAll();
    tickets.sweep(_ -> false);
  }

  /** Returns once the node has connected, and serves the request. */
  public StreamEnd open(String node, NodeCallRequest request) {
    ProblemException.throwIfAny(
        reachable(node).streamsObstacle("logs, exec, run and cp").stream().toList());
    StreamTickets.Issued issued = tickets.issue(node);
    try {
      ask(node, new NodeCallRequest.Open(issued.ticket(), request), Boolean.class);
      return issued.stream();
    } catch (RuntimeException e) {
      issued.stream().close();
      throw e;
    }
  }

  public <T> T ask(String node, NodeCallRequest request, Class<T> type) {
    reachable(node);
    return calls.call(node, seal(node, request), type);
  }

  /** As JSON that only the node can read. An engine that states no version takes only age files. */
  public Bytes seal(String node, Object value) {
    NodeState state =
        registry.find(node).orElseThrow(() -> NodeState.unreachable(node).exception());
    String recipient = requireNonNull(state.node().recipient());
    if (state.version() == null) {
      return AgeKey.seal(recipient, Json.bytes(value));
    }
    Envelope envelope = envelopes.get(node);
    if (envelope == null || !envelope.recipient().equals(recipient)) {
      envelope = Envelope.to(recipient);
      envelopes.put(node, envelope);
    }
    return envelope.seal(value);
  }

  private NodeState reachable(String node) {
    return registry
        .find(node)
        .filter(known -> !known.isAway())
        .orElseThrow(() -> NodeState.unreachable(node).exception());
  }

  /** Runs {@code call} for all nodes concurrently, and returns the results in order. */
  public static <T> List<T> onEach(Collection<String> nodes, Function<String, T> call) {
    List<Future<T>> futures = new ArrayList<>();
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      nodes.forEach(node -> futures.add(threads.submit(() -> call.apply(node))));
    }
    for (Future<T> ended : futures) {
      if (ended.state() == Future.State.FAILED) {
        throw Failures.cannot("ask a node", ended.exceptionNow());
      }
    }
    return futures.stream().map(Future::resultNow).toList();
  }
}
