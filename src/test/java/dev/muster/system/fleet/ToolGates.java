package dev.muster.system.fleet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.support.SafeFiles;
import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;

/**
 * Holds or fails a chosen call of a program by a machine's engine, so that a test can act at that
 * very point.
 */
record ToolGates(Path folder) {
  private static final String WRAPPER =
      """
      #!/bin/sh
      while gate=$(cat '%1$s/gate') && call="${0##*/} $*" sh -c "${gate:-false}"; do
        printf %%s "$gate" >'%1$s/reached'
        sleep 0.05
      done
      if [ -e '%1$s/fail' ] && echo "${0##*/} $*" | grep -qEf '%1$s/fail' && rm '%1$s/fail'; then
        exit 1
      fi
      PATH=${PATH#*:} exec "${0##*/}" "$@"
      """;

  /** It has to come before the machine's daemon starts. */
  static ToolGates on(Machine machine, String... tools) throws IOException {
    Path folder = machine.muster().write("gates/gate", "");
    for (String tool : tools) {
      Files.setPosixFilePermissions(
          Files.writeString(folder.resolve(tool), WRAPPER.formatted(folder)),
          PosixFilePermissions.fromString("rwxr-xr-x"));
    }
    machine.muster().with("PATH", folder + ":" + machine.docker().environment().get("PATH"));
    return new ToolGates(folder);
  }

  /** Lets the waiting call go on, and holds the next whose command line matches. */
  void holdAt(String pattern) throws IOException {
    holdWhile("echo \"$call\" | grep -qE '" + pattern + "'");
  }

  /** Holds every call for as long as a shell command succeeds. */
  void holdWhile(String command) throws IOException {
    Files.deleteIfExists(folder.resolve("reached"));
    SafeFiles.write(folder.resolve("gate"), command.getBytes(UTF_8));
  }

  /** Fails the next call whose command line matches. */
  void failOnce(String pattern) throws IOException {
    Files.writeString(folder.resolve("fail"), pattern);
  }

  boolean hasFailed() {
    return !Files.exists(folder.resolve("fail"));
  }

  void open() throws IOException {
    holdWhile("");
  }

  void awaitHeld() {
    Muster.eventually()
        .pollInterval(Duration.ofMillis(50))
        .until(() ->
            Files.exists(folder.resolve("reached"))
                && Commands.read(folder.resolve("reached"))
                    .equals(Commands.read(folder.resolve("gate"))));
  }
}
