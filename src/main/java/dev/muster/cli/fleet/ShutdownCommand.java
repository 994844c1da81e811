package dev.muster.cli.fleet;

import dev.muster.cli.session.Session;
import dev.muster.home.HomeDaemonRole;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(description = "Stop this home's controller and engine. Workloads keep running.")
public final class ShutdownCommand implements Callable<Integer> {
  private final Session session;

  @Option(names = "--dry-run", description = "Only say whether one runs.")
  boolean dryRun;

  public ShutdownCommand(Session session) {
    this.session = session;
  }

  private String restartCommand() {
    return switch (HomeDaemonRole.of(session.connector().home())) {
      case SERVE -> "`muster serve`";
      case NODE -> "`muster node run`";
      case EMBEDDED, CLIENT -> "the next command";
    };
  }

  @Override
  public Integer call() throws IOException {
    ChangeOutcome outcome;
    if (dryRun) {
      outcome = session.connector().isRunning() ? ChangeOutcome.PLANNED : ChangeOutcome.UNCHANGED;
    } else {
      outcome = session.connector().stop() ? ChangeOutcome.DONE : ChangeOutcome.UNCHANGED;
      SafeFiles.deleteTree(session.connector().home().residents());
    }
    String text =
        switch (outcome) {
          case DONE ->
              "Muster has stopped. Workloads keep running, but nothing restarts them or runs scheduled jobs until "
                  + restartCommand()
                  + ".";
          case PLANNED -> "Muster would stop. Workloads would keep running.";
          default -> "Muster is not running in this home.";
        };
    return session.show(ChangeResult.of(outcome, List.of()), (out, _) -> out.line(text));
  }
}
