package dev.muster.engine.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.support.Polling;
import dev.muster.support.ProcessId;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;

/**
 * A program that outlives the engine, found through the file that holds its pid.
 *
 * @param marker the name of a file among its arguments, since another process may have the pid now
 */
public record PidFile(Path file, String marker) {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  /** That of a program which is given the file {@code name + suffix} in this folder. */
  public static PidFile in(Path folder, String name, String suffix) {
    return new PidFile(folder.resolve(name + ".pid"), name + suffix);
  }

  /** Ends the other programs of such a folder, and deletes their files. */
  public static void killAllBut(Set<String> kept, Path folder, String suffix) throws IOException {
    for (Path file : SafeFiles.list(folder)) {
      String name = SafeFiles.name(file).replace(suffix, "");
      if (file.toString().endsWith(suffix) && !kept.contains(name)) {
        in(folder, name, suffix).kill();
        Files.delete(file);
      }
    }
  }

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
    if (!Polling.uninterruptibly(
        STOP_TIMEOUT, () -> process.filter(ProcessId::isAlive).isEmpty())) {
      throw new IOException("the process " + process.orElseThrow().pid() + " does not end");
    }
    Files.deleteIfExists(file);
  }
}
