package dev.muster.cli.modules;

import static dev.muster.model.ProblemCode.ENVIRONMENT_NEEDED;
import static dev.muster.model.ProblemCode.NO_SUCH_ENVIRONMENT;

import dev.muster.cli.session.CommandEnvironment;
import dev.muster.cli.session.Session;
import dev.muster.cli.session.UsageErrors;
import dev.muster.compose.load.LoadOptions;
import dev.muster.compose.load.NamedEnvironment;
import dev.muster.home.Home;
import dev.muster.model.Problem;
import dev.muster.model.Suggestions;
import dev.muster.model.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The options that select a module's folder, files and profiles. */
final class FolderOptions {
  @Parameters(
      arity = "0..1",
      paramLabel = "DIR",
      description = "The module's folder (this one), or catalog:NAME.")
  @Nullable Path directory;

  @Option(
      names = {"--name", "-p"},
      paramLabel = "NAME",
      description = "The module's name.")
  @Nullable String name;

  @Option(
      names = {"-f", "--file"},
      paramLabel = "FILE",
      description = "A Compose file; later ones override.")
  List<Path> files = new ArrayList<>();

  @Option(names = "--env-file", paramLabel = "FILE", description = "Variables, in place of .env.")
  List<Path> envFiles = new ArrayList<>();

  @Option(names = "--profile", paramLabel = "NAME", description = "A profile to switch on.")
  List<String> profiles = new ArrayList<>();

  @Option(
      names = "--env",
      paramLabel = "NAME",
      description = "One of the file's x-muster.environments.")
  @Nullable String environment;

  /** The environment that --env names. A file that has some needs one, if {@code needed}. */
  Optional<NamedEnvironment> environment(LoadOptions options, boolean needed, String command) {
    SortedMap<String, NamedEnvironment> all = NamedEnvironment.allOf(options);
    if (environment == null) {
      if (needed && !all.isEmpty()) {
        throw Problem.of(
                ENVIRONMENT_NEEDED,
                "the file has the environments " + Words.some(all.keySet()) + ", and none is named")
            .withFixes(
                all.keySet().stream()
                    .map(label -> command + " --env " + Words.quoted(label))
                    .toList())
            .exception();
      }
      return Optional.empty();
    }
    if (!all.containsKey(environment)) {
      throw Suggestions.unknown(NO_SUCH_ENVIRONMENT, environment, all.keySet()).exception();
    }
    if (name != null || !envFiles.isEmpty() || !profiles.isEmpty()) {
      throw UsageErrors.error(
          "the environment gives the name, the env files and the profiles, so leave those flags out");
    }
    return Optional.of(all.get(environment));
  }

  LoadOptions load(Session session) {
    CommandEnvironment env = session.env();
    Path here = env.directory();
    Path folder = directory != null ? directory : files.isEmpty() ? here : files.getFirst();
    List<Path> layers = new ArrayList<>(files);
    if (folder.toString().startsWith(CatalogCommand.PREFIX)) {
      folder =
          CatalogCommand.unpack(
              folder.toString().substring(CatalogCommand.PREFIX.length()),
              Home.of(env.environment()));
      // The user cannot name the catalogue's own file, so theirs go on top of it.
      if (!layers.isEmpty()) {
        layers.addFirst(folder.resolve("compose.yaml"));
      }
    }
    return new LoadOptions(
        here.resolve(folder).normalize(),
        here,
        name,
        layers,
        envFiles,
        profiles,
        env.environment(),
        session.connector().hashCache());
  }
}
