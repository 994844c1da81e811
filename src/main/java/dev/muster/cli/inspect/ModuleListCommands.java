package dev.muster.cli.inspect;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.StatusText;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.FetchAndPrintCommand;
import dev.muster.cli.session.Session;
import dev.muster.model.Words;
import dev.muster.model.result.Author;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.Listings;
import java.util.Objects;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands that list what the controller has of modules. */
public final class ModuleListCommands {
  private ModuleListCommands() {}

  @Command(description = "List a module's deployments, newest first.")
  public static final class History extends FetchAndPrintCommand<Listings.History> {
    @Parameters(paramLabel = "MODULE")
    String module = "";

    public History(Session session) {
      super(session, Listings.History.class);
    }

    @Override
    protected String path() {
      return ApiPaths.module(session.module(module)) + "/deployments";
    }

    @Override
    protected void print(TextPrinter screen, Listings.History history) {
      Table table =
          new Table(
              "N", "STARTED", "COMMAND", "VERSION", "BY", "COMMIT", "RESULT", "CAUSE", "MESSAGE");
      for (DeploymentView each : history.deployments()) {
        Optional<Author> author = Optional.ofNullable(each.author());
        table.add(
            each.number(),
            Table.time(each.createdAt()),
            each.cause(),
            Objects.toString(each.version(), ""),
            author.map(Author::by).orElse(""),
            author.map(Author::shortCommit).orElse(""),
            Table.state(each.state()),
            each.probation() != null
                ? "on probation"
                : each.problems().isEmpty() ? "" : each.problems().getFirst().message(),
            author.map(Author::message).orElse(""));
      }
      table.print(screen);
    }
  }

  @Command(description = "List the stored modules.")
  public static final class Modules extends FetchAndPrintCommand<Listings.Modules> {
    public Modules(Session session) {
      super(session, Listings.Modules.class);
    }

    @Override
    protected String path() {
      return ApiPaths.org(session.org()) + "/modules";
    }

    @Override
    protected void print(TextPrinter screen, Listings.Modules listed) {
      Table table = new Table("MODULE", "VERSION", "NODES", "SOURCE");
      for (Listings.ModuleRow each : listed.modules()) {
        table.add(
            each.name(),
            each.version(),
            (each.nodes().isEmpty() ? "-" : Words.some(each.nodes()))
                + (each.any() == null ? "" : " (" + each.any().flags() + ")")
                + (each.spread() == null ? "" : " (" + each.spread().flags() + ")"),
            each.source());
      }
      table.print(screen);
    }
  }

  @Command(description = "List the problems that hold now.")
  public static final class Conditions extends FetchAndPrintCommand<Listings.Conditions> {
    public Conditions(Session session) {
      super(session, Listings.Conditions.class);
    }

    @Override
    protected String path() {
      return ApiPaths.org(session.org()) + "/conditions";
    }

    @Override
    protected void print(TextPrinter screen, Listings.Conditions listed) {
      if (listed.conditions().isEmpty()) {
        screen.line("No condition holds.");
      }
      StatusText.conditions(screen, listed.conditions());
    }
  }
}
