package dev.muster.controller.nodes;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ControlLoop;
import dev.muster.link.Downlink;
import dev.muster.link.Message;
import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.traffic.AssignmentTraffic;
import dev.muster.store.Store;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Gatherers;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Stores nodes' reports. The link identifies the sender, and anything about another node is
 * dropped. Only each node's newest report is kept, and a bad message affects no other.
 */
public final class ReportListener implements ControlLoop {
  private static final Logger LOG = LoggerFactory.getLogger(ReportListener.class);
  private static final int MAX_QUEUED = 50_000;

  /** In a larger fleet, heartbeats do not wake the loop, and passes run on a timer instead. */
  private static final int MAX_NODES_THAT_WAKE = 12;

  private static final long CLOCKED_PASS_MILLIS = 1_000;

  /** Nodes per commit. More would keep commands waiting for the store. */
  private static final int NODES_PER_COMMIT = 50;

  private record Received(String node, Message message) {}

  private final Store store;
  private final Downlink link;
  private final NodeRegistry registry;
  private final NodeCalls calls;
  private final ChangeSignal signal;
  private final Runnable wake;
  private final BlockingQueue<Received> inbox = new LinkedBlockingQueue<>(MAX_QUEUED);

  /** By node, why its last report could not be stored. Cleared when one is stored. */
  private final SortedMap<String, Problem> unstored = new TreeMap<>();

  public ReportListener(
      Store store,
      Downlink link,
      NodeRegistry registry,
      NodeCalls calls,
      ChangeSignal signal,
      Runnable wake) {
    this.store = store;
    this.link = link;
    this.registry = registry;
    this.calls = calls;
    this.signal = signal;
    this.wake = wake;
  }

  public void receive(String node, Message message) {
    if (registry.find(node).filter(known -> known.node().recipient() != null).isEmpty()) {
      LOG.warn("dropped a message from {}, which is not a node of this mesh", node);
    } else if (message instanceof Message.Frame frame) {
      calls.accept(node, frame);
    } else if (inbox.offer(new Received(node, message))
        && !((message instanceof Message.Heartbeat || message instanceof Message.Traffic)
            && isClocked())) {
      wake.run();
    }
  }

  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    Collection<NodeInbox> all = drain(now);
    registry.traffic().forgetOld(now.millis());
    all.stream()
        .filter(update -> !update.isEmpty())
        .gather(Gatherers.windowFixed(NODES_PER_COMMIT))
        .forEach(some -> keep(some, now.wall()));
    all.stream()
        .filter(NodeInbox::needsPoll)
        .forEach(update -> link.send(update.node(), new Message.Poll(update.newestStamp())));
    unstored.keySet().removeIf(node -> registry.find(node).isEmpty());
    troubles.addAll(unstored.values());
    return isClocked() ? now.millis() + CLOCKED_PASS_MILLIS : ClockReading.NEVER;
  }

  private boolean isClocked() {
    return registry.size() > MAX_NODES_THAT_WAKE;
  }

  private Collection<NodeInbox> drain(ClockReading now) {
    List<Received> batch = new ArrayList<>();
    inbox.drainTo(batch);
    Map<String, NodeInbox> byNode = new LinkedHashMap<>();
    for (Received received : batch) {

      try {
        if (received.message() instanceof Message.Traffic(AssignmentTraffic traffic)) {
          count(received.node(), traffic, now);
          continue;
        }
        registry
            .find(received.node())
            .map(node ->
                byNode.computeIfAbsent(node.name(), _ -> new NodeInbox(store.mesh().id(), node)))
            .ifPresent(update -> update.take(received.message(), now.wall()));
      } catch (RuntimeException e) {
        LOG.warn("dropped a malformed message from {}", received.node(), e);
      }
    }
    byNode.values().stream()
        .filter(NodeInbox::isPresent)
        .forEach(update -> registry.heardFrom(update.node(), now));
    return byNode.values();
  }

  /** Only errors are worth a pass of the other loops. */
  private void count(String node, AssignmentTraffic traffic, ClockReading now) {
    if (ReportFilter.isUsable(store.mesh().id(), node, traffic)) {
      registry.traffic().add(traffic, now.millis());
      if (traffic.hasRecentErrors()) {
        signal.changed();
      }
    }
  }

  private void keep(List<NodeInbox> some, Instant now) {
    try {
      store.update(tx -> some.forEach(update -> update.store(tx, now)));
    } catch (RuntimeException e) {
      if (some.size() > 1) {
        some.forEach(update -> keep(List.of(update), now));
      } else if (e instanceof ProblemException failure) {
        LOG.warn("dropped a message from {}: {}", some.getFirst().node(), e.getMessage());
        unstored.put(some.getFirst().node(), failure.problems().getFirst());
      } else {
        LOG.warn("dropped a malformed message from {}", some.getFirst().node(), e);
      }
      return;
    }
    for (NodeInbox update : some) {
      unstored.remove(update.node());
      registry.remember(update.node(), update.latest(), update.hasInventory());
    }
    signal.changed();
  }
}
