package dev.muster.daemon.node;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NODE_EXISTS;
import static dev.muster.model.ProblemCode.NODE_IN_USE;
import static dev.muster.model.ProblemCode.OTHER_MESH;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.daemon.upgrade.NodeUpgrader;
import dev.muster.engine.Engine;
import dev.muster.engine.NodeIdentity;
import dev.muster.engine.copy.HostDataTools;
import dev.muster.engine.disk.FileEngineDisk;
import dev.muster.engine.docker.DockerRuntime;
import dev.muster.engine.firewall.FirewallSync;
import dev.muster.engine.haproxy.HaProxy;
import dev.muster.engine.network.LinuxNetwork;
import dev.muster.engine.process.ProcessRuntime;
import dev.muster.engine.runtime.BootAndSecretsSetupCheck;
import dev.muster.engine.runtime.EngineUpgrader;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.PortProxy;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.ShippedFiles;
import dev.muster.engine.upkeep.LogArchive;
import dev.muster.engine.upkeep.UpkeepThread;
import dev.muster.home.Home;
import dev.muster.home.NodeIdentityFile;
import dev.muster.home.StartAtBootCheck;
import dev.muster.link.Uplink;
import dev.muster.link.stream.StreamConnector;
import dev.muster.model.Digests;
import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.support.AgeKey;
import dev.muster.support.LoopThread;
import dev.muster.support.ProcessId;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Runs this machine's engine on its own thread, with the real runtimes. */
public final class EngineBootstrap implements AutoCloseable {
  private final Home home;
  private final NodeIdentityFile settings;
  private final AgeKey key;
  private final Path folder;
  private final TmpfsRuntimeFolder memory;
  private final Map<String, String> environment;
  private final LoopThread loop = new LoopThread("engine");
  private final List<ReplicaRuntime> runtimes = new ArrayList<>();
  private @Nullable PortProxy front;
  private @Nullable UpkeepThread upkeep;
  private @Nullable FirewallSync firewall;
  private @Nullable LinuxNetwork network;

  public EngineBootstrap(Home home, String mesh, String name, Map<String, String> given)
      throws IOException {
    this.home = home;
    key = keyOf(home);
    folder = home.engine();
    memory =
        new TmpfsRuntimeFolder("muster-" + Digests.ofParts(mesh, key.recipient()).substring(0, 20));
    String lastDockerHost = NodeIdentityFile.of(home).map(NodeIdentityFile::dockerHost).orElse("");
    settings = new NodeIdentityFile(mesh, name, given.getOrDefault("DOCKER_HOST", lastDockerHost));
    environment = new HashMap<>(given);
    environment.compute(
        "DOCKER_HOST", (_, _) -> settings.dockerHost().isEmpty() ? null : settings.dockerHost());
  }

  /** A controller's engine. With no {@code name} it keeps its last, or takes the host name. */
  public static EngineBootstrap ofController(
      Home home, String mesh, @Nullable String name, Map<String, String> given) throws IOException {
    Optional<NodeIdentityFile> last = NodeIdentityFile.of(home);
    if (last.isPresent() && !last.get().mesh().equals(mesh)) {
      throw Problem.of(
              OTHER_MESH,
              "the engine in " + home.engine() + " belongs to another mesh than this store")
          .withHint("Put that mesh's store back, or use another MUSTER_HOME.")
          .exception();
    }
    return new EngineBootstrap(
        home,
        mesh,
        requireNonNullElse(name, last.isPresent() ? last.get().node() : hostName()),
        given);
  }

  public static Problem nameIsTaken(String node) {
    return Problem.of(NODE_EXISTS, "another machine of this mesh is called " + node)
        .withHint("Give this one another name with --node NAME.");
  }

  public static Problem keepsItsName(String node) {
    return Problem.of(
            NODE_IN_USE,
            "this machine has modules or their data as the node "
                + node
                + ", and so stays that node")
        .withHint(
            "Leave out --node and --no-node, or first remove them with `muster down MODULE"
                + " --purge`.");
  }

  public static AgeKey keyOf(Home home) throws IOException {
    return AgeKey.loadOrCreate(SafeFiles.privateDirectory(home.engine()).resolve("node.key"));
  }

