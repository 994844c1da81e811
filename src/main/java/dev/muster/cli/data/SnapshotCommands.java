package dev.muster.cli.data;

import dev.muster.api.ApiPaths;
import dev.muster.cli.change.DeploymentFollower;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.FetchAndPrintCommand;
import dev.muster.cli.session.Session;
import dev.muster.model.ModuleId;
import dev.muster.model.Words;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.data.Snapshot;
import dev.muster.model.result.ChangeOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code data backup}, {@code data snapshots}, {@code data verify} and {@code data key}. */
final class SnapshotCommands {
  private SnapshotCommands() {}

  /** Starts a run, and follows it through restarts of the controller. */
  static DataDocuments.DataRunResult run(
      Session session, ModuleId module, String path, Object request) {
    DataDocuments.DataRunResult result =
        session
            .api()
            .post(ApiPaths.module(module) + path, request, DataDocuments.DataRunResult.class);
    String state = ApiPaths.module(module) + "/data-runs/" + result.id();
    while (result.outcome() == ChangeOutcome.ACCEPTED) {
      long patience = System.nanoTime() + DeploymentFollower.DEFAULT_TIMEOUT.toNanos();
      result =
          session.withRetries(
              () -> session.api().get(state, DataDocuments.DataRunResult.class),
              () -> System.nanoTime() - patience > 0);
    }
    return result;
  }

  static String describe(Snapshot snapshot) {
    return "snapshot %s of %s (%s, from %s)"
        .formatted(
            snapshot.id(),
            Table.time(snapshot.time()),
            Words.size(snapshot.bytes()),
            snapshot.node());
  }

  private static int show(
      Session session, DataDocuments.DataRunResult result, Consumer<TextPrinter> success) {
    session.show(
        result,
        (out, _) -> {
          ProblemText.errors(session.err(), result.problems());
          success.accept(out);
        });
    return ExitCode.of(result.outcome(), false);
  }

  @Command(description = "Take a snapshot of a module's data now, on each node that has any.")
  static final class Backup implements Callable<Integer> {
    private final Session session;

    @Parameters(paramLabel = "MODULE")
    String module = "";

    @Mixin RepositoryOption repository = new RepositoryOption();

    Backup(Session session) {
      this.session = session;
    }

    @Override
    public Integer call() {
      DataDocuments.DataRunResult result =
          run(
              session,
              session.module(module),
              "/data-backups",
              new DataDocuments.TakeSnapshot(repository.name));
      return show(
          session,
          result,
          out -> result.taken().forEach(each -> out.line("Took " + describe(each) + ".")));
    }
  }

  @Command(description = "Restore a snapshot into a scratch copy with no network, and check it.")
  static final class Verify implements Callable<Integer> {
    private final Session session;

    @Parameters(paramLabel = "MODULE")
    String module = "";

    @Option(
        names = "--snapshot",
        paramLabel = "ID",
        description = "By default, the newest of each node.")
    List<String> snapshots = new ArrayList<>();

    @Mixin RepositoryOption repository = new RepositoryOption();

    Verify(Session session) {
      this.session = session;
    }

    @Override
    public Integer call() {
      DataDocuments.DataRunResult result =
          run(
              session,
              session.module(module),
              "/data-verifications",
              new DataDocuments.VerifySnapshots(repository.name, snapshots, false));
      return show(
          session,
          result,
          out ->
              result.read().stream()
                  .filter(_ -> result.problems().isEmpty())
                  .forEach(each -> out.line("The " + describe(each) + " restores.")));
    }
  }

  @Command(
      description = "List a module's snapshots, newest first. The module need not exist any more.")
  static final class Snapshots extends FetchAndPrintCommand<DataDocuments.Snapshots> {
    @Parameters(paramLabel = "MODULE")
    String module = "";

    @Mixin RepositoryOption repository = new RepositoryOption();

    Snapshots(Session session) {
      super(session, DataDocuments.Snapshots.class);
    }

    @Override
    protected String path() {
      return ApiPaths.module(session.module(module)) + "/snapshots" + repository.asQuery();
    }

    @Override
    protected void print(TextPrinter screen, DataDocuments.Snapshots listed) {
      Table table = new Table("ID", "TIME", "NODE", "REASON", "SIZE", "VERIFIED", "MADE BY");
      for (Snapshot each : listed.snapshots()) {
        table.add(
            each.id(),
            Table.time(each.time()),
            each.node(),
            Words.of(each.reason()),
            Words.size(each.bytes()),
            each.check() == Snapshot.Check.NONE ? "-" : Table.state(each.check()),
            each.services().entrySet().stream()
                .map(it -> it.getKey() + ": " + Words.of(it.getValue().method()))
                .collect(Collectors.joining(", ")));
      }
      table.print(screen, listed.repository() + " has no snapshot of " + module + ".");
    }
  }

  @Command(description = "Print the variables with which restic itself opens a module's backups.")
  static final class Key extends FetchAndPrintCommand<DataDocuments.RepositoryKey> {
    @Parameters(paramLabel = "MODULE")
    String module = "";

    @Mixin RepositoryOption repository = new RepositoryOption();

    Key(Session session) {
      super(session, DataDocuments.RepositoryKey.class);
    }

    @Override
    protected String path() {
      return ApiPaths.module(session.module(module)) + "/repository-key" + repository.asQuery();
    }

    @Override
    protected void print(TextPrinter screen, DataDocuments.RepositoryKey key) {
      screen.line("export RESTIC_REPOSITORY=" + Words.quoted(key.location()));
      screen.line("export RESTIC_PASSWORD=" + key.password());
    }
  }
}
