package dev.muster.engine.network;

import dev.muster.engine.host.CommandOutput;
import dev.muster.engine.host.PidFile;
import dev.muster.model.Digests;
import dev.muster.support.ProcessId;
import dev.muster.support.SafeFiles;
import dev.muster.support.Sleep;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A second table, which drops what the first has not judged. It is owned by an {@code nft} process
 * that outlives the engine, so the kernel lets nobody else flush it. That takes Linux 5.12.
 */
final class GuardTable {

  private static final Duration START_TIMEOUT = Duration.ofSeconds(10);

  /** The pipe is opened for writing too, so that nft never reads its end. */
  private static final String SCRIPT =
      """
      rm -f "$1.pipe"; mkfifo "$1.pipe"; exec 3<>"$1.pipe"; rm "$1.pipe"
      echo "include \\"$1.nft\\"" >&3
      "$0" --interactive --includepath "$1.nft" <&3 &
      echo $! >"$1.pid"
      """;

  private final Path folder;
  private final Path log;
  private final NetworkTools tools;
  private final String prefix;

  private String current = "";

  GuardTable(Path folder, Path log, NetworkTools tools, String name) {
    this.folder = folder;
    this.log = log;
    this.tools = tools;
    this.prefix = name + "_guard_";
  }

  /** A new guard is in force before the old one ends. */
  void apply(String chains) throws IOException {

    String name = prefix + Digests.ofParts(chains).substring(0, 8);
    if (pidOf(name).process().isEmpty()) {
      start(name, chains);
    }
    current = name;
    endAllBut(name);
  }

  Optional<ProcessId> process() {
    return pidOf(current).process();
  }

  void remove() throws IOException {
    endAllBut("");
  }

  private void start(String name, String chains) throws IOException {
    Files.writeString(
        SafeFiles.privateDirectory(folder).resolve(name + ".nft"),
        "table inet " + name + " {\n  flags owner\n" + chains + "}\n");

    CommandOutput.startDaemon(
        List.of(
            tools.path("setsid"),
            "/bin/sh",
            "-ec",
            "PATH=/usr/bin:/bin; " + SCRIPT,
            tools.path("nft"),
            folder.resolve(name).toString()),
        log);
    long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
    while (tools.attempt("", "nft", "list table inet " + name).exit() != 0) {
      if (System.nanoTime() - deadline > 0) {
        pidOf(name).kill();
        throw new IOException(
            "nft did not make the table " + name + ": " + Files.readString(log).strip());
      }
      Sleep.pause(Duration.ofMillis(10));
    }
  }

  private void endAllBut(String kept) throws IOException {
    PidFile.killAllBut(Set.of(kept), folder, ".nft");
  }

  private PidFile pidOf(String name) {
    return PidFile.in(folder, name, ".nft");
  }
}
