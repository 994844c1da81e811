package dev.muster.compose.load;

import static java.util.Objects.requireNonNull;

import dev.muster.compose.project.ProjectReader;
import dev.muster.compose.syntax.PosixPaths;
import dev.muster.compose.tree.Diagnostics;
import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.Mapping;
import java.nio.file.Path;
import java.util.List;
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
    // An override file that is found by its name is for the developer's machine.
    List<String> base =
        layout.files().stream()
            .filter(file ->
                !options.files().isEmpty()
                    || ProjectFileDiscovery.OVERRIDE_FILES.stream()
                        .noneMatch(name -> file.endsWith("/" + name)))
            .toList();
    Function<String, Path> inFolder =
        file -> RecordingFileReader.path(PosixPaths.resolve(layout.directory(), file));
    for (Mapping.Field field :
        new ProjectReader(layout.directory(), disk, diagnostics).environments(base).fields()) {
      Mapping entry = field.value().asMapping();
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
