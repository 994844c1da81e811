package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.support.SafeFiles;
import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.DockerRelease;
import dev.muster.testbed.TestHost;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestNetwork;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** A controller and the machines that join it, on a network that leads nowhere else. */
public final class Fleet implements AutoCloseable {
  /** Deployments take nodes in the order of their names, and so in this one. */
  public static final String CORE = "core";

  public static final String EAST = "east";
  public static final String WEST = "west";

  private static final String WEBHOOK =
      """
      import http.server
      class Hook(http.server.BaseHTTPRequestHandler):
          def do_POST(self):
              print(self.rfile.read(int(self.headers["Content-Length"])).decode(), flush=True)
              self.send_response(204)
              self.end_headers()
      http.server.HTTPServer(("127.0.0.1", 8099), Hook).serve_forever()
      """;

  /** What the machines are. */
  public enum Kind {
    /** Each is a test host with a Docker engine of its own. */
    CONTAINERS,
    /** All share the loopback address of one test host, and have no Docker. */
    PROCESSES
  }

  private final Kind kind;
  private final TestNetwork network = TestNetwork.create();
  private final Map<String, Machine> machines = new LinkedHashMap<>();

  /** A fleet of one machine, on which nothing runs yet. */
  public Fleet(Kind kind) {
    this.kind = kind;
    add(CORE);
  }

  /** A controller that is the node {@link #CORE}, with {@link #EAST} and {@link #WEST} joined. */
  public static Fleet ofThree(Kind kind) {
    return ofThree(kind, _ -> {});
  }

  /** {@code prepare} gets each machine before Muster first runs on it. */
  public static Fleet ofThree(Kind kind, Consumer<Machine> prepare) {
    Fleet fleet = new Fleet(kind);
    prepare.accept(fleet.core());
    fleet.serve(fleet.core(), "--node", CORE);
    for (String name : List.of(EAST, WEST)) {
      prepare.accept(fleet.add(name));
      fleet
          .machine(name)
          .join(fleet.token(name, "--label", "role=edge", "--label", "side=" + name));
    }
    fleet.awaitReady(CORE, EAST, WEST);
    return fleet;
  }

  public Kind kind() {
    return kind;
  }

  /** The controller's machine. */
  public Machine core() {
    return machine(CORE);
  }

  /** The operator's commands. */
  public Muster muster() {
    return core().muster();
  }

  public Machine machine(String name) {
    return requireNonNull(machines.get(name));
  }

  /**
   * Adds a machine that has not joined. {@link #EAST} has the old Docker, and all others today's.
   */
  public Machine add(String name) {
    return add(name, name.equals(EAST) ? DockerRelease.OLD : DockerRelease.CURRENT);
  }

  public Machine add(String name, DockerRelease release) {
    Machine machine;
    if (kind == Kind.CONTAINERS) {
      TestHost host = network.addHost();
      machine = new Machine(name, host, host.address(), DockerHost.startOn(host, release));
      TestImages.busybox(machine.docker());
    } else {
      TestHost host = machines.isEmpty() ? network.addHost() : core().host();
      machine = new Machine(name, host, "127.0.0.1", null);
    }
    machines.put(name, machine);
    return machine;
  }

  /** Adds a machine that has a test host to itself, and no Docker. */
  public Machine addApart(String name) {
    return addWithoutDocker(name, network.addHost());
  }

  public Machine addBehindNat(String name) {
    return addWithoutDocker(name, network.addHostBehindNat());
  }

  public Process capture(Path file) {
    return network.capture(file);
  }

  private Machine addWithoutDocker(String name, TestHost host) {
    machines.put(name, new Machine(name, host, host.address(), null));
    return machine(name);
  }

  /** Runs {@code serve} at the machine's address, and waits until it answers. */
  public void serve(Machine machine, String... flags) {
    String at = machine.address();
    List<String> serve =
        List.of("serve", "--listen", at + ":7400", "--bus-listen", at + ":7422", "--address", at);
    machine.start(Commands.join(serve, flags).toArray(String[]::new));
    awaitController(machine);
  }

  public void join(Machine machine) {
    machine.join(token(machine.name()));
    awaitReady(machine.name());
  }

  public String token(String node, String... flags) {
    String[] command = Commands.join(List.of("node", "add", node), flags).toArray(String[]::new);
    return muster().ok(command).out().strip();
  }

  /** Starts a machine's daemon again with no flag, as a unit would at boot. */
  public void restart(String name) {
    if (name.equals(CORE)) {
      core().start("serve");
      awaitController(core());
    } else {
      machine(name).start("node", "run");
    }
  }

  /** The {@code nats-server} on the controller's host, whoever its parent is by now. */
  Optional<ProcessHandle> bus() {
    return Commands.output("ip", "netns", "pids", core().host().namespace())
        .lines()
        .flatMap(pid -> ProcessHandle.of(Long.parseLong(pid)).stream())
        .filter(process -> process.info().command().orElse("").endsWith("/nats-server"))
        .findFirst();
  }

  public void cut(String name) {
    network.cut(machine(name).host());
  }

  public void mend(String name) {
    network.mend(machine(name).host());
  }

  /** Mends and starts whatever a test left broken, so that one failure does not cause the next. */
  public void heal() {
    for (String name : List.of(CORE, EAST, WEST)) {
      mend(name);
      if (!machine(name).isUp()) {
        restart(name);
      }
    }
    awaitReady(CORE, EAST, WEST);
  }

  /** Adds a channel whose notifications go to this file. Its server ends with the core's host. */
  public Path addWebhook(Path letters) throws IOException {
    Commands.start(Commands.join(core().host().prefix(), "python3", "-c", WEBHOOK), letters);
    muster().runWithInput("http://127.0.0.1:8099/", "notify", "add", "ops", "webhook").expect(0);
    return letters;
  }

  /** Each node's state, by its name. */
  public Map<String, String> nodes() {
    return Documents.byKey(list("nodes", "node", "ls"), "name", "state");
  }

  public void awaitReady(String... names) {
    eventually()
        .failFast(() -> Stream.of(names).map(this::machine).forEach(Machine::assertUp))
        .untilAsserted(
            () -> assertThat(nodes()).containsAllEntriesOf(Documents.each("ready", names)));
  }

  public List<String> conditions() {
    return list("conditions", "conditions").map(each -> each.path("id").asString()).toList();
  }

  public void assertNoCondition() {
    assertThat(list("conditions", "conditions")).isEmpty();
  }

  /** The kinds of the events about a condition, oldest first. */
  public List<String> eventsOf(String condition) {
    return list("events", "events")
        .filter(event -> event.path("message").asString().startsWith(condition + ":"))
        .map(event -> event.path("kind").asString())
        .toList();
  }

  /** The entries of one list in a command's JSON. */
  public Stream<JsonNode> list(String field, String... command) {
    String[] words = Commands.join(List.of(command), "--json").toArray(String[]::new);
    return muster().ok(words).json().required(field).valueStream();
  }

  static void awaitController(Machine machine) {
    eventually()
        .failFast(machine::assertUp)
        .until(() -> machine.muster().controller().equals(Optional.of(machine.daemon().handle())));
  }

  /** Replicas that still run end with their hosts. */
  @Override
  public void close() throws IOException {
    List<Machine> all = List.copyOf(machines.values()).reversed();
    all.forEach(Machine::stop);
    for (Machine machine : all) {
      machine.closeDocker();
    }
    network.close();
    for (Machine machine : all) {
      SafeFiles.deleteTree(machine.muster().home().getParent());
    }
  }

  @Override
  public String toString() {
    return kind.name().toLowerCase(Locale.ROOT);
  }
}
