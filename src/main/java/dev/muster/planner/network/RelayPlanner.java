package dev.muster.planner.network;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.network.NetworkPath;
import dev.muster.model.network.NetworkPeer;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.NodePair;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Sends a dead tunnel through a third node, trying one after another. A relay that works stays. */
public final class RelayPlanner {
  /** Both ends must go on saying that it is dead, since they may just have been reconnected. */
  private static final long CONFIRM_MILLIS = 6_000;

  private static final long REST_MILLIS = 300_000;
  private static final int MOST_RELAYS = 3;
  private static final String DIRECT = "";

  /**
   * A tunnel that does not work.
   *
   * @param nextAt when to try another way; {@link ClockReading#NEVER} while this one has no verdict
   * @param tried the ways that have failed
   * @param why null until the first has
   */
  public record Outage(long nextAt, List<String> tried, @Nullable Problem why, boolean exhausted) {
    static final Outage NEW = new Outage(ClockReading.NEVER, List.of(), null, false);

    /** As a new controller takes it over. */
    public static Outage known(Problem why) {
      return new Outage(ClockReading.NEVER, List.of(), why, true);
    }

    Outage at(long time) {
      return new Outage(time, tried, why, exhausted);
    }
  }

  /** The relays in force, and the tunnels that do not work. */
  public record State(SortedMap<NodePair, String> relays, SortedMap<NodePair, Outage> outages) {
    public static State of(SortedMap<String, NetworkPlan> plans, MeshNetwork settings) {
      State state = new State(new TreeMap<>(), new TreeMap<>());
      plans.forEach((node, plan) -> {
        for (NetworkPeer peer : plan.peers()) {
          NodePair pair = NodePair.of(node, peer.node());
          Optional.ofNullable(peer.via()).ifPresent(via -> state.relays.put(pair, via));
          Optional.ofNullable(settings.deadPaths().get(pair.toString()))
              .ifPresent(why -> state.outages.put(pair, Outage.known(why)));
        }
      });
      return state;
    }

    public long wakeAt() {
      return outages.values().stream().mapToLong(Outage::nextAt).min().orElse(ClockReading.NEVER);
    }

    /** By {@link NodePair}, the tunnels for which every way has been tried. */
    public SortedMap<String, Problem> dead() {
      SortedMap<String, Problem> dead = new TreeMap<>();
      outages.forEach((pair, outage) -> {
        if (outage.exhausted()) {
          dead.put(pair.toString(), requireNonNull(outage.why()));
        }
      });
      return dead;
    }
  }

  private final NetworkMembers members;
  private final NodeStatesSnapshot fleet;
  private final State last;
  private final State next = new State(new TreeMap<>(), new TreeMap<>());

  private RelayPlanner(NetworkMembers members, NodeStatesSnapshot fleet, State last) {
    this.members = members;
    this.fleet = fleet;
    this.last = last;
  }

  public static State step(
      NetworkMembers members,
      NodeStatesSnapshot fleet,
      Supplier<Set<NodePair>> needed,
      State last,
      long now) {
    RelayPlanner planner = new RelayPlanner(members, fleet, last);
    planner.troubled().stream()
        .filter(pair ->
            needed.get().contains(pair)
                && members.isMember(pair.first())
                && members.isMember(pair.second()))
        .forEach(pair -> planner.step(pair, now));
    SortedMap<NodePair, String> relays = new TreeMap<>(planner.next.relays());
    planner
        .next
        .relays()
        .entrySet()
        .removeIf(each -> legs(each.getKey(), each.getValue()).anyMatch(relays::containsKey));
    return planner.next;
  }

  /** Any other tunnel is direct and works, and a large fleet has very many of those. */
  private SortedSet<NodePair> troubled() {
    SortedSet<NodePair> pairs = new TreeSet<>(last.relays().keySet());
    pairs.addAll(last.outages().keySet());
    for (NodeState node : fleet.nodes().values()) {
      for (NetworkPath path :
          node.lastReport().network().map(NetworkReport::paths).orElse(List.of())) {
        if (!path.isUp()) {
          pairs.add(NodePair.of(node.name(), path.peer()));
        }
      }
    }
    return pairs;
  }

  private void step(NodePair pair, long now) {
    String way =
        Optional.ofNullable(last.relays().get(pair)).filter(members::isMember).orElse(DIRECT);
    List<NetworkPath> verdicts =
        verdicts(pair).filter(path -> way.equals(requireNonNullElse(path.via(), DIRECT))).toList();
    Outage outage = last.outages().getOrDefault(pair, Outage.NEW);
    if (verdicts.stream().anyMatch(NetworkPath::isUp)) {
      keep(pair, way, Outage.NEW);
    } else if (verdicts.size() < 2 || !works(pair.first()) || !works(pair.second())) {
      keep(pair, way, outage.at(ClockReading.NEVER));
    } else if (now < outage.nextAt()) {
      boolean resting = outage.exhausted() && outage.tried().isEmpty();
      keep(
          pair,
          way,
          outage.nextAt() != ClockReading.NEVER
              ? outage
              : outage.at(now + (resting ? REST_MILLIS : CONFIRM_MILLIS)));
    } else {
      List<String> tried = Stream.concat(outage.tried().stream(), Stream.of(way)).toList();
      Problem known = outage.why();
      Problem why =
          known != null && !way.equals(DIRECT)
              ? known
              : NetworkConditions.deadPath(pair, verdicts.getFirst().state(), members, fleet);
      Optional<String> another =
          Stream.concat(Stream.of(DIRECT), relaysFor(pair))
              .filter(each -> !tried.contains(each) && tried.size() <= MOST_RELAYS)
              .findFirst();
      keep(
          pair,
          another.orElse(DIRECT),
          another.isPresent()
              ? new Outage(ClockReading.NEVER, tried, why, outage.exhausted())
              : new Outage(now + REST_MILLIS, List.of(), why, true));
    }
  }

  /** No relay helps a node whose own rules are not in force. */
  private boolean works(String node) {
    return fleet.node(node).isReady()
        && members.reportOf(node).map(NetworkReport::trouble).isEmpty();
  }

  private void keep(NodePair pair, String way, Outage outage) {
    if (!way.equals(DIRECT)) {
      next.relays().put(pair, way);
    }
    if (!outage.equals(Outage.NEW)) {
      next.outages().put(pair, outage);
    }
  }

  /** First those that both reach already, and then those that reach most others. */
  private Stream<String> relaysFor(NodePair pair) {
    return fleet.nodes().values().stream()
        .filter(NodeState::isReady)
        .map(NodeState::name)
        .filter(node ->
            !node.equals(pair.first()) && !node.equals(pair.second()) && members.isMember(node))
        .filter(node ->
            legs(pair, node)
                .flatMap(this::verdicts)
                .allMatch(path -> path.isUp() && path.via() == null))
        .sorted(
            Comparator.comparingLong(
                    (String node) -> -legs(pair, node).flatMap(this::verdicts).count())
                .thenComparingLong(node ->
                    -members.reportOf(node).orElseThrow().paths().stream()
                        .filter(NetworkPath::isUp)
                        .count()));
  }

  private Stream<NetworkPath> verdicts(NodePair pair) {
    return Stream.concat(
        members.path(pair.first(), pair.second()).stream(),
        members.path(pair.second(), pair.first()).stream());
  }

  private static Stream<NodePair> legs(NodePair pair, String relay) {
    return Stream.of(NodePair.of(pair.first(), relay), NodePair.of(pair.second(), relay));
  }
}
