package dev.muster.compose.load;

import static dev.muster.model.ProblemCode.CONFLICTING_KEYS;
import static dev.muster.model.ProblemCode.ENVIRONMENT_OVERRIDDEN;
import static java.util.Objects.requireNonNull;

import dev.muster.compose.project.ProjectReader;
import dev.muster.compose.syntax.PosixPaths;
import dev.muster.compose.tree.Diagnostics;
import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.Mapping;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code x-muster.environments}: what {@code up} would else be told by flags.
 *
 * @param files all of the module's Compose files, beginning with those that name it
 */
public record NamedEnvironment(
    String label,
    List<Path> files,
    List<Path> envFiles,
    List<String> profiles,
    @Nullable String org,
    @Nullable String name,
    List<String> on,
    @Nullable Integer any,
    boolean spread) {
  private static final String KEY = "environments";

  /** Those that the module's files name, by label. They are read as written, with no variables. */
  public static SortedMap<String, NamedEnvironment> allOf(LoadOptions options) {
    Diagnostics diagnostics = new Diagnostics();
    RecordingFileReader disk = new RecordingFileReader(options, diagnostics);
    ProjectFileDiscovery layout = ProjectFileDiscovery.find(options, disk, diagnostics);
    SortedMap<String, NamedEnvironment> all = new TreeMap<>();
    // Most files have none, and are not worth parsing twice.
    if (layout.files().stream().noneMatch(file -> mentions(file, disk))) {
      return all;
    }
    // The files that COMPOSE_FILE or an override's name adds are for the developer's machine.
    List<String> base = new ArrayList<>(layout.files());
    ProjectReader reader = new ProjectReader(layout.directory(), disk, diagnostics);
    while (options.files().isEmpty()
        && base.size() > 1
        && (ProjectFileDiscovery.OVERRIDE_FILES.stream()
                .anyMatch(name -> base.getLast().endsWith("/" + name))
            || !reader.namesEnvironments(base.getLast()))) {
      base.removeLast();
    }
    Function<String, Path> inFolder =
        file -> RecordingFileReader.path(PosixPaths.resolve(layout.directory(), file));
    for (Mapping.Field field : reader.environments(base).fields()) {
      Mapping entry = field.value().asMapping();
      if (entry.has("any") && entry.flag("spread")) {
        diagnostics.error(
            Problem.of(
                    CONFLICTING_KEYS,
                    "the environment " + field.key() + " has both `any` and `spread`")
                .withHint("Keep one: `spread` chooses as many nodes as the replicas need."),
            entry.origin());
      }
      all.put(
          field.key(),
          new NamedEnvironment(
              field.key(),
              Stream.concat(base.stream(), entry.strings("files").stream())
                  .map(inFolder)
                  .distinct()
                  .toList(),
              entry.strings("env_files").stream().map(inFolder).toList(),
              entry.strings("profiles"),
              entry.optional("org"),
              entry.optional("name"),
              entry.strings("on"),
              entry.has("any") ? (int) entry.number("any") : null,
              entry.flag("spread")));
    }
    diagnostics.throwIfAny();
    return all;
  }

  /** A warning for those of the {@code used} variables that the shell takes from its env files. */
  public Optional<Problem> overridden(LoadOptions options, Set<String> used) {
    Map<String, String> shell = options.environment();
    List<String> names =
        new RecordingFileReader(options, new Diagnostics())
                .readEnvFiles(envFiles.stream().map(Path::toString).toList(), false, shell::get)
                .entrySet()
                .stream()
                .filter(own ->
                    used.contains(own.getKey())
                        && !own.getValue().equals(shell.getOrDefault(own.getKey(), own.getValue())))
                .map(Map.Entry::getKey)
                .toList();
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Problem.of(
                    ENVIRONMENT_OVERRIDDEN,
                    "the shell's %s goes before what the environment %s has"
                        .formatted(Words.some(names), label))
                .withHint(
                    "Unset it if it is another environment's, or take it out of the env file."));
  }

  public LoadOptions applyTo(LoadOptions options) {
    return options
        .withDirectory(requireNonNull(files.getFirst().getParent()))
        .withFiles(files)
        .withEnvFiles(envFiles)
        .withProfiles(profiles)
        .withName(name);
  }

  private static boolean mentions(String file, RecordingFileReader disk) {
    try {
      return disk.find(file)
          .filter(text -> text.text().replace("\0", "").contains(KEY))
          .isPresent();
    } catch (InvalidValueException unreadable) {
      return false;
    }
  }
}
