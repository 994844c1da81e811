package dev.muster.cli.fleet;

import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.Table;
import dev.muster.cli.output.TextPrinter;
import dev.muster.cli.session.FetchAndPrintCommand;
import dev.muster.cli.session.ParentCommandFactory;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.model.NameValidator;
import dev.muster.model.Words;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.access.Token;
import dev.muster.model.access.TokenRole;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands on the tokens that {@code login} takes. */
final class TokenCommands {
  private TokenCommands() {}

  static Object group(Session session) {
    return ParentCommandFactory.of("Add, list and remove the tokens that `login` takes.")
        .addSubcommand("add", new Add(session))
        .addSubcommand("ls", new Ls(session))
        .addSubcommand("rm", new Rm(session));
  }

  private static String path(@Nullable String org, String name) {
    return ApiPaths.scope(org) + "/tokens/" + NameValidator.check("token", name);
  }

  @Command(description = "Print a token with which another machine's commands act in one role.")
  static final class Add extends MembershipChangeCommand {
    @Parameters(paramLabel = "NAME")
    String name = "";

    @Option(
        names = "--role",
        paramLabel = "ROLE",
        description =
            "deployer, viewer, operator or org-admin, in one org; or mesh-admin, the default where no org is"
                + " named.")
    @Nullable String role;

    @Option(
        names = "--expires",
        paramLabel = "TIME",
        description = "How long the token lasts (90d).")
    Duration expires = Duration.ofDays(90);

    @Option(
        names = "--module",
        paramLabel = "MODULE",
        description = "Limit a deployer to this module. Repeat it for several.")
    List<String> modules = new ArrayList<>();

    private String grant = "";

    Add(Session session) {
      super(session);
    }

    @Override
    AccessChangeResult request() {
      TokenRole chosen = role();
      String org = chosen == TokenRole.MESH_ADMIN ? null : session.org();
      AccessChangeResult result =
          post(
              path(org, name) + "/add",
              new MeshAdminRequest.AddToken(chosen, expires.toSeconds(), dryRun, modules));
      grant =
          Words.of(chosen)
              + (org == null ? "" : " of " + org)
              + (result.expiresAt() == null ? "" : " until " + Table.time(result.expiresAt()));
      return result;
    }

    private TokenRole role() {
      if (role == null && session.namedOrg() != null) {
        throw UsageErrors.error(
            "a token of an org needs --role deployer, --role viewer, --role operator or --role org-admin");
      }
      TokenRole chosen =
          role == null
              ? TokenRole.MESH_ADMIN
              : Stream.of(TokenRole.values())
                  .filter(each -> Words.of(each).equals(role))
                  .findFirst()
                  .orElseThrow(() ->
                      UsageErrors.error(
                          "--role is deployer, viewer, operator, org-admin or mesh-admin"));
      if (chosen == TokenRole.MESH_ADMIN
          && session.namedOrg() != null
          && session.loginOrg() == null) {
        throw UsageErrors.error("a mesh admin belongs to no org, so leave --org out");
      }
      return chosen;
    }

    @Override
    String done() {
      return "This token acts as "
          + grant
          + ". Give it to `muster login` on the other machine, or set MUSTER_TOKEN to it. It is not shown again.";
    }
  }

  @Command(description = "Revoke a token. Without --org, it is a mesh admin's.")
  static final class Rm extends MembershipChangeCommand {
    @Parameters(paramLabel = "NAME")
    String name = "";

    Rm(Session session) {
      super(session);
    }

    @Override
    AccessChangeResult request() {
      return post(
          path(session.namedOrg(), name) + "/remove", new MeshAdminRequest.RemoveToken(dryRun));
    }

    @Override
    String done() {
      return "The token " + name + " is revoked.";
    }
  }

  @Command(description = "List the tokens: all, or with --org those of one org.")
  static final class Ls extends FetchAndPrintCommand<Token.Listing> {
    Ls(Session session) {
      super(session, Token.Listing.class);
    }

    @Override
    protected String path() {
      return ApiPaths.scope(session.namedOrg()) + "/tokens";
    }

    @Override
    protected void print(TextPrinter screen, Token.Listing listed) {
      Table table = new Table("TOKEN", "ORG", "ROLE", "CREATED", "EXPIRES");
      for (Token token : listed.tokens()) {
        table.add(
            token.name(),
            requireNonNullElse(token.org(), "-"),
            Words.of(token.role())
                + (token.modules().isEmpty() ? "" : " (" + Words.some(token.modules()) + ")"),
            Table.time(token.createdAt()),
            Table.time(token.expiresAt())
                + (token.expiresAt().isAfter(Instant.now()) ? "" : " (expired)"));
      }
      table.print(screen, "There is no token. Add one with `muster token add NAME`.");
    }
  }
}
