package dev.muster.testbed;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real Docker engine on a test host. */
public final class DockerHost implements AutoCloseable {
  private static final Map<DockerRelease, DockerHost> SHARED = new EnumMap<>(DockerRelease.class);

  private final DockerRelease release;
  private final TestHost host;
  private final @Nullable TestNetwork ownNetwork;
  private final Path folder;
  private final List<String> flags;
  private @Nullable Process daemon;

  private DockerHost(
      DockerRelease release, TestHost host, @Nullable TestNetwork ownNetwork, String... flags) {
    this.release = release;
    this.host = host;
    this.ownNetwork = ownNetwork;
    this.flags = List.of(flags);
    try {
      // Not java.io.tmpdir, which may be long: a socket's path ends at 108 bytes.
      folder = Files.createTempDirectory(Path.of("/tmp"), "dockerd");
      Files.writeString(folder.resolve("daemon.json"), release.configuration());
      release.linkClient(folder.resolve("bin"), folder.resolve("client"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Cleanup.atExit(this);
    startDaemon();
  }

  /** The engine that this JVM's tests share. They neither stop nor close it. */
  public static DockerHost shared() {
    return shared(DockerRelease.usual());
  }

  public static synchronized DockerHost shared(DockerRelease release) {
    return SHARED.computeIfAbsent(release, DockerHost::start);
  }

  /** A private engine, on a host and a network of its own, with more flags for {@code dockerd}. */
  public static DockerHost start(String... flags) {
    return start(DockerRelease.usual(), flags);
  }

  public static DockerHost start(DockerRelease release, String... flags) {
    TestNetwork network = TestNetwork.create();
    return new DockerHost(release, network.addHost(), network, flags);
  }

  /** A private engine on a host of the caller's network. */
  public static DockerHost startOn(TestHost host) {
    return startOn(host, DockerRelease.usual());
  }

  public static DockerHost startOn(TestHost host, DockerRelease release) {
    return new DockerHost(release, host, null);
  }

  public DockerRelease release() {
    return release;
  }

  public TestHost host() {
    return host;
  }

  /** The value for {@code DOCKER_HOST}, which works inside and outside the host. */
  public String dockerHost() {
    return "unix://" + folder.resolve("docker.sock");
  }

  /**
   * Picks this engine's client, and points it at the engine and away from the user's own Docker
   * settings.
   */
  public Map<String, String> environment() {
    return Map.of(
        "DOCKER_HOST",
        dockerHost(),
        "DOCKER_CONFIG",
        folder.resolve("client").toString(),
        "PATH",
        folder.resolve("bin") + ":" + System.getenv("PATH"));
  }

  /** The words that, put before a command, run it on this host. */
  public List<String> prefix() {
    return host.prefix();
  }

  /** Runs a program on this host, with {@link #environment}. */
  public Commands.Result run(String... command) {
    return Commands.run(Commands.join(prefix(), command), environment(), "", Commands.LIMIT);
  }

  /** Runs the {@code docker} client, which has to succeed, and returns its standard output. */
  public String docker(String... arguments) {
    return tryDocker(arguments).orFail();
  }

  public Commands.Result tryDocker(String... arguments) {
    return run(Commands.join(List.of("docker"), arguments).toArray(String[]::new));
  }

  /** Starts the {@code docker} client, whose output goes to {@code log}. The caller stops it. */
  public Process startClient(Path log, String... arguments) {
    List<String> command = new ArrayList<>(Commands.join(prefix(), "env"));
    environment().forEach((name, value) -> command.add(name + "=" + value));
    command.add("docker");
    return Commands.start(Commands.join(command, arguments), log);
  }

  /** The body of a successful answer to a GET from this host; else empty. */
  public Optional<String> get(String url) {
    return host.get(url);
  }

  /** Restarts it with one more key in {@code daemon.json}. */
  public void restartWith(String key, Object value) throws IOException {
    stopDaemon();
    Files.writeString(
        folder.resolve("daemon.json"),
        release
            .configuration()
            .replaceFirst("\\{", "{" + Json.text(key) + ":" + Json.text(value) + ","));
    startDaemon();
  }

  public synchronized void startDaemon() {
    List<String> command = new ArrayList<>(prefix());
    command.addAll(release.daemon());
    command.addAll(List.of("--host", dockerHost(), "--shutdown-timeout", "2"));
    command.add("--config-file=" + folder.resolve("daemon.json"));
    command.add("--data-root=" + folder.resolve("data"));
    command.add("--exec-root=" + folder.resolve("x"));
    command.add("--pidfile=" + folder.resolve("pid"));
    command.addAll(flags);
    Path log = folder.resolve("log");
    Process started = Commands.start(command, log);
    daemon = started;
    await()
        .atMost(Commands.LIMIT)
        .until(() -> !started.isAlive() || tryDocker("version").exit() == 0);
    if (!started.isAlive()) {
      throw new AssertionError("dockerd did not start:\n" + Commands.read(log));
    }
  }

  /** Stops the daemon in the ordinary way, which stops its containers. */
  public synchronized void stopDaemon() {
    if (daemon != null) {
      Commands.stop(daemon);
      daemon = null;
    }
  }

  /** Makes the daemon hang: it takes connections and answers none. Containers run on. */
  public void freezeDaemon() {
    signal("-STOP");
  }

  public void thawDaemon() {
    signal("-CONT");
  }

  @Override
  public synchronized void close() throws IOException {
    if (!Cleanup.claim(this)) {
      return;
    }
    if (daemon != null && daemon.isAlive()) {
      thawDaemon();
      List<String> running = tryDocker("ps", "--quiet").out().lines().toList();
      if (!running.isEmpty()) {
        tryDocker(Stream.concat(Stream.of("kill"), running.stream()).toArray(String[]::new));
      }
    }
    stopDaemon();
    if (ownNetwork != null) {
      ownNetwork.close();
    }
    for (String line : Files.readAllLines(Path.of("/proc/self/mounts")).reversed()) {
      String mountPoint = line.split(" ")[1];
      if (mountPoint.startsWith(folder + "/")) {
        Commands.run(List.of("umount", "--lazy", mountPoint));
      }
    }
    SafeFiles.deleteTree(folder);
  }

  private synchronized void signal(String signal) {
    Commands.output("kill", signal, Long.toString(requireNonNull(daemon).pid()));
  }
}
