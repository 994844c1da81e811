package dev.muster.cli.session;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CONTROLLER_UNREACHABLE;
import static dev.muster.model.ProblemCode.NOT_LOGGED_IN;
import static dev.muster.model.ProblemCode.OTHER_BUILD;
import static dev.muster.model.ProblemCode.OTHER_DOCKER_HOST;

import dev.muster.api.client.ApiClient;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.TextPrinter;
import dev.muster.home.EnginePidFile;
import dev.muster.home.Home;
import dev.muster.home.HomeDaemonRole;
import dev.muster.home.Locks;
import dev.muster.home.LoginFile;
import dev.muster.home.NodeIdentityFile;
import dev.muster.home.NodeMembershipFile;
import dev.muster.home.PostgresConfigFile;
import dev.muster.home.RunningControllerInfoFile;
import dev.muster.model.Problem;
import dev.muster.model.access.HostPort;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.Polling;
import dev.muster.support.ProcessId;
import dev.muster.support.SafeFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Connects to the home's controller, and starts the embedded one if the home has no other. */
public final class ControllerConnector {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(30);

  private final Home home;
  private final Map<String, String> environment;
  private final TextPrinter err;
  private @Nullable MeshChoice mesh;

  ControllerConnector(Home home, Map<String, String> environment, TextPrinter err) {
    this.home = home;
    this.environment = environment;
    this.err = err;
  }

  public Home home() {
    return home;
  }

  /** It is chosen once, so that a command stays with it when another switches the context. */
  public MeshChoice mesh() {
    if (mesh == null) {
      mesh = MeshChoice.of(home, environment);
    }
    return mesh;
  }

  /** Whether commands go to a controller that the first of them starts. */
  public boolean isEmbedded() {
    return mesh().login() == null && HomeDaemonRole.of(home) == HomeDaemonRole.EMBEDDED;
  }

  /** The node of the chosen mesh that runs in this home, if there is one. */
  public @Nullable String ownNode() {
    LoginFile login = mesh().login();
    boolean same =
        login == null
            || NodeMembershipFile.of(home)
                .filter(member -> member.fingerprint().equals(login.fingerprint()))
                .isPresent();
    return same ? NodeIdentityFile.of(home).map(NodeIdentityFile::node).orElse(null) : null;
  }

  /** Null where a command is to leave nothing behind. */
  public @Nullable Path hashCache() {
    return environment.containsKey(MeshChoice.TOKEN) && Files.notExists(home.root())
        ? null
        : home.hashCache();
  }

  /** A client for the home's controller, without starting one. */
  public Optional<ApiClient> existing() {
    return mesh().login() != null
        ? Optional.of(connect())
        : RunningControllerInfoFile.ofRunning(home).map(ControllerConnector::client);
  }

  ApiClient connect() {
    Optional<LoginFile> login = Optional.ofNullable(mesh().login());
    if (login.isPresent()) {
      return ApiClient.pinned(
          login.get().controllers(),
          login.get().fingerprint(),
          login.get().secret(),
          all -> remember(login.get(), all));
    }
    RunningControllerInfoFile file =
        RunningControllerInfoFile.ofRunning(home)
            .filter(ControllerConnector::isUsable)
            .orElseGet(this::startOnce);
    if (!isThisBuild(file)) {
      ProblemText.warnings(
          err,
          List.of(
              Problem.of(OTHER_BUILD, "`muster serve` is of another build than this command")
                  .withHint("Start it again when it suits you. Workloads keep running.")));
    }
    String dockerHost = file.dockerHost();
    if (dockerHost != null
        && !environment.getOrDefault("DOCKER_HOST", dockerHost).equals(dockerHost)) {
      String used = dockerHost.isEmpty() ? "the default Docker engine" : dockerHost;
      ProblemText.warnings(
          err,
          List.of(
              Problem.of(
                      OTHER_DOCKER_HOST,
                      "DOCKER_HOST is not what this home's engine uses, which is " + used)
                  .withHint(
                      "Use another MUSTER_HOME for another Docker engine. To move this one, run"
                          + " `muster shutdown` first.")));
    }
    return client(file);
  }

  private void remember(LoginFile login, List<HostPort> controllers) {
    try {
      // Do not overwrite a newer login.
      Path file = mesh().file();
      if (file != null
          && Home.read(file, LoginFile.class)
              .filter(now -> now.secret().equals(login.secret()))
              .isPresent()) {
        SafeFiles.write(file, Json.bytes(login.at(controllers)));
      }
    } catch (IOException e) {
      ProblemText.warnings(err, Failures.problems("remember the controllers' addresses", e));
    }
  }

