package dev.muster.world.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Folder;
import dev.muster.compose.load.LoadedModule;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.placement.DrainAdmin;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.model.NameValidator;
import dev.muster.model.Words;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.network.MeshNetwork;
import dev.muster.model.network.NetworkChange;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.Condition;
import dev.muster.model.state.Node;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DrainResult;
import dev.muster.model.view.UpRequest;
import dev.muster.world.wiring.WiringScenario;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;

/** A scenario with modules that Muster places, on the nodes {@code a} to {@code e}. */
public abstract class PlacementScenario extends WiringScenario {
  /** The silence after which a node is unreachable, and the grace period of these scenarios. */
  protected static final Duration UNTIL_LOST = Duration.ofSeconds(15 + 30);

  @Override
  protected String[] nodes() {
    return new String[] {"a", "b", "c", "d", "e"};
  }

  @BeforeEach
  void giveNodesAddressesAndAShortGrace() {
    for (String node : nodes()) {
      edit(node, known -> known.reachedBy(known.recipient(), address(node)));
    }
    world.controller().drains().setGrace(new MeshAdminRequest.SetGrace(30L, false));
  }

  protected void usePrivateNetwork() {
    Stream.of(nodes()).forEach(node -> world.node(node).network.obstacle = null);
    world.pass(seconds(2));
    world
        .controller()
        .networkAdmin()
        .change(
            new NetworkChange(null, null, false, false, false, false)
                .withMode(MeshNetwork.Mode.PRIVATE));
    world.pass(seconds(2));
  }

  static String address(String node) {
    return "192.0.2." + (int) node.charAt(0);
  }

  void edit(String node, UnaryOperator<Node> change) {
    NodeRegistry registry = world.controller().registry();
    registry.enrol(change.apply(registry.fleet().node(node).node()));
  }

  void label(String key, String value, String... nodes) {
    for (String node : nodes) {
      edit(node, known -> known.withLabels(new TreeMap<>(Map.of(key, value))));
    }
  }

  protected ChangeResult submitAny(
      String module, String compose, int count, DryRunAndOverrides consent, String... among) {
    return submit(module, compose, count, false, consent, among);
  }

  protected ChangeResult submit(
      String module,
      String compose,
      Integer count,
      boolean spread,
      DryRunAndOverrides consent,
      String... among) {
    LoadedModule loaded = new Folder(world.root().resolve(module)).compose(compose).load();
    return world
        .controller()
        .changes()
        .up(
            NameValidator.DEFAULT_ORG,
            new UpRequest(
                loaded.template(),
                loaded.secrets(),
                loaded.logins(),
                "a",
                List.of(among),
                count,
                spread,
                false,
                false,
                false,
                false,
                null,
                null,
                false,
                consent));
  }

  protected void upAny(String module, String compose, int count, String... among) {
    passes(submitAny(module, compose, count, ASKED, among));
  }

  /** Where the controller wants it. */
  protected List<String> placed(String module) {
    return world.controller().reports().modules(NameValidator.DEFAULT_ORG).modules().stream()
        .filter(row -> row.name().equals(module))
        .findFirst()
        .orElseThrow()
        .nodes();
  }

  /** Where it really runs, whether or not the controller can see that. */
  protected List<String> runsOn(String module) {
    return Stream.of(nodes())
        .filter(node ->
            world.node(node).runtime.observe()
                    instanceof RuntimeObservation.Seen(List<ReplicaInstance> all)
                && all.stream()
                    .anyMatch(each -> each.running() && each.owner().module().equals(id(module))))
        .toList();
  }

  protected void cutOff(String... nodes) {
    Stream.of(nodes).forEach(node -> world.node(node).linked = false);
  }

  void bringBack(String... nodes) {
    Stream.of(nodes).forEach(node -> world.node(node).linked = true);
    world.pass(seconds(6));
  }

  /** Cuts the nodes off, and waits out the grace period and whatever moves then. */
  protected void lose(String... nodes) {
    cutOff(nodes);
    world.pass(UNTIL_LOST.plusSeconds(1));
    settle();
  }

  /** As the command does: to the end. */
  protected DrainResult drain(String node) {
    DrainAdmin drains = world.controller().drains();
    drains.drain(node, new MeshAdminRequest.Drain(false));
    world.passUntil(() -> drains.progress(node).outcome() != ChangeOutcome.ACCEPTED);
    world.pass(seconds(2));
    return drains.progress(node);
  }

  void undrain(String node) {
    world.controller().drains().undrain(node, new MeshAdminRequest.Drain(false));
    world.pass(seconds(1));
  }

  protected Condition condition(String id) {
    assertThat(world.conditions()).contains(id);
    return world.status().conditions().stream()
        .filter(each -> each.id().equals(id))
        .findFirst()
        .orElseThrow();
  }

  /** What each deployment was for and how it ended, oldest first. */
  List<String> story(String module) {
    return world.controller().deployments().history(id(module)).deployments().reversed().stream()
        .map(each -> each.cause() + " " + Words.of(each.state()))
        .toList();
  }

  static String reserving(String reservations, String... keys) {
    return web(
        "V: 1",
        "deploy: {resources: {reservations: {" + reservations + "}}}",
        String.join("\n", keys));
  }

  protected void remove(String node) {
    cutOff(node);
    ControllerAssembly.access(
            world.store(),
            world.controller(),
            ControllerAddresses.NONE,
            null,
            () -> world.now().wall())
        .nodes()
        .remove(node, new MeshAdminRequest.RemoveNode(true, false));
    world.pass(seconds(2));
  }
}
