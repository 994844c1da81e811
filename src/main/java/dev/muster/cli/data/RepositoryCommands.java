package dev.muster.cli.data;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.FetchAndPrintCommand;
import dev.muster.cli.session.ParentCommandFactory;
import dev.muster.cli.session.Session;
import dev.muster.model.NameValidator;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.result.ChangeOutcome;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code repo add}, {@code repo ls} and {@code repo rm}. */
public final class RepositoryCommands {
  private RepositoryCommands() {}

  public static Object group(Session session) {
    return ParentCommandFactory.of("Add and list the places where backups are kept.")
        .addSubcommand("add", new Add(session))
        .addSubcommand("ls", new Ls(session))
        .addSubcommand("rm", new Rm(session));
  }

  private static int change(
      Session session, String name, String verb, Object request, String done) {
    String path =
        ApiPaths.org(session.org())
            + "/repositories/"
            + NameValidator.check("repository", name)
            + "/"
            + verb;
    return session.show(
        session.api().post(path, request, DataDocuments.DataSettings.class),
        (out, result) ->
            out.line(
                result.outcome() == ChangeOutcome.PLANNED
                    ? "Nothing was changed: this was a dry run."
                    : done));
  }

  @Command(
      description =
          "Add a repository, once it has been written to. Adding it again replaces its login.",
      footer =
          "%nThe login comes on standard input, as NAME=value lines: AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or RESTIC_REST_USERNAME and RESTIC_REST_PASSWORD.")
  static final class Add implements Callable<Integer> {
    private final Session session;

    @Parameters(index = "0", paramLabel = "NAME")
    String name = "";

    @Parameters(
        index = "1",
        paramLabel = "ADDRESS",
        description =
            "s3:, rest: or sftp: as restic writes them, or a folder on the controller's machine.")
    String address = "";

    @Option(names = "--dry-run", description = "Check the request, and change nothing.")
    boolean dryRun;

    Add(Session session) {
      this.session = session;
    }

    @Override
    public Integer call() {
      return change(
          session,
          name,
          "add",
          new DataDocuments.AddRepository(
              RepositoryLogin.location(session, address),
              RepositoryLogin.read(session, address),
              dryRun),
          "The repository "
              + name
              + " works. `muster data protect` starts the backups of data, and `muster backup --repo "
              + name
              + " --every 24h` those of the mesh, which has their keys.");
    }
  }

  @Command(description = "List the repositories, and what is backed up to each.")
  static final class Ls extends FetchAndPrintCommand<DataDocuments.Repositories> {
    Ls(Session session) {
      super(session, DataDocuments.Repositories.class);
    }

    @Override
    protected String path() {
      return ApiPaths.org(session.org()) + "/repositories";
    }

    @Override
    protected void print(TextPrinter screen, DataDocuments.Repositories listed) {
      Table table = new Table("NAME", "ADDRESS");
      listed.repositories().forEach(each -> table.add(each.name(), each.location()));
      table.print(screen, "There is no repository.");
      listed
          .rules()
          .forEach(rule -> screen.line(ProtectCommands.describe(rule.module(), rule.policy())));
    }
  }

  @Command(
      description = "Forget a repository. Its backups stay, and open again if it is added again.")
  static final class Rm implements Callable<Integer> {
    private final Session session;

    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(names = "--dry-run", description = "Check the request, and change nothing.")
    boolean dryRun;

    Rm(Session session) {
      this.session = session;
    }

    @Override
    public Integer call() {
      return change(
          session,
          name,
          "remove",
          new DataDocuments.RemoveRepository(dryRun),
          "The repository " + name + " is forgotten. Its backups stay.");
    }
  }
}
