package dev.muster.engine.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.support.ProcessId;
import dev.muster.support.Sleep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * A program that outlives the engine, found through the file that holds its pid.
 *
 * @param marker the name of a file among its arguments, since another process may have the pid now
 */
public record PidFile(Path file, String marker) {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  public Optional<ProcessId> process() {
    try {
      long pid = Long.parseLong(Files.readString(file).strip());
      String arguments =
          new String(Files.readAllBytes(Path.of("/proc/" + pid + "/cmdline")), UTF_8);
      return arguments.contains("/" + marker + "\0") ? ProcessId.of(pid) : Optional.empty();
    } catch (IOException | NumberFormatException notRunning) {
      return Optional.empty();
    }
  }

  /** Ends the program if it runs, and deletes the file. */
  public void kill() throws IOException {
    Optional<ProcessId> process = process();
    process.flatMap(ProcessId::handle).ifPresent(ProcessHandle::destroyForcibly);
    long deadline = System.nanoTime() + STOP_TIMEOUT.toNanos();
    while (process.filter(ProcessId::isAlive).isPresent()) {
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("the process " + process.orElseThrow().pid() + " does not end");
      }
      Sleep.pause(Duration.ofMillis(5));
    }
    Files.deleteIfExists(file);
  }
}
