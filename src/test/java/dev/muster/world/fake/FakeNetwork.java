package dev.muster.world.fake;

import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.engine.runtime.NodeNetwork;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ResourceOwner;
import dev.muster.model.network.ConnectionCheck;
import dev.muster.model.network.ModuleNetwork;
import dev.muster.model.network.NetworkPath;
import dev.muster.model.network.NetworkPeer;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.NetworkStatus;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.ServiceSite;
import dev.muster.model.network.Subnet;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DoctorFinding;
import java.io.Closeable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/** A private network that applies each plan at once. A test says which tunnels work. */
public final class FakeNetwork implements NodeNetwork {
  public static final ModuleNetworks NO_MEMBER =
      new ModuleNetworks() {
        @Override
        public Optional<ModuleNetwork> of(ResourceOwner owner) {
          return Optional.empty();
        }

        @Override
        public String resolver(Subnet subnet, String service) {
          throw new UnsupportedOperationException();
        }

        @Override
        public void refresh() {}

        @Override
        public Closeable beginBuild(LimitedBuild build, Runnable onWait) {
          return () -> {};
        }
      };

  public volatile Problem obstacle;
  public volatile Problem trouble;
  public volatile String machine;
  public volatile List<String> routes = List.of();
  public volatile Predicate<NetworkPeer> reaches = _ -> true;
  public volatile NetworkPlan plan;
  public final Map<ResourceOwner, List<ServiceTargets>> targets = new ConcurrentHashMap<>();

  private final String node;
  private int generation;
  private int inUse;

  public FakeNetwork(String node) {
    this.node = node;
    this.machine = node;
  }

  /** That of a node which cannot join. */
  public static FakeNetwork absent(String node) {
    FakeNetwork network = new FakeNetwork(node);
    network.obstacle =
        Problem.of(ProblemCode.CANNOT_JOIN_NETWORK, "it lacks wireguard-tools")
            .withHint("Install that.");
    return network;
  }

  @Override
  public void take(NetworkPlan next, Predicate<ResourceOwner> unplanned) {
    plan = NetworkPlan.following(plan, next, unplanned);
    if (plan != null) {
      generation = Math.max(generation, plan.keyGeneration());
      inUse = plan.key().equals(key(generation)) ? generation : inUse;
    }
  }

  @Override
  public void keep(ResourceOwner owner, List<ServiceTargets> services) {
    targets.put(owner, services);
  }

  @Override
  public Use useOf(ResourceOwner owner) {
    return plan == null || plan.of(owner).isEmpty()
        ? Use.NONE
        : new Use(plan.addresses().host(), new TreeSet<>(), null);
  }

  @Override
  public void awaitRules(ResourceOwner owner, ServicePlan service, boolean restart) {
    if (plan != null && plan.of(owner).isEmpty()) {
      throw new IllegalStateException(owner.module() + " has no addresses");
    }
  }

  @Override
  public NetworkReport report() {
    List<NetworkPath> paths =
        (plan == null ? List.<NetworkPeer>of() : plan.peers())
            .stream()
                .map(peer ->
                    reaches.test(peer)
                        ? new NetworkPath(peer.node(), peer.via(), NetworkPath.State.UP, 1420)
                        : new NetworkPath(
                            peer.node(), peer.via(), NetworkPath.State.NO_HANDSHAKE, 0))
                .toList();
    return new NetworkReport(
        machine,
        obstacle,
        7422,
        key(inUse),
        key(generation),
        generation,
        routes,
        plan != null && !plan.isEmpty(),
        trouble,
        plan == null ? new TreeMap<>() : plan.openFlows(),
        paths,
        replicas(),
        List.of());
  }

  private SortedMap<String, ServiceSite.Replicas> replicas() {
    SortedMap<String, ServiceSite.Replicas> replicas = new TreeMap<>();
    for (PlannedFlow each : plan == null ? List.<PlannedFlow>of() : plan.flows()) {
      if (each.site() != null && each.flow().to().equals(node)) {
        plan.modules().stream()
            .map(ModuleNetwork::owner)
            .filter(owner -> owner.module().equals(each.flow().callee()))
            .flatMap(owner -> targets.getOrDefault(owner, List.of()).stream())
            .filter(service -> service.service().equals(each.flow().service()))
            .forEach(service ->
                replicas.put(
                    ServiceSite.Replicas.keyOf(each.flow().callee(), service.service()),
                    service.summary(new TreeMap<>())));
      }
    }
    return replicas;
  }

  @Override
  public List<NetworkStatus.Tunnel> tunnels() {
    return report().paths().stream()
        .map(path ->
            new NetworkStatus.Tunnel(
                path.peer(), path.via(), path.state(), path.mtu(), 1L, 100L, 0, 0))
        .toList();
  }

  @Override
  public ConnectionCheck check(ResourceOwner owner, ConnectionCheck.Request request, long pid) {
    return new ConnectionCheck(node, List.of());
  }

  @Override
  public List<DoctorFinding> diagnose() {
    return List.of();
  }

  private String key(int number) {
    return Digests.ofParts(node, Integer.toString(number)).substring(0, 43) + "=";
  }
}
