package dev.muster.engine.process;

import dev.muster.engine.process.folders.StateFileReader;
import dev.muster.engine.process.os.PreparedCommand;
import dev.muster.engine.runtime.ExitStatus;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.ResourceOwner;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** An instance's folder, and its latest run. Whatever starts or ends a run holds {@link #lock}. */
final class ProcessReplica {
  static final String IDENTITY_FILE = "instance.json";
  static final String FILES = "files";

  private static final String RUN_PREFIX = "run-";

  /** What an instance is found by. */
  record Identity(ResourceOwner owner, String service, int slot, String revision) {
    static Identity of(ReplicaStartRequest launch) {
      return new Identity(
          launch.owner(),
          launch.service().name(),
          launch.slot().number(),
          launch.service().revision());
    }

    static Identity of(ReplicaInstance instance) {
      return new Identity(
          instance.owner(), instance.service(), instance.slot(), instance.revision());
    }
  }

  private record State(@Nullable ProcessRun run, @Nullable ExitStatus exit) {}

  final ReentrantLock lock = new ReentrantLock();

  private final Path folder;
  private final Identity identity;
  private volatile State state = new State(null, null);
  private volatile List<PublishedPortAddress> startingOn = List.of();

  private ProcessReplica(Path folder, Identity identity) {
    this.folder = folder;
    this.identity = identity;
  }

  /** Loads the instance, and finishes a run that ended while no engine was running. */
  static ProcessReplica open(Path folder) throws IOException {
    ProcessReplica replica =
        new ProcessReplica(
            folder, StateFileReader.read(folder.resolve(IDENTITY_FILE), Identity.class));
    for (Path runFolder : replica.runFolders()) {
      Optional<ProcessRun> run = ProcessRun.read(runFolder);
      if (run.isPresent()) {
        replica.state = new State(run.get(), run.get().isAlive() ? null : run.get().finish());
      }
    }
    return replica;
  }

  Identity identity() {
    return identity;
  }

  String id() {
    return SafeFiles.name(folder);
  }

  Path folder() {
    return folder;
  }

  /** Its own copy of the module's folder. */
  Path files() {
    return folder.resolve(FILES);
  }

  /** The run that has not been seen to end. */
  Optional<ProcessRun> running() {
    State now = state;
    return Optional.ofNullable(now.exit() == null ? now.run() : null);
  }

  ReplicaInstance instance() {
    State now = state;
    ProcessRun run = now.run();
    boolean running = run != null && now.exit() == null;
    return new ReplicaInstance(
        RuntimeKind.PROCESS,
        id(),
        identity.owner(),
        identity.service(),
        identity.slot(),
        identity.revision(),
        running,
        run == null ? "" : run.id(),
        now.exit(),
        null,
        run != null && running ? run.endpoints() : List.of());
  }

  /**
   * Each run has its own folder, so that a supervisor left half started by a crashed engine finds
   * its folder gone and exits.
   */
  ProcessRun start(PreparedCommand program, List<PublishedPortAddress> endpoints)
      throws IOException, InterruptedException {
    for (Path earlier : runFolders()) {
      ProcessRun.read(earlier).filter(ProcessRun::isAlive).ifPresent(ProcessRun::finish);
      SafeFiles.deleteTree(earlier);
    }
    startingOn = endpoints;
    try {
      ProcessRun run =
          SupervisorLauncher.start(
              folder.resolve(RUN_PREFIX + UUID.randomUUID()), program, endpoints);
      state = new State(run, null);
      return run;
    } finally {
      startingOn = List.of();
    }
  }

  /** The ports that it may be listening on, which it can be before its start has returned. */
  List<PublishedPortAddress> claimedPorts() {
    List<PublishedPortAddress> starting = startingOn;
    return starting.isEmpty() ? instance().endpoints() : starting;
  }

  /** Ends the run, if it has not ended, with all that it started. */
  void finish() {
    running().ifPresent(run -> state = new State(run, run.finish()));
  }

  private List<Path> runFolders() throws IOException {
    return SafeFiles.list(folder).stream()
        .filter(entry -> SafeFiles.name(entry).startsWith(RUN_PREFIX))
        .toList();
  }
}
