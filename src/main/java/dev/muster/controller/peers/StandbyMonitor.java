package dev.muster.controller.peers;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.core.ControlLoop;
import dev.muster.controller.core.GeneralEventFactory;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.access.ControllerAnnouncement;
import dev.muster.model.access.ControllerEnrolment;
import dev.muster.model.access.HostPort;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Event;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import dev.muster.model.view.ControllerView;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.store.table.ControllerTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Monitors the other controllers for the leader. It enrols their nodes, and raises a condition for
 * each that could not take over. Time counts on the leader's clock, only while it leads.
 */
public final class StandbyMonitor implements ControlLoop {
  private static final long PASS_MILLIS = 1_000;
  private static final long TIMEOUT_MILLIS = 15_000;

  /** When a controller was last alive, and when its NATS server was last in the cluster. */
  private record Seen(long beats, long alive, long joined, boolean heard) {}

  private final Store store;
  private final NodeRegistry registry;
  private final ChangeSignal signal;
  private final Supplier<Optional<LeaderKeyAndBusInfo>> lead;
  private final Map<String, Seen> seen = new HashMap<>();
  private final Map<String, List<String>> raised = new HashMap<>();
  private boolean announced;
  private long due;

  public StandbyMonitor(
      Store store,
      NodeRegistry registry,
      ChangeSignal signal,
      Supplier<Optional<LeaderKeyAndBusInfo>> lead) {
    this.lead = lead;
    this.store = store;
    this.registry = registry;
    this.signal = signal;
  }

  public static String scope(String controller) {
    return "controller/" + controller;
  }

  /** Clears all controllers' conditions, for a store that no longer has controllers. */
  public static void forgetAll(Tx tx, Instant now) {
    tx.conditions().scopes().stream()
        .filter(each -> each.startsWith(scope("")))
        .forEach(each -> ConditionUpdater.replace(tx, each, List.of(), now));
  }

  public static Event event(String kind, String message, Instant now) {
    return GeneralEventFactory.info(null, "controller." + kind, "controller " + message, now);
  }

  @Override
  public long step(ClockReading now, List<Problem> troubles) {
    return lead.get().map(leaderInfo -> step(leaderInfo, now)).orElse(ClockReading.NEVER);
  }

  private long step(LeaderKeyAndBusInfo leaderInfo, ClockReading now) {
    if (now.millis() < due) {
      return due;
    }
    if (!announced) {
      store.update(tx -> announce(tx, leaderInfo, now.wall()));
      announced = true;
    }
    List<ControllerTable.Row> rows = store.read(tx -> tx.controllers().all());
    seen.keySet().retainAll(rows.stream().map(row -> row.presence().name()).toList());
    raised.keySet().retainAll(seen.keySet());
    for (ControllerTable.Row row : rows) {
      enrol(row.presence().node());
      check(row.presence(), observe(row, leaderInfo, now.millis()), leaderInfo, now);
    }
    due = now.millis() + PASS_MILLIS;
    return due;
  }

  public static List<ControllerView> views(Tx tx, String leader) {
    SortedMap<String, ControllerView> views = new TreeMap<>();
    tx.controllers()
        .keys()
        .forEach(each ->
            views.put(
                each.name(),
                new ControllerView(each.name(), ControllerView.State.JOINING, null, null)));
    for (ControllerTable.Row row : tx.controllers().all()) {
      ControllerAnnouncement each = row.presence();
      boolean gone =
          tx.conditions().of(scope(each.name())).stream()
              .anyMatch(condition -> condition.id().endsWith(".unreachable"));
      ControllerView.State standbyState =
          gone ? ControllerView.State.UNREACHABLE : ControllerView.State.STANDBY;
      ControllerView.State state =
          each.name().equals(leader) ? ControllerView.State.LEADER : standbyState;
      String node = each.node() == null ? null : each.node().name();
      views.put(each.name(), new ControllerView(each.name(), state, each.api().toString(), node));
    }
    return List.copyOf(views.values());
  }

  /** A leader that never joined, such as the first, is registered to receive later keys. */
  private static void announce(Tx tx, LeaderKeyAndBusInfo leaderInfo, Instant now) {
    if (tx.controllers().keys().stream()
        .noneMatch(each -> leaderInfo.recipient().equals(each.recipient()))) {
      tx.controllers()
          .save(new ControllerEnrolment(leaderInfo.name(), null, now, leaderInfo.recipient()));
    }
    tx.events().add(event("leads", leaderInfo.name() + " leads", now));
  }

  /** Enrols a controller's own node, unless another machine has that name. */
  private void enrol(ControllerAnnouncement.@Nullable OwnNode own) {
    if (own != null) {
      Node known =
          registry
              .find(own.name())
              .map(NodeState::node)
              .orElse(new Node(own.name(), own.recipient(), null, new TreeMap<>()));
      if (own.recipient().equals(known.recipient())) {
        registry.enrol(known.reachedBy(own.recipient(), own.address()).withController(true));
      }
    }
  }

  private Seen observe(ControllerTable.Row row, LeaderKeyAndBusInfo leaderInfo, long now) {
    ControllerAnnouncement peer = row.presence();
    Seen last = seen.getOrDefault(peer.name(), new Seen(row.beats(), now, now, false));
    boolean beat = last.beats() != row.beats() || peer.name().equals(leaderInfo.name());
    boolean apart =
        leaderInfo.ownBus()
            ? !leaderInfo.busServers().isEmpty()
                && (peer.bus() == null || !leaderInfo.busServers().contains(peer.bus()))
            : peer.bus() != null;
    // After a controller returns, its NATS server gets the full time to rejoin.
    boolean away = now - last.alive() >= TIMEOUT_MILLIS;
    Seen next =
        new Seen(
            row.beats(),
            beat ? now : last.alive(),
            apart && !away ? last.joined() : now,
            last.heard() || beat);
    seen.put(peer.name(), next);
    return next;
  }

  /** The previous leader's conditions stay until this one has evidence of its own. */
  private void check(
      ControllerAnnouncement peer, Seen state, LeaderKeyAndBusInfo leaderInfo, ClockReading now) {
    String name = peer.name();
    List<Condition> holding = new ArrayList<>();
    if (now.millis() - state.alive() >= TIMEOUT_MILLIS) {
      holding.add(
          condition(
              name,
              "unreachable",
              "is not running or cannot reach the database, and so cannot take over. Start `muster"
                  + " serve` there or, if it is gone for good, remove it",
              now,
              "muster controller rm " + name));
    } else if (!state.heard()) {
      return;
    } else {
      if (peer.trouble() != null && !name.equals(leaderInfo.name())) {
        holding.add(condition(name, "unfit", "cannot take over: " + peer.trouble(), now));
      }
      if (now.millis() - state.joined() >= TIMEOUT_MILLIS) {
        HostPort cluster = peer.cluster();
        String why =
            cluster == null || !leaderInfo.ownBus()
                ? "has another --bus than the leader"
                : "has a NATS server that is down, or that the others cannot reach at " + cluster;
        holding.add(condition(name, "bus-apart", why, now));
      }
    }
    List<String> messages = holding.stream().map(Condition::message).toList();
    if (!messages.equals(raised.get(name))) {
      store.update(tx -> ConditionUpdater.replace(tx, scope(name), holding, now.wall()));
      raised.put(name, messages);
      signal.changed();
    }
  }

  private static Condition condition(
      String name, String kind, String what, ClockReading now, String... fixes) {
    return new Condition(
        "controller." + name + "." + kind,
        null,
        null,
        null,
        "controller " + name + " " + what,
        List.of(fixes),
        now.wall());
  }
}
