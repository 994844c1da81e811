package dev.muster.model.network;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ResourceOwner;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One node's part of the private network.
 *
 * @param block see {@link NodeAddresses}
 * @param key the public key by which its peers know it
 * @param keyGeneration it makes a new key if its newest is of a lower one
 * @param revokedKeys null unless the controller has been restored, and may not know all flows. The
 *     node then keeps its flows and peers, except the peers with these keys
 */
@GenerateWithMethods
public record NetworkPlan(
    String range,
    String block,
    String key,
    int keyGeneration,
    List<ModuleNetwork> modules,
    List<PlannedFlow> flows,
    List<NetworkPeer> peers,
    @Nullable List<String> revokedKeys)
    implements NetworkPlanBuilder.With {

  public NodeAddresses addresses() {
    return NodeAddresses.of(block);
  }

  /** Whether the node needs no device, rule or server. */
  public boolean isEmpty() {
    return modules.isEmpty() && peers.isEmpty() && flows.isEmpty();
  }

  public Optional<ModuleNetwork> of(ResourceOwner owner) {
    return modules.stream().filter(each -> each.owner().equals(owner)).findFirst();
  }

  public Optional<NetworkPeer> peer(String node) {
    return peers.stream().filter(each -> each.node().equals(node)).findFirst();
  }

  /** Every address and subnet that it names. */
  public Stream<String> ranges() {
    return Stream.of(
            Stream.of(block),
            modules.stream().flatMap(each -> each.ranges().stream()),
            peers.stream().map(NetworkPeer::block),
            flows.stream()
                .flatMap(each ->
                    Stream.concat(
                        Stream.of(each.address(), each.ingress()), each.sources().stream())))
        .flatMap(ranges -> ranges);
  }

  /** The address of each flow that takes new connections, by its id. */
  public SortedMap<String, String> openFlows() {
    SortedMap<String, String> open = new TreeMap<>();
    flows.stream()
        .filter(each -> each.state() != PlannedFlow.State.CLOSING)
        .forEach(each -> open.put(each.flow().id(), each.address()));
    return open;
  }

  /**
   * The plan that a node goes on with. No plan is never an order to cut running modules off.
   *
   * @param unplanned the assignments that run with no order, and so keep their addresses
   */
  public static @Nullable NetworkPlan following(
      @Nullable NetworkPlan last, @Nullable NetworkPlan next, Predicate<ResourceOwner> unplanned) {
    return last == null || last.isEmpty()
        ? next
        : next == null ? last : next.keeping(last, unplanned);
  }

  private NetworkPlan keeping(NetworkPlan last, Predicate<ResourceOwner> unplanned) {
    NetworkPlan kept =
        withModules(
            plus(
                modules,
                last.modules.stream().filter(each -> unplanned.test(each.owner())),
                ModuleNetwork::owner));
    List<String> revoked = revokedKeys;
    return revoked == null
        ? kept
        : kept.withFlows(
                plus(
                    flows,
                    last.flows.stream().filter(each -> each.state() != PlannedFlow.State.CLOSING),
                    PlannedFlow::flow))
            .withPeers(
                plus(
                    peers,
                    last.peers.stream().filter(each -> !revoked.contains(each.key())),
                    NetworkPeer::node));
  }

  private static <T> List<T> plus(List<T> first, Stream<T> more, Function<T, Object> key) {
    Map<Object, T> all = new LinkedHashMap<>();
    Stream.concat(first.stream(), more).forEach(each -> all.putIfAbsent(key.apply(each), each));
    return List.copyOf(all.values());
  }
}
