package dev.muster.cli.fleet;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NOT_ENABLED;
import static dev.muster.model.ProblemCode.NOT_STARTED;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.cli.output.ProblemText;
import dev.muster.cli.session.Session;
import dev.muster.home.Home;
import dev.muster.home.HomeDaemonRole;
import dev.muster.home.Locks;
import dev.muster.home.StartAtBootCheck;
import dev.muster.home.UnitLocationFile;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.ProcessUser;
import dev.muster.support.SafeFiles;
import dev.muster.support.ThisBuild;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Have systemd start this home's controller or engine at boot.")
final class SystemdInstallCommand implements Callable<Integer> {
  /**
   * What {@code install} prints.
   *
   * @param unit the text of the file at {@code path}
   */
  record Result(
      ChangeOutcome outcome,
      String path,
      String unit,
      boolean enabled,
      List<Problem> problems,
      List<Problem> warnings) {}

  private final Session session;

  @Option(names = "--dry-run", description = "Print the unit, and change nothing.")
  boolean dryRun;

  SystemdInstallCommand(Session session) {
    this.session = session;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!dryRun) {
      return show(install());
    }
    Systemd systemd = Systemd.of(session.env().environment());
    SystemdUnit unit = unit(systemd);
    Path file = systemd.folder().resolve(unit.name());
    return session.show(
        new Result(
            ChangeOutcome.PLANNED, file.toString(), unit.text(), false, List.of(), List.of()),
        (out, _) -> {
          session.err().line("This would go into " + file + ":");
          unit.text().lines().forEach(out::line);
        });
  }

  Result install() throws IOException, InterruptedException {
    Systemd systemd = Systemd.of(session.env().environment());
    SystemdUnit unit = unit(systemd);
    Path file = systemd.folder().resolve(unit.name());
    boolean same = Files.exists(file) && Files.readString(file).equals(unit.text());
    List<Problem> warnings = write(systemd, unit, file);
    return new Result(
        same ? ChangeOutcome.UNCHANGED : ChangeOutcome.DONE,
        file.toString(),
        unit.text(),
        systemd.whyUnavailable().isEmpty(),
        List.of(),
        warnings);
  }

  int show(Result result) {
    ProblemText.warnings(session.err(), result.warnings());
    return session.show(
        result,
        (out, _) ->
            out.line(
                result.path()
                    + (result.outcome() == ChangeOutcome.UNCHANGED
                        ? " is up to date"
                        : " is written")
                    + (result.enabled() ? ", and enabled." : ".")));
  }

  private SystemdUnit unit(Systemd systemd) {
    Home home = session.connector().home();
    HomeDaemonRole role = HomeDaemonRole.of(home);
    if (role == HomeDaemonRole.CLIENT) {
      throw ProblemException.of(
          role.refuses("install", home).withHint("Run it on the controller, and on each node."));
    }

    return new SystemdUnit(
        home,
        role,
        ThisBuild.launcher(),
        ThisBuild.installedJava(),
        systemd.environment(),
        systemd.system());
  }

  /** Returns what is left for the operator to do. */
  private List<Problem> write(Systemd systemd, SystemdUnit unit, Path file)
      throws InterruptedException {
    Home home = unit.home();
    home.create();
    try {
      Files.createDirectories(systemd.folder());
      SafeFiles.write(file, unit.text().getBytes(UTF_8));
      Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r--r--"));
      List<Problem> warnings = new ArrayList<>(enable(systemd, unit, file));
      SafeFiles.write(home.installFile(), Json.bytes(new UnitLocationFile(file.toString())));
      if (!systemd.system() && !ProcessUser.lingers()) {
        warnings.add(StartAtBootCheck.lingeringNeeded());
      }
      return warnings;
    } catch (IOException e) {
      throw Failures.cannot("install " + file, e);
    }
  }

  private static List<Problem> enable(Systemd systemd, SystemdUnit unit, Path file)
      throws IOException, InterruptedException {
    Optional<String> absence = systemd.whyUnavailable();
    if (absence.isPresent()) {
      return List.of(
          Problem.of(NOT_ENABLED, "the unit is not enabled, since " + absence.get())
              .withHint(
                  "Nothing starts Muster at boot until it is, or until your own init system runs its ExecStart line with "
                      + StartAtBootCheck.VARIABLE
                      + "=1.")
              .withFixes(
                  String.join(
                      " ", systemd.command("enable", "--now", Words.quoted(file.toString())))));
    }
    systemd.run("daemon-reload");
    systemd.run("enable", unit.name());
    // The unit takes over from an embedded controller. Any other process is for the user to stop.
    if (unit.role() != HomeDaemonRole.EMBEDDED && Locks.isHeld(unit.home().controllerLock())) {
      return List.of(
          Problem.of(NOT_STARTED, "Muster runs here already, and was left as it is")
              .withHint(
                  "If you started it by hand, give it to systemd now. Workloads keep running.")
              .withFixes(
                  "muster shutdown && " + String.join(" ", systemd.command("start", unit.name()))));
    }
    systemd.run("start", unit.name());
    return List.of();
  }
}