  /** Throws if the embedded controller was shut down. One that was killed is started again. */
  void checkNotShutDown() {
    if (isEmbedded() && !Files.exists(home.controllerFile()) && !Locks.isHeld(home.startLock())) {
      throw Problem.of(CONTROLLER_UNREACHABLE, "the controller was shut down")
          .withHint("Unfinished work continues when you run the next command.")
          .exception();
    }
  }

  /** Whether a controller or an engine runs in the home. */
  public boolean isRunning() {
    return RunningControllerInfoFile.ofRunning(home).isPresent()
        || EnginePidFile.ofRunning(home).isPresent();
  }

  /** Stops the controller or the engine, and waits until it has gone. Returns whether one ran. */
  public boolean stop() {
    Optional<RunningControllerInfoFile> controller = RunningControllerInfoFile.ofRunning(home);
    Optional<ProcessId> engine = EnginePidFile.ofRunning(home).map(EnginePidFile::process);
    if (controller.isEmpty() && engine.isEmpty()) {
      return false;
    }
    long pid =
        controller.map(RunningControllerInfoFile::pid).orElseGet(() -> engine.orElseThrow().pid());
    Optional<ProcessId> process = ProcessId.of(pid);
    if (PostgresConfigFile.of(home).isPresent()) {
      // A standby would pass the request on to the leader.
      controller.flatMap(file -> ProcessHandle.of(file.pid())).ifPresent(ProcessHandle::destroy);
    } else {
      controller.ifPresent(file -> client(file).askToStop());
    }
    engine.flatMap(ProcessId::handle).ifPresent(ProcessHandle::destroy);

    try (Closeable _ =
        Locks.take(home.controllerLock(), STOP_TIMEOUT)
            .orElseThrow(() -> new IOException("process " + pid + " does not end"))) {
      // The process releases the lock a moment before it exits.
      if (!Polling.uninterruptibly(
          STOP_TIMEOUT, () -> process.filter(ProcessId::isAlive).isEmpty())) {
        throw new IOException("process " + pid + " does not end");
      }
      return true;
    } catch (IOException e) {
      throw Failures.cannot("stop Muster", e);
    }
  }

  /** Starts the controller under a lock, so that concurrent commands start only one. */
  private RunningControllerInfoFile startOnce() {
    home.create();
    try (Closeable _ =
        Locks.take(home.startLock(), START_TIMEOUT)
            .orElseThrow(() -> new IOException("another command is still starting it"))) {
      Optional<RunningControllerInfoFile> running = RunningControllerInfoFile.ofRunning(home);
      if (running.isPresent() && isUsable(running.get())) {
        return running.get();
      }
      checkIsEmbedded();
      err.line(
          stop()
              ? "Restarting the embedded controller, since Muster has changed. Workloads keep"
                  + " running."
              : "Starting the embedded controller in " + home.root());
      EmbeddedLauncher.start(home, environment);
      return RunningControllerInfoFile.ofRunning(home)
          .orElseThrow(() -> new IOException("it ended at once; see " + home.log()));
    } catch (IOException e) {
      throw Failures.cannot("start the controller", e);
    }
  }

  private void checkIsEmbedded() {
    switch (HomeDaemonRole.of(home)) {
      case EMBEDDED -> {}
      case SERVE ->
          throw Problem.of(CONTROLLER_UNREACHABLE, "this home's controller is not running")
              .withHint("Workloads keep running without it. Start it with the flags that it had:")
              .withFixes("muster serve")
              .exception();
      case NODE, CLIENT ->
          throw Problem.of(
                  NOT_LOGGED_IN, "this home is a node, and its controller is on another machine")
              .withHint(
                  "Run the command there. Or run `muster token add NAME` there, and `muster"
                      + " login` here.")
              .exception();
    }
  }

  private static boolean isUsable(RunningControllerInfoFile file) {
    return file.served() || isThisBuild(file);
  }

  private static boolean isThisBuild(RunningControllerInfoFile file) {
    return file.build().equals(RunningControllerInfoFile.thisBuild());
  }

  private static ApiClient client(RunningControllerInfoFile file) {
    return new ApiClient(file.url(), file.token());
  }
}
