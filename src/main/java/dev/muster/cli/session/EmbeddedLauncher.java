package dev.muster.cli.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.muster.home.Home;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.support.Json;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Starts the embedded controller as a process that outlives the command and its terminal. */
final class EmbeddedLauncher {
  /** The old generation has to hold the AOT cache's objects from the start, or the JVM fails. */
  private static final List<String> SMALL_JVM =
      List.of(
          "-Xms32m",
          "-Xmx1g",
          "-XX:-ShrinkHeapInSteps",
          "-Xmn12m",
          "-XX:+UseCompactObjectHeaders",
          "-XX:+ExitOnOutOfMemoryError");

  /** The variables that it inherits. Others may be a module's secrets, so they are dropped. */
  private static final Pattern INHERITED =
      Pattern.compile(
          "PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\\w+|TZ|TMPDIR|SSL_CERT_\\w+|(XDG|DOCKER|BUILDX|BUILDKIT|MUSTER)_\\w+"
              + "|(?i:(https?|no)_proxy)");

  private EmbeddedLauncher() {}

  /** Returns once it is ready. */
  static void start(Home home, Map<String, String> environment) throws IOException {
    List<String> flags = new ArrayList<>(SMALL_JVM);
    flags.addAll(cacheFlags());
    Stream.of(environment.getOrDefault("MUSTER_EMBEDDED_JAVA_OPTIONS", "").split("\\s+"))
        .filter(option -> !option.isEmpty())
        .forEach(flags::add);
    ProcessBuilder builder =
        new ProcessBuilder(
                BackgroundJvm.command(flags, "dev.muster.daemon.EmbeddedDaemon", home.root()))
            .directory(new File("/"))
            .redirectInput(new File("/dev/null"))
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    builder.environment().clear();
    environment.forEach((name, value) -> {
      if (INHERITED.matcher(name).matches()) {
        builder.environment().put(name, value);
      }
    });
    // Java takes the encoding of file names from the locale alone. The daemon undoes this for
    // replicas.
    builder
        .environment()
        .put(
            "MUSTER_CALLER_LC_ALL",
            environment.containsKey("LC_ALL") ? "=" + environment.get("LC_ALL") : "");
    builder.environment().put("LC_ALL", "C.UTF-8");
    try (BufferedReader output = builder.start().inputReader(UTF_8)) {
      String word = output.readLine();
      if (word == null || !word.startsWith("[")) {
        throw new IOException(requireNonNullElse(word, "it ended at once") + "; see " + home.log());
      }
      ProblemException.throwIfAny(List.of(Json.read(word, Problem[].class)));
    }
  }

  /** Flags for the AOT cache beside the jars: training writes it, and it halves the start time. */
  private static List<String> cacheFlags() {
    String draft = System.getProperty("muster.training.cache");
    if (draft != null) {
      // Machine code in it would suit only this machine's processor.
      return List.of(
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:-AOTAdapterCaching",
          "-XX:AOTCacheOutput=" + draft);
    }
    Path jar = Path.of(System.getProperty("java.class.path").split(File.pathSeparator, 2)[0]);
    return Optional.ofNullable(jar.getParent())
        .map(lib -> lib.resolveSibling("controller.aot"))
        .filter(Files::isRegularFile)
        .map(cache -> "-XX:AOTCache=" + cache)
        .stream()
        .toList();
  }
}
