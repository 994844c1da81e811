package dev.muster.cli.data;

import dev.muster.api.ApiPaths;
import dev.muster.cli.change.ChangeCommand;
import dev.muster.cli.change.ConsentOptions;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.model.ModuleId;
import dev.muster.model.ProblemException;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.data.Snapshot;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.PlanStep;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description =
        "Restore a module's data from a snapshot, through the gate. What it replaces stays until `data rm`.")
final class DataRestoreCommand extends ChangeCommand {
  @Parameters(paramLabel = "MODULE")
  String module = "";

  @Option(
      names = "--snapshot",
      paramLabel = "ID",
      description = "By default, the newest of each node. Repeat it for several nodes.")
  List<String> snapshots = new ArrayList<>();

  @Option(names = "--to", paramLabel = "NODE", description = "By default, where the module is.")
  @Nullable String to;

  @Option(
      names = "--as",
      paramLabel = "NAME",
      description = "Make a copy that shares no port, route, grant or name with the original.")
  @Nullable String copy;

  @Option(
      names = "--only",
      paramLabel = "CONSUMER",
      description = "Restore only what this provider has of one module, which stops meanwhile.")
  @Nullable String consumer;

  @Option(names = "--rollback", description = "Take the code back too, as `rollback` does.")
  boolean rollback;

  @Option(names = "--undo", description = "Swap back the data that the last restore replaced.")
  boolean undo;

  @Mixin RepositoryOption repository = new RepositoryOption();
  @Mixin ConsentOptions given = new ConsentOptions();

  private Supplier<ChangeResult> step = () -> restore(module, null);
  private String done = "has the restored data";

  DataRestoreCommand(Session session) {
    super(session, DataMoveCommand.PATIENCE);
  }

  @Override
  public Integer call() {
    if ((undo
            && (copy != null || consumer != null || to != null || rollback || !snapshots.isEmpty()))
        || (copy != null && (consumer != null || rollback))
        || (consumer != null && to != null)
        || (gate.detach && (copy != null || consumer != null))) {
      throw UsageErrors.error(
          "--undo, --as and --only each stand alone, and --as and --only wait for their end");
    }
    return end(
        copy != null
            ? restoreCopy(copy)
            : consumer != null ? restoreConsumer(consumer) : carryOut());
  }

  @Override
  protected ChangeResult request() {
    return step.get();
  }

  @Override
  protected String done() {
    return done;
  }

  private ChangeResult restore(String into, @Nullable String of) {
    return post(
        into,
        "/data-restores",
        new DataDocuments.RestoreData(
            repository.name,
            snapshots,
            of,
            of == null ? to : null,
            rollback,
            undo,
            consent(given)));
  }

  private ChangeResult restoreCopy(String name) {
    ChangeResult installed =
        perform(
            "is installed, and has yet to get its data",
            () ->
                post(
                    module,
                    "/copies",
                    new DataDocuments.CopyModule(
                        name, repository.name, snapshots, to, consent(given))));
    return installed.outcome() == ChangeOutcome.PLANNED || !installed.outcome().isSuccess()
        ? installed
        : perform("runs on a copy of the data of " + module, () -> restore(name, module));
  }

  /** It is checked first, so that nothing stops for a restore that is refused. */
  private ChangeResult restoreConsumer(String name) {
    ModuleId id = session.module(name);
    List<Snapshot> chosen = restoreOnly(name, snapshots, true).read();
    chosen.forEach(each ->
        session
            .err()
            .line(name + " gets its data from the " + SnapshotCommands.describe(each) + "."));
    if (rollback) {
      operate(name, new ModuleOperation.Rollback(null), DryRunAndOverrides.plain(true));
    }
    if (gate.isDryRun()) {
      return ChangeResult.of(ChangeOutcome.PLANNED, id, null);
    }
    ChangeResult stopped =
        perform("is stopped", () -> operate(name, new ModuleOperation.Stop(List.of())));
    if (!stopped.outcome().isSuccess()) {
      return stopped;
    }
    session
        .err()
        .line(
            "If this is interrupted, the restore goes on, and "
                + name
                + " stays stopped until `"
                + id.command("start")
                + "`.");
    DataDocuments.DataRunResult restored =
        restoreOnly(name, chosen.stream().map(Snapshot::id).toList(), false);
    restored
        .taken()
        .forEach(each ->
            session
                .err()
                .line("What it had until now is in the " + SnapshotCommands.describe(each) + "."));
    if (!restored.problems().isEmpty()) {
      throw ProblemException.of(
          restored.problems().stream()
              .map(
                  each -> each.withHint(name + " is still stopped.").withFixes(id.command("start")))
              .toList());
    }
    ChangeResult back =
        rollback
            ? perform("is rolled back", () -> operate(name, new ModuleOperation.Rollback(null)))
            : stopped;
    List<String> ran =
        stopped.plan().stream()
            .filter(each -> each.action() == PlanStep.Action.STOP)
            .map(PlanStep::service)
            .distinct()
            .toList();
    if (back.outcome().isSuccess() && ran.isEmpty()) {
      session
          .err()
          .line(
              name
                  + " has its restored data, and stays stopped until `"
                  + id.command("start")
                  + "`.");
      return back.withOutcome(ChangeOutcome.DONE);
    }
    return !back.outcome().isSuccess()
        ? back
        : perform(
            "runs on its restored data",
            () -> operate(name, new ModuleOperation.Restart(rollback ? List.of() : ran)));
  }

  private DataDocuments.DataRunResult restoreOnly(String name, List<String> ids, boolean dryRun) {
    return SnapshotCommands.run(
        session,
        session.module(module),
        "/consumer-restores",
        new DataDocuments.RestoreConsumer(repository.name, ids, name, dryRun));
  }

  private ChangeResult perform(String success, Supplier<ChangeResult> change) {
    done = success;
    step = change;
    return carryOut();
  }

  private ChangeResult post(String name, String path, Object request) {
    return session
        .api()
        .post(ApiPaths.module(session.module(name)) + path, request, ChangeResult.class);
  }
}
