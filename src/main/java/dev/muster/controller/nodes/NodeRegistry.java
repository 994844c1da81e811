package dev.muster.controller.nodes;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.core.ControlLoop;
import dev.muster.link.Downlink;
import dev.muster.link.Message;
import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.state.Condition;
import dev.muster.model.state.LastReport;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.health.ConditionRules;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds each node's record, last report and reachability. It mirrors the store, and changes only
 * after a commit. A node's silence counts only while the controller can listen.
 */
public final class NodeRegistry implements ControlLoop {
  /** Five heartbeats. */
  private static final long SILENCE_MILLIS = 5 * Message.Heartbeat.INTERVAL.toMillis();

  private final Store store;
  private final Downlink link;
  private final ChangeSignal signal;
  private final SortedMap<String, NodeState> nodes = new TreeMap<>();
  private final TrafficReports traffic = new TrafficReports();
  private final Map<String, Long> silentSince = new ConcurrentHashMap<>();

  /** A cached snapshot of the nodes; null after a change. */
  private @Nullable NodeStatesSnapshot fleet;

  /** The nodes that have sent nothing since the controller was last unable to listen. */
  private final Set<String> returning = ConcurrentHashMap.newKeySet();

  /** While nodes keep reconnecting, the remaining ones are not marked unreachable. */
  private long lastReturn;

  private long lastPass;
  private long linkLastUp;
  private @Nullable Boolean linkDown;

  public NodeRegistry(Store store, Downlink link, ChangeSignal signal, ClockReading now) {
    this.store = store;
    this.link = link;
    this.signal = signal;
    linkLastUp = now.millis();
    lastPass = now.millis();
    store
        .read(tx ->
            tx.nodes().all().stream()
                .map(node -> initial(node, tx.nodes().lastReport(node.name())))
                .toList())
        .forEach(state -> nodes.put(state.name(), state));
    store.cache().makeRoomFor(nodes.size());
    returning.addAll(nodes.keySet());
    lastReturn = now.millis();
  }

  public TrafficReports traffic() {
    return traffic;
  }

  public synchronized NodeStatesSnapshot fleet() {
    if (fleet == null) {
      fleet = new NodeStatesSnapshot(Collections.unmodifiableSortedMap(new TreeMap<>(nodes)));
    }
    return fleet;
  }

  public synchronized Optional<NodeState> find(String name) {
    return Optional.ofNullable(nodes.get(name));
  }

  synchronized int size() {
    return nodes.size();
  }

  /** Adds a node, or changes its record. */
  public void enrol(Node node) {
    if (find(node.name()).filter(known -> known.node().equals(node)).isEmpty()) {
      enrol(node, _ -> {});
    }
  }

  /** Adds or changes a node, in one transaction with {@code also}. */
  public void enrol(Node node, Consumer<Tx> also) {
    store.update(tx -> {
      tx.nodes().save(node);
      also.accept(tx);
    });
    change(all ->
        all.compute(
            node.name(),
            (_, known) ->
                known == null || known.reach() == NodeState.Reach.JOINING
                    ? initial(node, LastReport.NOTHING)
                    : new NodeState(node, known.reach(), known.lastReport())));
    store.cache().makeRoomFor(size());
    signal.changedAndWake();
  }

  /** Deletes a node and its reports, in one transaction with {@code also}. */
  public void remove(String node, Consumer<Tx> also) {
    store.update(tx -> {
      also.accept(tx);
      tx.nodes().delete(node);
    });
    change(all -> all.remove(node));
    silentSince.remove(node);
    returning.remove(node);
    signal.changedAndWake();
  }

  void heardFrom(String node, ClockReading now) {
    silentSince.put(node, now.millis());
    if (returning.remove(node)) {
      lastReturn = now.millis();
    }
  }

  /** Mirrors a report that has been stored. Only an inventory makes a node ready. */
  void remember(String node, LastReport report, boolean inventory) {
    change(all ->
        all.computeIfPresent(
            node,
            (_, known) ->
                new NodeState(
                    known.node(), inventory ? NodeState.Reach.READY : known.reach(), report)));
  }

  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    boolean stalled = ClockReading.isStall(now.millis() - lastPass);
    long passBefore = lastPass;
    lastPass = now.millis();
    checkLink(now, stalled);
    long due = ClockReading.NEVER;
    for (NodeState node : fleet().nodes().values()) {
      if (stalled || !link.isUpFor(node.name()) || node.reach() == NodeState.Reach.JOINING) {
        silentSince.put(node.name(), now.millis());
        returning.add(node.name());
      }
      long since = silentSince.computeIfAbsent(node.name(), _ -> passBefore);
      long deadline =
          (returning.contains(node.name()) ? Math.max(since, lastReturn) : since) + SILENCE_MILLIS;
      if (!node.isAway() && now.millis() >= deadline) {
        List<Condition> gone = List.of(ConditionRules.unreachable(node.name(), now.wall()));
        store.update(tx -> ConditionUpdater.replace(tx, reachScope(node.name()), gone, now.wall()));
        change(all ->
            all.computeIfPresent(
                node.name(),
                (_, known) ->
                    new NodeState(known.node(), NodeState.Reach.UNREACHABLE, known.lastReport())));
        signal.changed();
      } else if (!node.isAway()) {
        due = Math.min(due, deadline);
      }
    }
    return due;
  }

  /** No node is marked unreachable while the bus is down, so the bus gets its own condition. */
  private void checkLink(ClockReading now, boolean stalled) {
    // A large fleet's controller takes long to start, and has not tried the bus meanwhile.
    if (link.isUp() || (stalled && !Boolean.TRUE.equals(linkDown))) {
      linkLastUp = now.millis();
    }
    Boolean down = now.millis() - linkLastUp >= SILENCE_MILLIS;
    if (!down.equals(linkDown)) {
      List<Condition> holding = down ? List.of(ConditionRules.busDown(now.wall())) : List.of();
      store.update(tx -> ConditionUpdater.replace(tx, "bus", holding, now.wall()));
      linkDown = down;
      signal.changed();
    }
  }

  private synchronized void change(Consumer<Map<String, NodeState>> change) {
    change.accept(nodes);
    fleet = null;
  }

  static String reachScope(String node) {
    return "reach/" + node;
  }

  private static NodeState initial(Node node, LastReport report) {
    return new NodeState(
        node, node.recipient() == null ? NodeState.Reach.JOINING : NodeState.Reach.AWAITED, report);
  }
}
