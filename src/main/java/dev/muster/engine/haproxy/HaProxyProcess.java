package dev.muster.engine.haproxy;

import static java.util.Objects.requireNonNull;

import dev.muster.engine.host.CommandOutput;
import dev.muster.engine.host.PidFile;
import dev.muster.support.Failures;
import dev.muster.support.ProcessId;
import dev.muster.support.ProcessUser;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One HAProxy process, found through its files. It is not a child of this JVM. */
final class HaProxyProcess {

  private final Path configuration;
  private final PidFile pidFile;
  private final Path log;
  private final Path socket;

  /** {@code sockets} is separate from {@code files}: a socket's path is limited to 108 bytes. */
  HaProxyProcess(Path files, Path sockets, String name) {
    this.configuration = files.resolve(name + ".cfg");
    this.pidFile = new PidFile(files.resolve(name + ".pid"), name + ".cfg");
    this.log = files.resolve(name + ".log");
    this.socket = sockets.resolve(name);
  }

  HaProxyApi api() {
    return new HaProxyApi(socket);
  }

  Optional<ProcessId> process() {
    return pidFile.process();
  }

  /** A process whose socket has been deleted cannot be controlled, and has to be replaced. */
  boolean isUsable() {
    return process().isPresent() && Files.exists(socket);
  }

  /** Returns once it listens. */
  void start(Path program, List<ProxySection> sections) throws IOException {
    start(program, sections, List.of());
  }

  /** Takes the other's ports. That one ends by itself, with its last connection. */
  void replace(HaProxyProcess other, Path program, List<ProxySection> sections) throws IOException {
    start(
        program,
        sections,
        other.process().map(old -> List.of("-sf", Long.toString(old.pid()))).orElse(List.of()));
    Files.deleteIfExists(other.pidFile.file());
    other.remove();
  }

  private void start(Path program, List<ProxySection> sections, List<String> more)
      throws IOException {
    SafeFiles.privateDirectory(requireNonNull(socket.getParent()));
    Files.writeString(configuration, HaProxyConfig.of(socket, sections, ProcessUser.isRoot()));
    try {
      CommandOutput.startDaemon(
          Stream.concat(
                  Stream.of(
                      program.toString(),
                      "-D",
                      "-f",
                      configuration.toString(),
                      "-p",
                      pidFile.file().toString()),
                  more.stream())
              .toList(),
          log);
    } catch (IOException e) {
      throw new IOException("HAProxy did not start: " + firstAlert(Failures.reason(e)), e);
    }
  }

  /** Ends it if it runs, and deletes its files. */
  void remove() throws IOException {
    pidFile.kill();
    for (Path file : List.of(socket, log, configuration)) {
      Files.deleteIfExists(file);
    }
  }

  private static String firstAlert(String output) {
    return output
        .lines()
        .filter(line -> line.startsWith("[ALERT]"))
        .findFirst()
        .map(line -> line.replaceFirst("^\\[ALERT][^:]*: *", ""))
        .orElse(output.isEmpty() ? "it gave no reason" : output);
  }
}
