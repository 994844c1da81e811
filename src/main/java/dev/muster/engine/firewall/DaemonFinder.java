package dev.muster.engine.firewall;

import static java.util.Objects.requireNonNullElse;

import dev.muster.support.ProcessUser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Finds a program's processes in this network namespace. It is asked every few seconds, so it
 * mostly reads only the names of new processes.
 */
final class DaemonFinder {
  /** For a process that has turned into the program long after its start. */
  private static final int ROUNDS_BETWEEN_FULL_SEARCHES = 30;

  private final Path proc;
  private final String name;
  private Set<String> seenOnce = Set.of();

  /** Seen twice, since a process has its parent's name for a moment. */
  private Set<String> others = Set.of();

  private int round;

  DaemonFinder(Path proc, String name) {
    this.proc = proc;
    this.name = name;
  }

  synchronized List<Path> find(boolean afresh) {
    boolean full = afresh || ++round % ROUNDS_BETWEEN_FULL_SEARCHES == 0;
    List<Path> found = new ArrayList<>();
    Set<String> rest = new HashSet<>();
    for (String pid : requireNonNullElse(proc.toFile().list(), new String[0])) {
      if ((full || !others.contains(pid)) && isDaemon(proc.resolve(pid))) {
        found.add(proc.resolve(pid));
      } else {
        rest.add(pid);
      }
    }
    others = rest.stream().filter(seenOnce::contains).collect(Collectors.toSet());
    seenOnce = rest;
    return found;
  }

  private boolean isDaemon(Path process) {
    try {
      return Files.readString(process.resolve("comm")).equals(name + "\n")
          && (!ProcessUser.isRoot()
              || Files.isSameFile(process.resolve("ns/net"), proc.resolve("self/ns/net")));
    } catch (IOException noProcess) {
      return false;
    }
  }
}
