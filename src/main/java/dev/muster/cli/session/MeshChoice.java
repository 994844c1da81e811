package dev.muster.cli.session;

import static dev.muster.model.ProblemCode.INVALID_TOKEN;

import dev.muster.home.Contexts;
import dev.muster.home.Home;
import dev.muster.home.LoginFile;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.access.PortableToken;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The mesh that a command goes to: that of {@code MUSTER_TOKEN}, of a context, or the home's own.
 *
 * @param name null where the home knows only one mesh
 * @param login null for the controller that runs in the home
 * @param file where that is stored; null for a token from the environment
 */
public record MeshChoice(@Nullable String name, @Nullable LoginFile login, @Nullable Path file) {
  public static final String TOKEN = "MUSTER_TOKEN";
  public static final String CONTEXT = "MUSTER_CONTEXT";

  static MeshChoice of(Home home, Map<String, String> environment) {
    String token = environment.get(TOKEN);
    if (token != null) {
      return new MeshChoice(TOKEN, LoginFile.of(parse(token), null), null);
    }
    Contexts contexts = new Contexts(home);
    String name =
        contexts.known(Optional.ofNullable(environment.get(CONTEXT)).orElseGet(contexts::current));
    Path file = contexts.fileOf(name);
    return new MeshChoice(
        contexts.names().isEmpty() ? null : name,
        Home.read(file, LoginFile.class).orElse(null),
        file);
  }

  public boolean isFromEnvironment() {
    return file == null;
  }

  /** The controller's address, for people. */
  public String place() {
    return login == null ? "this machine" : login.controller().toString();
  }

  /** An empty one is what CI gives a job that may not have the secret. */
  private static PortableToken parse(String token) {
    if (token.isBlank()) {
      throw Problem.of(INVALID_TOKEN, TOKEN + " is set, but empty")
          .withHint("Set it to what `muster token add NAME` printed, or unset it.")
          .exception();
    }
    try {
      return PortableToken.parse(token, PortableToken.Kind.LOGIN);
    } catch (ProblemException e) {
      Problem problem = e.problems().getFirst();
      throw problem.withMessage(TOKEN + ": " + problem.message()).exception(e);
    }
  }
}
