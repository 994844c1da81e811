package dev.muster.planner.network;

import static dev.muster.model.ProblemCode.CANNOT_JOIN_NETWORK;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.network.NetworkPath;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.plan.PortReachability;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.NodeStatesSnapshot;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which nodes are on the private network, and so how modules on them reach each other. */
public final class NetworkMembers {
  private final MeshNetwork settings;
  private final NodeStatesSnapshot fleet;
  private final Map<String, Map<String, NetworkPath>> paths = new HashMap<>();
  private @Nullable Map<String, String> byMachine;

  public NetworkMembers(MeshNetwork settings, NodeStatesSnapshot fleet) {
    this.settings = settings;
    this.fleet = fleet;
  }

  public MeshNetwork settings() {
    return settings;
  }

  public Optional<NetworkReport> reportOf(String node) {
    return fleet.node(node).lastReport().network();
  }

  /** A node stays a member while anything on it relies on that. */
  public boolean isMember(String node) {
    return isActive(node)
        || (settings.mode() != MeshNetwork.Mode.UPGRADED && obstacle(node).isEmpty());
  }

  /** Why a node cannot join. */
  public Optional<Problem> obstacle(String node) {
    if (isActive(node)) {
      return Optional.empty();
    }
    return ownObstacle(node)
        .or(() -> {
          String first = firstOnMachine(reportOf(node).orElseThrow().machine());
          return first.equals(node)
              ? Optional.empty()
              : Optional.of(
                  cannot(
                      "it shares its machine with " + first, "Run the module on " + first + "."));
        })
        .map(why -> why.withMessage(node + " cannot join the private network: " + why.message()));
  }

  /** How a module on {@code from} dials one on {@code to}. */
  public PortReachability reach(String from, boolean containers, String to) {
    return settings.mode() == MeshNetwork.Mode.PRIVATE && isMember(from) && isMember(to)
        ? PortReachability.PRIVATE
        : byHostPort(from, containers, to);
  }

  /** The same without the private network. Nodes with no address share a machine. */
  public PortReachability byHostPort(String from, boolean containers, String to) {
    return !to.equals(from) && fleet.node(to).node().meshAddress() != null
        ? PortReachability.MESH
        : containers ? PortReachability.CONTAINERS : PortReachability.LOOPBACK;
  }

  public boolean shareMachine(String one, String other) {
    return one.equals(other)
        || Objects.equals(
            fleet.node(one).node().meshAddress(), fleet.node(other).node().meshAddress())
        || reportOf(one)
            .map(NetworkReport::machine)
            .filter(
                machine -> reportOf(other).filter(its -> its.machine().equals(machine)).isPresent())
            .isPresent();
  }

  /** Empty while the tunnel is too new to judge. */
  public Optional<NetworkPath> path(String from, String to) {
    return Optional.ofNullable(paths.computeIfAbsent(from, this::pathsByPeer).get(to));
  }

  private Map<String, NetworkPath> pathsByPeer(String node) {
    return reportOf(node).stream()
        .flatMap(report -> report.paths().stream())
        .collect(Collectors.toMap(NetworkPath::peer, path -> path, (first, _) -> first));
  }

  private boolean isActive(String node) {
    return reportOf(node).filter(report -> report.active() && report.hasUsableKeys()).isPresent();
  }

  private Optional<Problem> ownObstacle(String node) {
    NodeState state = fleet.node(node);
    NetworkReport report = reportOf(node).orElse(null);
    if (state.lastReport().report() == null) {
      return Optional.of(cannot("it has not reported yet", "Start Muster on it."));
    }
    if (report == null) {
      return Optional.of(cannot("its Muster is too old", "Upgrade Muster on it."));
    }
    if (state.node().meshAddress() == null) {
      return Optional.of(
          cannot("other machines have no address for it", "Give it one with --address."));
    }
    return Optional.ofNullable(report.obstacle())
        .or(() ->
            report.hasUsableKeys()
                ? Optional.empty()
                : Optional.of(cannot("it has no key", "See its log.")));
  }

  /** Two members on one machine would need the same routes. */
  private String firstOnMachine(String machine) {
    if (byMachine == null) {
      Map<String, String> first = new HashMap<>();
      Stream.concat(
              fleet.nodes().keySet().stream().filter(this::isActive),
              fleet.nodes().keySet().stream().filter(node -> ownObstacle(node).isEmpty()))
          .forEach(node -> first.putIfAbsent(reportOf(node).orElseThrow().machine(), node));
      byMachine = first;
    }
    return requireNonNull(byMachine.get(machine));
  }

  private static Problem cannot(String why, String hint) {
    return Problem.of(CANNOT_JOIN_NETWORK, why).withHint(hint);
  }
}
