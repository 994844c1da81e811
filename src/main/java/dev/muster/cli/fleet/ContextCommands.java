package dev.muster.cli.fleet;

import static dev.muster.model.ProblemCode.OTHER_MESH;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.cli.output.Table;
import dev.muster.cli.session.MeshChoice;
import dev.muster.cli.session.ParentCommandFactory;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.home.Contexts;
import dev.muster.home.Home;
import dev.muster.home.LoginFile;
import dev.muster.model.Problem;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.PortableToken;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.support.Failures;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands that switch one home between meshes. */
final class ContextCommands {
  private ContextCommands() {}

  /** One context. {@code controller} is null for the one that runs in the home. */
  record Row(String name, boolean current, @Nullable String controller, @Nullable String org) {}

  record Listing(List<Row> contexts) {}

  static Object group(Session session) {
    return ParentCommandFactory.of("Switch between meshes.")
        .addSubcommand("add", new Add(session))
        .addSubcommand("ls", new Ls(session))
        .addSubcommand("rm", new Rm(session))
        .addSubcommand("use", new Use(session));
  }

  abstract static class Change extends MembershipChangeCommand {
    @Parameters(index = "0", paramLabel = "NAME")
    String name = "";

    Change(Session session) {
      super(session);
    }

    abstract void check(Contexts contexts);

    abstract void apply(Contexts contexts) throws IOException;

    @Override
    AccessChangeResult request() {
      Contexts contexts = new Contexts(session.connector().home());
      check(contexts);
      try {
        if (!dryRun) {
          apply(contexts);
        }
      } catch (IOException e) {
        throw Failures.cannot("change the context " + name, e);
      }
      return AccessChangeResult.of(dryRun ? ChangeOutcome.PLANNED : ChangeOutcome.DONE, name);
    }

    void refuseDefault() {
      if (name.equals(Contexts.DEFAULT)) {
        throw UsageErrors.error(
            "the context default is this home's own controller, or its `login`");
      }
    }
  }

  @Command(description = "Store the login for another mesh, or a new token for one.")
  static final class Add extends Change {
    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "TOKEN",
        description =
            "What `token add` printed. Without it, or with -, it is read from standard input.")
    String token = TokenInput.STANDARD_INPUT;

    private @Nullable LoginFile login;

    Add(Session session) {
      super(session);
    }

    @Override
    void check(Contexts contexts) {
      refuseDefault();
      Optional<LoginFile> old = Home.read(contexts.fileOf(name), LoginFile.class);
      PortableToken decoded = TokenInput.read(session, token, PortableToken.Kind.LOGIN);
      if (old.filter(each -> !each.fingerprint().equals(decoded.fingerprint())).isPresent()) {
        throw Problem.of(OTHER_MESH, "the context " + name + " is of another mesh than the token's")
            .withHint("Choose another name, or remove it first:")
            .withFixes("muster context rm " + name)
            .exception();
      }
      login = LoginCommand.verified(decoded).login();
    }

    @Override
    void apply(Contexts contexts) throws IOException {
      contexts.add(name, requireNonNull(login));
    }

    @Override
    String done() {
      return "The context "
          + name
          + " is stored. `muster context use "
          + name
          + "` switches to it.";
    }
  }

  @Command(description = "Send this home's commands to a context's mesh.")
  static final class Use extends Change {
    Use(Session session) {
      super(session);
    }

    @Override
    void check(Contexts contexts) {
      contexts.known(name);
      for (String variable : List.of(MeshChoice.TOKEN, MeshChoice.CONTEXT)) {
        if (session.env().environment().containsKey(variable)) {
          throw UsageErrors.error(variable + " is set, and would still choose the mesh");
        }
      }
    }

    @Override
    void apply(Contexts contexts) throws IOException {
      contexts.use(name);
    }

    @Override
    String done() {
      return "Commands now go to the context " + name + ".";
    }
  }

  @Command(description = "Forget a context. Its token stays valid until `token rm`.")
  static final class Rm extends Change {
    Rm(Session session) {
      super(session);
    }

    @Override
    void check(Contexts contexts) {
      refuseDefault();
      if (contexts.known(name).equals(contexts.current())) {
        throw UsageErrors.error(
            name + " is the current context, so choose another first, with `muster context use`");
      }
    }

    @Override
    void apply(Contexts contexts) throws IOException {
      Files.delete(contexts.fileOf(name));
    }

    @Override
    String done() {
      return "The context " + name + " is removed.";
    }
  }

  @Command(description = "List the contexts.")
  static final class Ls implements Callable<Integer> {
    private final Session session;

    Ls(Session session) {
      this.session = session;
    }

    @Override
    public Integer call() {
      Contexts contexts = new Contexts(session.connector().home());
      Map<String, String> environment = session.env().environment();
      String current =
          environment.containsKey(MeshChoice.TOKEN)
              ? ""
              : environment.getOrDefault(MeshChoice.CONTEXT, contexts.current());
      List<Row> rows =
          Stream.concat(Stream.of(Contexts.DEFAULT), contexts.names().stream())
              .map(name -> {
                Optional<LoginFile> login = Home.read(contexts.fileOf(name), LoginFile.class);
                return new Row(
                    name,
                    name.equals(current),
                    login.map(each -> each.controller().toString()).orElse(null),
                    login.map(LoginFile::org).orElse(null));
              })
              .toList();
      return session.show(
          new Listing(rows),
          (out, _) -> {
            Table table = new Table("CONTEXT", "CONTROLLER", "ORG");
            rows.forEach(row ->
                table.add(
                    row.name() + (row.current() ? " (current)" : ""),
                    requireNonNullElse(row.controller(), "this machine"),
                    requireNonNullElse(row.org(), "-")));
            table.print(out);
          });
    }
  }
}
