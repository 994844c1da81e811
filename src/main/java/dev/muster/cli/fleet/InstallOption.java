package dev.muster.cli.fleet;

import static dev.muster.model.ProblemCode.NOT_ENABLED;
import static dev.muster.model.ProblemCode.NOT_STARTED;

import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.home.EnginePidFile;
import dev.muster.home.Home;
import dev.muster.home.Locks;
import dev.muster.home.RunningControllerInfoFile;
import dev.muster.home.StartAtBootCheck;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.support.Failures;
import dev.muster.support.Polling;
import dev.muster.support.ThisBuild;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** {@code --install}, with which {@code serve} and {@code node run} go on under systemd. */
final class InstallOption {
  private static final String NAME = "--install";
  private static final Duration TO_START = Duration.ofMinutes(5);

  @Option(
      names = NAME,
      description = "Once it works, have systemd run it, now and at every boot, and return.")
  boolean wanted;

  /**
   * Runs the command in the foreground first. So a token is used and the flags are remembered, and
   * an error appears here and not in a unit's log.
   */
  static int run(Session session) {
    Systemd systemd = Systemd.of(session.env().environment());
    if (!systemd.takesUnits()) {
      throw Problem.of(NOT_ENABLED, "systemd does not run here")
          .withHint("Leave out --install, and have your own init system run the command.")
          .exception();
    }
    Home home = session.connector().home();
    try {
      Process first = start(session);
      Polling.until(
          TO_START, () -> !first.isAlive() || runner(home).equals(Optional.of(first.pid())));
      boolean started = runner(home).equals(Optional.of(first.pid()));
      first.destroy();
      int exit = first.waitFor();
      if (!started) {
        return Math.max(exit, ExitCode.FAILURE);
      }
      SystemdInstallCommand install = new SystemdInstallCommand(session);
      SystemdInstallCommand.Result result = install.install();
      if (result.enabled() && !Polling.until(TO_START, () -> runner(home).isPresent())) {
        throw Problem.of(NOT_STARTED, "the unit has not started within " + Words.duration(TO_START))
            .withFixes(
                String.join(" ", systemd.command("status", new File(result.path()).getName())))
            .exception();
      }
      return install.show(result);
    } catch (IOException | InterruptedException e) {
      throw Failures.cannot("install the unit", e);
    }
  }

  private static Process start(Session session) throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(
            Stream.concat(
                    Stream.of(ThisBuild.launcher().toString()),
                    session.arguments().stream().filter(word -> !word.startsWith(NAME)))
                .toList());
    command.environment().clear();
    command.environment().putAll(session.env().environment());
    command.environment().put(StartAtBootCheck.VARIABLE, "1");
    return command.inheritIO().start();
  }

  /** The process that runs in the home, once it is ready. */
  private static Optional<Long> runner(Home home) {
    return RunningControllerInfoFile.ofRunning(home)
        .filter(RunningControllerInfoFile::served)
        .map(RunningControllerInfoFile::pid)
        .or(() -> EnginePidFile.ofRunning(home).map(file -> file.process().pid()))
        .filter(_ -> !Locks.isHeld(home.startLock()));
  }
}
