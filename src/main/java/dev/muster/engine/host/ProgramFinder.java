package dev.muster.engine.host;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds a system program on the path, or where packages put those for root. */
public final class ProgramFinder {
  private ProgramFinder() {}

  public static List<Path> places(Map<String, String> environment, String program) {
    return Stream.of(
            (environment.getOrDefault("PATH", "") + ":/usr/local/sbin:/usr/sbin").split(":", -1))
        .filter(folder -> folder.startsWith("/"))
        .map(folder -> Path.of(folder, program))
        .toList();
  }

  public static Optional<Path> firstRunnable(List<Path> places) {
    return places.stream()
        .filter(path -> path.toFile().isFile() && path.toFile().canExecute())
        .findFirst();
  }
}