  /** Records this engine's mesh, name and Docker host in the home. */
  public void remember() throws IOException {
    if (!NodeIdentityFile.of(home).equals(Optional.of(settings))) {
      Home.write(home.nodeFile(), settings);
    }
  }

  public String name() {
    return settings.node();
  }

  public String dockerHost() {
    return settings.dockerHost();
  }

  public String recipient() {
    return key.recipient();
  }

  /** For a controller's engine. */
  public void start(Uplink link, StreamConnector streams) throws IOException {
    run(link, assemble(link, streams, EngineUpgrader.NONE));
  }

  public void start(Uplink link, StreamConnector streams, NodeUpgrader upgrader)
      throws IOException {
    Engine engine = assemble(link, streams, upgrader);
    upgrader.connect(engine.controller(), loop::wake);
    run(link, engine);
  }

  private Engine assemble(Uplink link, StreamConnector streams, EngineUpgrader upgrader)
      throws IOException {
    network = new LinuxNetwork(context("network"), loop::wake);
    DockerRuntime docker = new DockerRuntime(context("docker"), network);
    network.start(docker.networking());
    ProcessRuntime processes = new ProcessRuntime(context("processes"));
    runtimes.addAll(List.of(docker, processes));
    ShippedFiles shipments = new ShippedFiles(folder.resolve("shipped"));
    front = new HaProxy(context("haproxy"));
    front.watch(loop::wake);
    firewall = new FirewallSync(context("firewall"));
    firewall.watch(loop::wake);
    LogArchive logs = new LogArchive(folder.resolve("logs"));
    upkeep = new UpkeepThread(home.root(), docker.images().pruner(), logs, loop::wake);
    return new Engine(
        new NodeIdentity(settings.mesh(), settings.node(), key),
        new FileEngineDisk(folder, key),
        new NodeRuntimes(
            List.copyOf(runtimes),
            docker.images(),
            shipments,
            front,
            firewall,
            network,
            new HostDataTools(
                context("data"),
                Map.of(
                    RuntimeKind.DOCKER, docker.storage(), RuntimeKind.PROCESS, processes.storage()),
                List.copyOf(runtimes),
                shipments),
            new Setup(),
            logs,
            upkeep,
            upgrader),
        link,
        streams,
        Executors.newVirtualThreadPerTaskExecutor(),
        loop::wake,
        ProcessId.bootId(),
        LoopThread.now());
  }

  private void run(Uplink link, Engine engine) {
    runtimes.forEach(runtime -> runtime.watch(loop::wake));
    link.listen(engine::receive);
    loop.start(engine::step);
    requireNonNull(upkeep).start();
  }

  private final class Setup implements BootAndSecretsSetupCheck {
    @Override
    public Optional<Problem> bootObstacle() {
      return StartAtBootCheck.obstacle(home, environment);
    }

    @Override
    public Optional<Problem> secretsObstacle() {
      return memory.obstacle();
    }
  }

  private NodeContext context(String runtime) throws IOException {

    Path state = SafeFiles.privateDirectory(folder.resolve(runtime));
    return new NodeContext(
        settings.mesh(), settings.node(), state, memory.partFor(runtime), environment);
  }

  public static String hostName() throws IOException {
    String host =
        Files.readString(Path.of("/proc/sys/kernel/hostname")).strip().toLowerCase(Locale.ROOT);
    String name = host.split("\\.", 2)[0].replaceAll("[^a-z0-9_-]", "-");
    return NameValidator.isValid(name) ? name : "local";
  }

  @Override
  public void close() {
    loop.close();
    Optional.ofNullable(upkeep).ifPresent(UpkeepThread::close);
    runtimes.forEach(ReplicaRuntime::close);
    Optional.ofNullable(front).ifPresent(PortProxy::close);
    Optional.ofNullable(firewall).ifPresent(FirewallSync::close);
    Optional.ofNullable(network).ifPresent(LinuxNetwork::close);
    memory.deleteIfEmpty(List.of("docker", "network", "processes", "haproxy"));
  }
}
