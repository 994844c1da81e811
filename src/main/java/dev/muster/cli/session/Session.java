package dev.muster.cli.session;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CONTROLLER_UNREACHABLE;
import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.api.client.ApiClient;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.TextPrinter;
import dev.muster.home.Home;
import dev.muster.home.LoginFile;
import dev.muster.model.ModuleId;
import dev.muster.model.NameValidator;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.access.Token;
import dev.muster.model.view.ChangeResult;
import dev.muster.support.Json;
import dev.muster.support.Sleep;
import dev.muster.support.ThisBuild;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** One run of {@code muster}: the global options, the output and the controller's client. */
@Command(
    name = "muster",
    description = "Runs Compose files, and calls a deployment a success only when it is one.",
    synopsisSubcommandLabel = "COMMAND",
    version = "muster " + ThisBuild.RELEASE)
public final class Session {

  @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print one JSON document.")
  boolean json;

  @Option(
      names = "--org",
      scope = ScopeType.INHERIT,
      paramLabel = "ORG",
      description = "The org to work in.")
  @Nullable String org;

  @Option(
      names = {"-h", "--help"},
      scope = ScopeType.INHERIT,
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  private final List<String> arguments;
  private final CommandEnvironment env;
  private final TextPrinter out;
  private final TextPrinter err;
  private final ControllerConnector connector;
  private final DaemonEntryPoints daemons;
  private @Nullable ApiClient api;
  private @Nullable Token caller;
  private boolean announcesMesh;

  public Session(List<String> arguments, CommandEnvironment env, DaemonEntryPoints daemons) {
    this.daemons = daemons;
    this.arguments = arguments;
    this.env = env;
    Map<String, String> environment = env.environment();
    boolean capable = !environment.getOrDefault("TERM", "dumb").equals("dumb");
    boolean colour = environment.getOrDefault("NO_COLOR", "").isEmpty();
    out = new TextPrinter(env.out(), capable && env.outIsTerminal(), colour);
    err = new TextPrinter(env.err(), capable && env.errIsTerminal(), colour);
    connector = new ControllerConnector(Home.of(environment), environment, err);
  }

  public CommandEnvironment env() {
    return env;
  }

  public List<String> arguments() {
    return arguments;
  }

  /** For results. */
  public TextPrinter out() {
    return out;
  }

  /** For progress and diagnostics. */
  public TextPrinter err() {
    return err;
  }

  public ControllerConnector connector() {
    return connector;
  }

  public ApiClient api() {
    if (announcesMesh && connector.mesh().name() != null) {
      err.line("Mesh: " + connector.mesh().name() + " (" + connector.mesh().place() + ")");
    }
    announcesMesh = false;
    if (api == null) {
      api = connector.connect().retrying(new ControllerFinder());
    }
    return api;
  }

  /** Makes the next call find the controller again. Throws if the controller was shut down. */
  public void reconnect() {
    connector.checkNotShutDown();
    api = null;
  }

  /** Retries an idempotent call while the controller is unreachable, until {@code isLate}. */
  public <T> T withRetries(Supplier<T> call, BooleanSupplier isLate) {
    while (true) {
      try {
        return call.get();
      } catch (ProblemException e) {
        if (!ApiClient.isOutage(e) || isLate.getAsBoolean()) {
          throw e;
        }
        Sleep.pause(Duration.ofMillis(500));
        reconnect();
      }
    }
  }

  private final class ControllerFinder implements ApiClient.Finder {
    @Override
    public Optional<ApiClient> find() {
      reconnect();
      try {
        return Optional.of(api());
      } catch (ProblemException e) {
        if (!e.is(CONTROLLER_UNREACHABLE)) {
          throw e;
        }
        return Optional.empty();
      }
    }

    @Override
    public boolean startsController() {
      return connector.isEmbedded();
    }
  }

  public DaemonEntryPoints daemons() {
    return daemons;
  }

  public boolean wantsJson() {
    return json;
  }

  public String org() {
    return requireNonNullElse(namedOrg(), NameValidator.DEFAULT_ORG);
  }

  /** The org of {@code --org}, else the login's. */
  public @Nullable String namedOrg() {
    return org == null ? loginOrg() : NameValidator.check("org", org);
  }

  /** The one org that this home's token works in; null for a mesh admin. */
  public @Nullable String loginOrg() {
    MeshChoice mesh = connector.mesh();
    if (mesh.isFromEnvironment()) {
      if (caller == null) {
        caller = api().get(ApiPaths.WHO_AM_I, Token.class);
      }
      return caller.org();
    }
    return Optional.ofNullable(mesh.login()).map(LoginFile::org).orElse(null);
  }

  /** For an environment that names its org. */
  public void useOrg(String named) {
    if (org != null && !org.equals(named)) {
      throw UsageErrors.error("the environment is in the org " + named + ", so leave --org out");
    }
    org = named;
  }

  /**
   * Has the first call to the controller say which mesh it goes to, where that could be another.
   */
  public void announceMesh() {
    announcesMesh = true;
  }

  public ModuleId module(String name) {
    return new ModuleId(org(), name);
  }

  /** The command as typed, to which a fix adds a flag. */
  public String commandLine() {
    return "muster " + arguments.stream().map(Words::quoted).collect(Collectors.joining(" "));
  }

  /** Prints a result: the document under {@code --json}, else what {@code asText} writes. */
  public <T> int show(T document, BiConsumer<TextPrinter, T> asText) {
    if (json) {
      printJson(document);
    } else {
      asText.accept(out, document);
    }
    return ExitCode.SUCCESS;
  }

  /** Prints a failure, even where parsing stopped before it came to {@code --json}. */
  public void report(ChangeResult result) {
    if (json
        || arguments.stream().takeWhile(word -> !word.equals("--")).anyMatch("--json"::equals)) {
      printJson(result);
    } else {
      ProblemText.errors(err, result.problems());
    }
  }

  private void printJson(Object document) {
    env.out().println(Json.indented(document));
  }
}
