package dev.muster.world.placement;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.network.NetworkChange;
import dev.muster.model.network.NetworkPeer;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.network.Subnet;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.WiringChoice;
import dev.muster.world.fake.FakeNetwork;
import dev.muster.world.restore.Backup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the controller plans for the private network. */
class PrivateNetworkTest extends PlacementScenario {
  private static final String PAGES =
      "x-muster: {provides: {pages: {service: web, port: 80}}}\n" + web("");
  private static final String APP = consumer("pages: ", "${PAGES_HOST}:${PAGES_PORT}");
  private static final String PROXY =
      """
      x-muster: {provides: {route: {service: proxy, takes: {host: {type: host}}, routes: true, apply: [load]}}}
      services: {proxy: {image: caddy, deploy: {update_config: {monitor: 0s}}}}
      """;
  private static final String SHOP =
      consumer("route: {with: {host: shop.example, service: web, port: 80}}", "1");

  @BeforeEach
  void letEveryNodeJoin() {
    Stream.of(nodes()).forEach(node -> network(node).obstacle = null);
    world.pass(seconds(1));
    change(change -> change.withMode(MeshNetwork.Mode.PRIVATE));
  }

  @Test
  void aNodeHasOnlyThePeersAndFlowsThatItNeeds() {
    install("pages", PAGES, "a");
    install("app", APP, "b", "c");
    install("other", web(""), "d");

    assertThat(Stream.of(nodes()).map(this::peers))
        .containsExactly(List.of("b", "c"), List.of("a"), List.of("a"), List.of(), List.of());
    assertThat(network("b").plan.flows()).hasSize(1);
    assertThat(network("e").plan.isEmpty()).isTrue();
    assertThat(values("b"))
        .isEqualTo(values("c"))
        .singleElement()
        .asString()
        .matches("10\\.6[4-7]\\.[\\d.]+:80");
    assertThat(world.node("a").front.open())
        .allMatch(listener -> listener.startsWith("127.0.0.1:"));

    passes(operate("app", new ModuleOperation.Down(true), ASKED));
    world.pass(seconds(20));
    assertThat(peers("a")).isEmpty();
    assertThat(network("b").plan.isEmpty()).isTrue();
  }

  @Test
  void aProviderThatMovesRestartsNoConsumerAndStopsOnlyOnceItIsNoLongerDialled() {
    install("pages", PAGES, "a");
    install("app", APP, "b");
    world.node("b").runtime.journal.clear();
    world.betweenSteps = () -> assertThat(world.node(dialled("b")).runtime.running()).isNotEmpty();

    passes(submit("pages", PAGES, FORCE, "c"));

    assertThat(dialled("b")).isEqualTo("c");
    assertThat(world.node("a").runtime.running()).isEmpty();
    assertThat(world.node("b").runtime.journal).isEmpty();
  }

