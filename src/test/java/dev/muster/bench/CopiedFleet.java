package dev.muster.bench;

import dev.muster.api.client.ApiClient;
import dev.muster.api.server.ApiServer;
import dev.muster.api.server.QuietHost;
import dev.muster.compose.Folder;
import dev.muster.controller.ControllerServices;
import dev.muster.controller.access.callers.ControllerAddresses;
import dev.muster.controller.data.RepositoryClient;
import dev.muster.controller.state.WiringUpdater;
import dev.muster.daemon.server.ControllerAssembly;
import dev.muster.link.Downlink;
import dev.muster.link.Message;
import dev.muster.model.NameValidator;
import dev.muster.model.access.ConsoleSignInMessages;
import dev.muster.model.plan.Order;
import dev.muster.model.report.NodeReport;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Installation;
import dev.muster.model.state.LastReport;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import dev.muster.model.wiring.ProviderLink;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.model.wiring.WiredModule;
import dev.muster.store.Tx;
import dev.muster.support.Json;
import dev.muster.support.Randoms;
import dev.muster.support.SafeFiles;
import dev.muster.world.World;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The real controller, store and API with a large fleet, made in seconds: one real engine installs
 * the modules, and its orders and its report are copied to every other node. The loop then stands
 * still, as it nearly does in a fleet at rest.
 */
final class CopiedFleet implements AutoCloseable {
  private static final String FIRST = Crowd.name(0);
  private static final String TOKEN = Randoms.id();

  private final Path root = Files.createTempDirectory("muster-copies");
  private final World world = new World(root, FIRST);
  private final ApiServer server;

  private static final class Deaf implements Downlink {
    @Override
    public void listen(BiConsumer<String, Message> receiver) {}

    @Override
    public void send(String node, Message message) {}

    @Override
    public boolean isUp() {
      return true;
    }
  }

  CopiedFleet(int size) throws IOException {
    ScaleBenchmark.modules()
        .forEach((name, compose) ->
            world.verdict(
                world.submit(
                    new Folder(root.resolve(name)).compose(compose),
                    List.of(FIRST),
                    DryRunAndOverrides.PLAIN)));
    NodeState original = world.controller().registry().fleet().node(FIRST);
    world.stopController();

    SortedSet<String> names =
        IntStream.range(0, size)
            .mapToObj(Crowd::name)
            .collect(Collectors.toCollection(TreeSet::new));
    ControllerServices controller =
        ControllerAssembly.services(
            world.store(),
            new Deaf(),
            ControllerAddresses.NONE,
            world::now,
            () -> {},
            RepositoryClient.RESTIC,
            Thread::startVirtualThread);
    names.forEach(name ->
        controller
            .registry()
            .enrol(
                new Node(
                    name,
                    original.node().recipient(),
                    "10.0.0.1",
                    new TreeMap<>(Map.of("crowd", "yes")))));
    world
        .store()
        .update(tx -> {
          tx.modules().installations(NameValidator.DEFAULT_ORG).stream()
              .filter(each -> !each.module().name().equals(ScaleBenchmark.DIRECTORY))
              .forEach(each -> spread(tx, each, names));
          WiringUpdater.resolve(tx, world.now().wall());
        });
    for (String name : names) {
      controller
          .listener()
          .receive(name, new Message.Report(reportOf(original.lastReport(), name)));
    }
    controller.loop().step(world.now());
    server =
        new ApiServer(
            controller,
            ControllerAssembly.access(
                world.store(), controller, ControllerAddresses.NONE, null, InstantSource.system()),
            new QuietHost(),
            TOKEN,
            null);
  }

  String link() {
    return server.url()
        + "/#/default?code="
        + new ApiClient(server.url(), TOKEN)
            .post(
                "/v1/orgs/default/console/invitations",
                new ConsoleSignInMessages.Wanted(false),
                ConsoleSignInMessages.Invitation.class)
            .code();
  }

  private static void spread(Tx tx, Installation installation, SortedSet<String> names) {
    ModuleState before = tx.modules().load(installation);
    Order order = before.assignments().get(FIRST).order();
    ResolvedWiring wired = installation.inputs().wired();
    SortedMap<String, Assignment> assignments = new TreeMap<>();
    SortedMap<String, SortedMap<String, ProviderLink>> links = new TreeMap<>();
    for (String name : names) {
      assignments.put(
          name,
          new Assignment(Json.read(Json.text(order).replace(FIRST, name), Order.class), true));
      if (!wired.links().isEmpty()) {
        links.put(name, wired.on(FIRST));
      }
    }
    DeploymentInputs inputs =
        installation.inputs().withNodes(names).withWired(new ResolvedWiring(links, wired.mesh()));
    tx.modules()
        .save(before, new ModuleState(installation.passing(inputs), assignments, List.of(), null));
    tx.wiring()
        .wiredModule(installation.module())
        .ifPresent(party ->
            tx.wiring()
                .save(
                    new WiredModule(
                        party.module(),
                        party.installation(),
                        names,
                        party.declared(),
                        party.unsupplied(),
                        null)));
  }

  /** From a later run of the engine, so that it is newer than what has been heard. */
  private static NodeReport reportOf(LastReport heard, String node) {
    ObjectNode report = Json.MAPPER.valueToTree(heard.report());
    report.set("health", Json.MAPPER.valueToTree(heard.statement()));
    report.findValues("stamp").forEach(stamp -> ((ObjectNode) stamp).put("run", 100));
    if (!node.equals(FIRST)) {
      report
          .findValues("assignments")
          .forEach(list ->
              ((ArrayNode) list)
                  .removeIf(each ->
                      each.at("/owner/module/name").asString().equals(ScaleBenchmark.DIRECTORY)));
    }
    return Json.read(report.toString().replace(FIRST, node), NodeReport.class);
  }

  @Override
  public void close() throws IOException {
    server.close();
    world.close();
    SafeFiles.deleteTree(root);
  }
}
