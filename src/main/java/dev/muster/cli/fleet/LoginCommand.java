package dev.muster.cli.fleet;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.OTHER_MESH;
import static java.util.Objects.requireNonNull;

import dev.muster.api.ApiPaths;
import dev.muster.api.client.ApiClient;
import dev.muster.cli.output.Table;
import dev.muster.cli.session.MeshChoice;
import dev.muster.cli.session.Session;
import dev.muster.home.Contexts;
import dev.muster.home.Home;
import dev.muster.home.HomeDaemonRole;
import dev.muster.home.LoginFile;
import dev.muster.home.NodeMembershipFile;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.access.AccessChangeResult;
import dev.muster.model.access.HostPort;
import dev.muster.model.access.PortableToken;
import dev.muster.model.access.Token;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Send this home's commands to a controller on another machine.")
final class LoginCommand extends MembershipChangeCommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "TOKEN",
      description =
          "What `token add` printed. Without it, or with -, it is read from standard input.")
  String token = TokenInput.STANDARD_INPUT;

  private String controller = "";

  LoginCommand(Session session) {
    super(session);
  }

  @Override
  AccessChangeResult request() {
    PortableToken decoded = TokenInput.read(session, token, PortableToken.Kind.LOGIN);
    Home home = session.connector().home();
    HomeDaemonRole role = HomeDaemonRole.of(home);
    if (role == HomeDaemonRole.SERVE
        || (role == HomeDaemonRole.EMBEDDED && home.holdsAssignments())) {
      throw ProblemException.of(role.refuses("login", home));
    }
    if (NodeMembershipFile.of(home)
        .filter(member -> !member.fingerprint().equals(decoded.fingerprint()))
        .isPresent()) {
      throw Problem.of(OTHER_MESH, "this home is a node of another mesh than the token's")
          .withHint("Set MUSTER_HOME to another folder.")
          .exception();
    }
    Verified verified = verified(decoded);
    Token own = verified.token();
    controller =
        decoded.controller()
            + ", as "
            + Words.of(own.role())
            + (own.org() == null ? "" : " of " + own.org())
            + ", until "
            + Table.time(own.expiresAt());
    if (!dryRun) {
      save(home, verified.login(), role);
    }
    return AccessChangeResult.of(
        dryRun ? ChangeOutcome.PLANNED : ChangeOutcome.DONE, decoded.name());
  }

  record Verified(Token token, LoginFile login) {}

  /** Asks the token's controller about it. */
  static Verified verified(PortableToken decoded) {
    AtomicReference<List<HostPort>> known = new AtomicReference<>(List.of(decoded.controller()));
    Token own =
        ApiClient.pinned(
                List.of(decoded.controller()), decoded.fingerprint(), decoded.secret(), known::set)
            .get(ApiPaths.WHO_AM_I, Token.class);
    return new Verified(own, LoginFile.of(decoded, own.org()).at(requireNonNull(known.get())));
  }

  private void save(Home home, LoginFile login, HomeDaemonRole role) {
    home.create();
    try {
      SafeFiles.write(home.loginFile(), Json.bytes(login));
      if (!new Contexts(home).names().isEmpty()) {
        new Contexts(home).use(Contexts.DEFAULT);
      }
      if (role == HomeDaemonRole.EMBEDDED) {
        // The idle local engine is not a node of that mesh, even if one has its name.
        session.connector().stop();
        Files.deleteIfExists(home.nodeFile());
      }
    } catch (IOException e) {
      throw Failures.cannot("write " + home.loginFile(), e);
    }
  }

  @Override
  String done() {
    return "This home's commands now go to the controller at "
        + controller
        + "."
        + Stream.of(MeshChoice.TOKEN, MeshChoice.CONTEXT)
            .filter(session.env().environment()::containsKey)
            .findFirst()
            .map(" In this shell, %s still chooses the mesh."::formatted)
            .orElse("");
  }
}