  @Test
  void whatWouldCrossInClearIsRefusedUntilThatIsAllowed() {
    network("b").obstacle = FakeNetwork.absent("b").obstacle;
    world.pass(seconds(1));
    install("pages", PAGES, "a");
    install("proxy", PROXY, "a");

    for (String module : List.of(APP, SHOP)) {
      Problem problem = refusal(() -> submit("app", module, ASKED, "b"));
      assertThat(problem.message())
          .endsWith(
              "would not be encrypted, because b cannot join the private network: it lacks wireguard-tools");
      assertThat(problem.fixes()).containsExactly("muster network plain");
    }

    change(change -> change.withMode(MeshNetwork.Mode.PLAIN));
    install("app", APP, "b");
    assertThat(values("b")).singleElement().asString().startsWith(address("a") + ":");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void nodesThatShareAMachineNeedNothing() {
    network("b").machine = "a";
    world.pass(seconds(1));
    install("pages", PAGES, "a");
    install("app", APP, "b");

    assertThat(network("b").plan).isNull();
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aDeadTunnelTriesEachRelayAndOneThatWorksStays() {
    network("a").reaches = peer -> !peer.node().equals("b") || "d".equals(peer.via());
    network("b").reaches = peer -> !peer.node().equals("a") || "d".equals(peer.via());
    install("pages", PAGES, "a");
    install("app", APP, "b");
    world.startController();
    world.pass(Duration.ofMinutes(10));

    assertThat(network("b").plan.peer("a").orElseThrow().via()).isEqualTo("d");
    assertThat(peers("d")).containsExactly("a", "b");
    assertThat(network("d").plan.flows()).isEmpty();
    assertThat(peers("c")).isEmpty();
    assertThat(world.conditions()).isEmpty();

    Stream.of("a", "b").forEach(node -> network(node).reaches = _ -> true);
    change(change -> change.withRetry(true));
    assertThat(peers("d")).isEmpty();
  }

  @Test
  void noConsumerPassesOverADeadTunnel() {
    Stream.of("a", "b")
        .forEach(node -> network(node).reaches = peer -> !Set.of("a", "b").contains(peer.node()));
    install("pages", PAGES, "a");
    install("proxy", PROXY, "a");

    for (String module : List.of(APP, SHOP)) {
      assertThat(world.verdict(submit("app", module, ASKED, "b")).problems())
          .extracting(Problem::code)
          .containsExactly("path-dead");
    }
    assertThat(world.node("b").runtime.running()).isEmpty();
  }

  @Test
  void aKeyChangesOnlyWhenAllOfItsPeersCanBeTold() {
    install("pages", PAGES, "a");
    install("app", APP, "b");
    String old = network("a").report().key();
    world.node("b").linked = false;
    world.pass(seconds(20));

    change(change -> change.withRotate(true));
    assertThat(network("a").report().key()).isEqualTo(old);

    world.node("b").linked = true;
    world.pass(seconds(10));
    assertThat(network("b").plan.peer("a").orElseThrow().key())
        .isEqualTo(network("a").report().key())
        .isNotEqualTo(old);
  }

  @Test
  void aRouteMovesOntoThePrivateNetworkBeforeItsHostPortCloses() {
    List<String> told = new ArrayList<>();
    world.node("a").runtime.programs =
        (_, _, stdio) -> {
          told.add(new String(stdio.in().readAllBytes(), UTF_8));
          return 0;
        };
    change(change -> change.withMode(MeshNetwork.Mode.PLAIN));
    install("proxy", PROXY, "a");
    install("shop", SHOP, "b");
    world.betweenSteps =
        () -> {
          String upstream = told.getLast().replaceAll("(?s).*upstreams=([^\n]*).*", "$1");
          assertThat(upstream.startsWith("10.") || world.node("b").front.open().contains(upstream))
              .as(upstream)
              .isTrue();
        };

    change(change -> change.withMode(MeshNetwork.Mode.PRIVATE));

    assertThat(told.getLast()).containsPattern("upstreams=10\\.[\\d.]+:80\ncheck=");
    assertThat(world.node("b").front.open())
        .noneMatch(listener -> listener.startsWith(address("b")));
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aRestoreCutsNothingOffThatTheBackupLacks() {
    install("pages", PAGES, "a");
    Backup backup = Backup.of(world);
    install("app", APP, "b");
    List<String> address = values("b");

    backup.restoreIn(world);
    world.pass(Duration.ofMinutes(1));
    assertThat(dialled("b")).isEqualTo("a");
    assertThat(network("a").plan.flows()).isEqualTo(network("b").plan.flows());
    assertThat(peers("a")).containsExactly("b");

    passes(submit("app", APP, FORCE, "b"));
    assertThat(values("b")).isEqualTo(address);
  }

  @Test
  void addressesAvoidEveryNodesRoutesAndALaterOverlapIsNamed() {
    network("e").routes = List.of("10.72.0.0/13", "10.80.0.0/12", "10.96.0.0/11");
    world.pass(seconds(1));
    install("app", web(""), nodes());
    assertThat(Stream.of(nodes()).flatMap(node -> network(node).plan.ranges()))
        .allMatch(range -> Subnet.of("10.64.0.0/13").contains(Subnet.of(range)));
    assertThat(world.conditions()).isEmpty();

    network("a").routes = List.of("10.0.0.0/8");
    world.pass(seconds(1));
    assertThat(world.conditions()).containsExactly("network.a.overlap");

    change(change -> change.withRange("172.20.0.0/14"));
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aNewRangeHasToBeForcedOnceProvidersAreInUse() {
    install("pages", PAGES, "a");
    install("app", APP, "b");

    assertThat(refusal(() -> change(change -> change.withRange("172.20.0.0/14"))).code())
        .isEqualTo("network-in-use");
    assertThat(refusal(() -> change(change -> change.withRange("127.0.0.0/8"))).code())
        .isEqualTo("invalid-address");
    change(change -> change.withRange("172.20.0.0/14").withForce(true));

    assertThat(values("b")).singleElement().asString().startsWith("172.20.");
  }

  @Test
  void processesThatUseOneServiceOnTwoNodesGetTwoAddresses() {
    String onHost = APP.replace("image: app", "image: app\n    network_mode: host");
    install("pages", PAGES, "a", "b");
    passes(choose(new WiringChoice.Pin("c", "pages", "a", "pages", "one"), FORCE));
    passes(choose(new WiringChoice.Pin("c", "pages", "b", "pages", "two"), FORCE));
    install("one", onHost, "c");
    install("two", onHost, "c");

    assertThat(values("c")).hasSize(2).doesNotHaveDuplicates();
  }

  private void change(UnaryOperator<NetworkChange> change) {
    world
        .controller()
        .networkAdmin()
        .change(change.apply(new NetworkChange(null, null, false, false, false, false)));
    settle();
    world.pass(seconds(2));
  }

  private FakeNetwork network(String node) {
    return world.node(node).network;
  }

  private List<String> peers(String node) {
    return network(node).plan.peers().stream().map(NetworkPeer::node).toList();
  }

  /** The node that gets the new connections of this one's only consumer. */
  private String dialled(String node) {
    return network(node).plan.flows().stream()
        .min(Comparator.comparing(PlannedFlow::state))
        .filter(each -> each.state() != PlannedFlow.State.CLOSING)
        .orElseThrow()
        .flow()
        .to();
  }

  @Test
  void aThirdNameServerIsNotDroppedQuietly() {
    assertThat(
            submit("app", web("", "dns: [192.0.2.1, 192.0.2.2, 192.0.2.3]"), ASKED, "a").warnings())
        .extracting(Problem::code)
        .contains("name-server-unused");
  }

  @Test
  void aNodeWhoseRulesAreNotInForceGetsNoRelay() {
    install("pages", PAGES, "a");
    install("app", APP, "b");
    network("a").trouble = Problem.of(ProblemCode.NETWORK_BROKEN, "nft fails");
    network("a").reaches = peer -> !peer.node().equals("b");
    network("b").reaches = peer -> !peer.node().equals("a");
    world.pass(seconds(30));
    assertThat(network("a").plan.peers()).extracting(NetworkPeer::via).containsOnlyNulls();
  }
}
