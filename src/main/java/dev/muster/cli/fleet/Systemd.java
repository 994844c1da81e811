package dev.muster.cli.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.home.StartAtBootCheck;
import dev.muster.support.ProcessUser;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Runs {@code systemctl} for the system's or the user's service manager.
 *
 * @param environment if it has {@code MUSTER_UNIT_DIR}, units go there and systemd is not called
 */
record Systemd(boolean system, Map<String, String> environment) {
  private static final String OVERRIDE = "MUSTER_UNIT_DIR";

  static Systemd of(Map<String, String> environment) {
    return new Systemd(ProcessUser.isRoot(), environment);
  }

  Path folder() {
    return isOverridden()
        ? Path.of(environment.getOrDefault(OVERRIDE, "")).toAbsolutePath()
        : StartAtBootCheck.unitFolder(environment);
  }

  /** Why a unit cannot be enabled; empty if it can. */
  Optional<String> whyUnavailable() {
    if (isOverridden()) {
      return Optional.of(OVERRIDE + " is set");
    }
    return Files.isDirectory(Path.of("/run/systemd/system"))
        ? Optional.empty()
        : Optional.of("systemd does not run here");
  }

  /** Whether a unit can be written that something may run. */
  boolean takesUnits() {
    return isOverridden() || whyUnavailable().isEmpty();
  }

  List<String> command(String... arguments) {
    return Stream.concat(
            system ? Stream.of("systemctl") : Stream.of("systemctl", "--user"),
            Stream.of(arguments))
        .toList();
  }

  void run(String... arguments) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command(arguments))
            .redirectErrorStream(true)
            .redirectInput(new File("/dev/null"))
            .start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.waitFor() != 0) {
      throw new IOException("`" + String.join(" ", command(arguments)) + "` failed: " + output);
    }
  }

  private boolean isOverridden() {
    return !environment.getOrDefault(OVERRIDE, "").isEmpty();
  }
}
