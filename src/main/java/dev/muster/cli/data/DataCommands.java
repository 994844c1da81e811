package dev.muster.cli.data;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.ChangeText;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.FetchAndPrintCommand;
import dev.muster.cli.session.ParentCommandFactory;
import dev.muster.cli.session.Session;
import dev.muster.model.ModuleId;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Words;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DataRemovalRequest;
import dev.muster.model.view.Listings;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The group {@code data}, with {@code data ls} and {@code data rm}. */
public final class DataCommands {
  private DataCommands() {}

  public static Object group(Session session) {
    return ParentCommandFactory.of("List, back up, restore and move the data that modules keep.")
        .addSubcommand("backup", new SnapshotCommands.Backup(session))
        .addSubcommand("key", new SnapshotCommands.Key(session))
        .addSubcommand("ls", new Ls(session))
        .addSubcommand("move", new DataMoveCommand(session))
        .addSubcommand("protect", new ProtectCommands.Protect(session))
        .addSubcommand("restore", new DataRestoreCommand(session))
        .addSubcommand("rm", new Rm(session))
        .addSubcommand("snapshots", new SnapshotCommands.Snapshots(session))
        .addSubcommand("unprotect", new ProtectCommands.Unprotect(session))
        .addSubcommand("verify", new SnapshotCommands.Verify(session));
  }

  @Command(
      description =
          "List volumes and data folders: in use, left behind or missing, and their backups.")
  public static final class Ls extends FetchAndPrintCommand<Listings.Data> {
    public Ls(Session session) {
      super(session, Listings.Data.class);
    }

    @Override
    protected String path() {
      return ApiPaths.org(session.org()) + "/data?sizes=true";
    }

    @Override
    protected void print(TextPrinter screen, Listings.Data listed) {
      Table table =
          new Table(
              "MODULE", "NODE", "KIND", "NAME", "STATE", "SIZE", "BACKUP", "LAST USED", "LOCATION");
      for (Listings.DataRow each : listed.data()) {
        table.add(
            each.module(),
            each.node(),
            kind(each),
            each.key(),
            Table.state(each.state()),
            each.bytes() == null ? "-" : Words.size(each.bytes()),
            each.backup() == null
                ? "-"
                : Words.of(each.backup())
                    + (each.backedUpAt() == null ? "" : ", " + Table.time(each.backedUpAt())),
            each.lastUsed() == null ? "-" : Table.time(each.lastUsed()),
            each.location());
      }
      table.print(screen, "No module keeps any data.");
    }

    private static String kind(Listings.DataRow row) {
      if (!row.external()) {
        return Words.of(row.kind());
      }
      return row.kind() == PersistentDataItem.Kind.FOLDER ? "bind" : "external-volume";
    }
  }

  @Command(
      description =
          "Delete one copy of data that is no longer in use. A host path or an external volume is only forgotten.")
  public static final class Rm implements Callable<Integer> {
    private final Session session;

    @Parameters(index = "0", paramLabel = "MODULE")
    String module = "";

    @Parameters(
        index = "1",
        paramLabel = "NAME",
        description = "Its name or location, from `data ls`.")
    String name = "";

    @Option(
        names = "--node",
        paramLabel = "NODE",
        description = "The node, where several have such a copy.")
    @Nullable String node;

    @Option(names = "--dry-run", description = "Show the plan, and change nothing.")
    boolean dryRun;

    public Rm(Session session) {
      this.session = session;
    }

    @Override
    public Integer call() {
      ModuleId id = session.module(module);
      ChangeResult result =
          session
              .api()
              .post(
                  ApiPaths.module(id) + "/data-removals",
                  new DataRemovalRequest(name, node, dryRun),
                  ChangeResult.class);
      return session.show(
          result,
          (screen, _) -> {
            ChangeText.plan(screen, result);
            ChangeText.verdict(screen, result, id, "no longer has that copy of " + name);
          });
    }
  }
}
