package dev.muster.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.model.access.HostPort;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.ProcessId;
import dev.muster.support.SafeFiles;
import dev.muster.support.Sleep;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One {@code nats-server} process. Only its log tells whether a start or a reload succeeded. */
final class NatsProcess {
  private static final Logger LOG = LoggerFactory.getLogger(NatsProcess.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(15);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
  private static final int MAX_REMEMBERED = 1_000;
  private static final String RECORD = "process.json";
  private static final long ENDED_AT_ONCE = -1;

  /** A warning that it logs at each reload about users that it mapped from certificates. */
  private static final String HARMLESS = "found in connect proto, but user required from cert";

  /**
   * Identifies the process across restarts of {@code serve}, even if its pid is reused.
   *
   * @param listen null for a server in a cluster, whose nodes have others to go to
   */
  private record SavedProcess(String boot, ProcessId process, @Nullable HostPort listen) {}

  private final Path program;
  private final ProcessId process;
  private final Set<String> logged = new HashSet<>();

  /** Completes with the failure, if any, of the start or reload that is under way. */
  private volatile CompletableFuture<Optional<String>> answer = new CompletableFuture<>();

  private NatsProcess(Path program, ProcessId process, InputStream log, Runnable onExit) {
    this.program = program;
    this.process = process;
    Thread.ofPlatform().name("bus log").daemon().start(() -> readLog(log, onExit));
  }

  /** Returns once it accepts connections. */
  static NatsProcess start(Path program, Path folder, NatsConfig config, Runnable onExit)
      throws IOException {
    // In a session of its own, so that a terminal's Ctrl-C reaches only `serve`.
    ProcessBuilder builder =
        new ProcessBuilder(
                "setsid",
                program.toString(),
                "--config",
                folder.resolve(NatsConfig.FILE).toString())
            .directory(folder.toFile())
            .redirectInput(new File("/dev/null"))
            .redirectErrorStream(true);
    builder
        .environment()
        .keySet()
        .removeIf(name -> !name.equals("PATH") && !name.startsWith("MUSTER_TEST"));
    Process child = builder.start();
    ProcessId id = ProcessId.of(child.pid()).orElse(new ProcessId(child.pid(), ENDED_AT_ONCE));
    NatsProcess server = new NatsProcess(program, id, child.getInputStream(), onExit);
    try {
      HostPort listen = config.cluster() == null ? config.listen() : null;
      SafeFiles.write(
          folder.resolve(RECORD), Json.bytes(new SavedProcess(ProcessId.bootId(), id, listen)));
      server.awaitAnswer();
      return server;
    } catch (IOException e) {
      server.stop();
      throw e;
    }
  }

  /** Whether a killed {@code serve} has left a server in this folder that listens there. */
  static boolean isLeftOn(Path folder, HostPort listen) throws IOException {
    return leftover(folder).filter(saved -> listen.equals(saved.listen())).isPresent();
  }

  /** Takes that server over, unless its program has been replaced since. */
  static Optional<NatsProcess> adopt(Path program, Path folder, Runnable onExit)
      throws IOException {
    ProcessId id = leftover(folder).map(SavedProcess::process).orElse(null);
    if (id == null) {
      return Optional.empty();
    }
    Path proc = Path.of("/proc/" + id.pid());
    try {
      if (!Files.isSameFile(proc.resolve("exe"), program)) {
        return Optional.empty();
      }
      // This opens the pipe of its log again. What is left in it answers no reload of ours.
      InputStream log = new BufferedInputStream(new FileInputStream(proc + "/fd/1"));
      log.readNBytes(log.available());
      LOG.info("keeping the bus that the last run left, process {}", id.pid());
      return Optional.of(new NatsProcess(program, id, log, onExit));
    } catch (IOException ended) {
      return Optional.empty();
    }
  }

  /** Ends the server that a killed {@code serve} left in this folder, if there is one. */
  static void stopLeftover(Path folder) throws IOException {
    leftover(folder)
        .map(SavedProcess::process)
        .ifPresent(process -> {
          LOG.info("replacing the bus that the last run left, process {}", process.pid());
          process.handle().ifPresent(ProcessHandle::destroyForcibly);
          awaitEnd(process, TIMEOUT);
        });
    Files.deleteIfExists(folder.resolve(RECORD));
  }

  private static Optional<SavedProcess> leftover(Path folder) throws IOException {
    Path file = folder.resolve(RECORD);
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    SavedProcess saved = Json.read(Files.readAllBytes(file), SavedProcess.class);
    return saved.boot().equals(ProcessId.bootId()) && saved.process().isAlive()
        ? Optional.of(saved)
        : Optional.empty();
  }

  private static void awaitEnd(ProcessId process, Duration most) {
    long deadline = System.nanoTime() + most.toNanos();
    while (process.isAlive() && deadline - System.nanoTime() > 0) {
      Sleep.pause(POLL_INTERVAL);
    }
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Returns once it has reread its files and closed the connections that they do not allow. */
  void reload() throws IOException {
    answer = new CompletableFuture<>();
    new ProcessBuilder(program.toString(), "--signal", "reload=" + process.pid())
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start();
    awaitAnswer();
  }

  void stop() {
    process.handle().ifPresent(ProcessHandle::destroy);
    try {
      awaitEnd(process, STOP_TIMEOUT);
    } finally {
      process.handle().ifPresent(ProcessHandle::destroyForcibly);
    }
    awaitEnd(process, STOP_TIMEOUT);
  }

  private void awaitAnswer() throws IOException {
    Optional<String> failure =
        answer
            .completeOnTimeout(
                Optional.of("nats-server does not answer"),
                TIMEOUT.toMillis(),
                TimeUnit.MILLISECONDS)
            .join();
    if (failure.isPresent()) {
      throw new IOException(failure.get());
    }
  }

  private void readLog(InputStream output, Runnable onExit) {
    String last = "nats-server ended with no output";
    try (BufferedReader log = new BufferedReader(new InputStreamReader(output, UTF_8))) {
      for (String line = log.readLine(); line != null; line = log.readLine()) {
        last = line.replaceFirst("^\\[\\d+] \\[[A-Z]{3}] ", "");
        if (last.startsWith("Server is ready")
            || last.startsWith("Reloaded server configuration")) {
          answer.complete(Optional.empty());
        } else if (last.startsWith("Failed to reload")) {
          answer.complete(Optional.of(last));
        } else if (!line.contains("[INF]") && !line.contains(HARMLESS)) {
          logOnce(last);
        }
      }
    } catch (IOException e) {
      last = Failures.reason(e);
    }
    answer.complete(Optional.of(last));
    awaitEnd(process, TIMEOUT);
    onExit.run();
  }

  /**
   * Logs a repeated warning once. A refused client or a lost peer is retried every other second,
   * from a new port each time.
   */
  private void logOnce(String line) {
    if (logged.size() >= MAX_REMEMBERED) {
      logged.clear();
    }
    if (logged.add(line.replaceAll(":\\d+|\\(attempt \\d+\\)|[cr]id:?\\d*", ""))) {
      LOG.warn("nats-server: {}", line);
    }
  }
}
