package dev.muster.model.source;

import dev.muster.model.Bytes;
import dev.muster.model.ExternalName;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.wiring.DeclaredWiringAndSettings;
import dev.muster.model.wiring.PerConsumerPlaceholder;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that rendering a module reads, captured on the user's machine. Compose fills in variables
 * before it merges files, so the files are kept as they were written.
 *
 * @param namedAfterFolder whether neither a flag, a variable nor the file gave the name
 * @param source the git remote and sub-path, else the absolute path
 * @param directory the module's folder, absolute
 * @param composeFiles the files to merge, in order, as keys of {@code files}
 * @param files by absolute path: Compose files, env files, label files, configs and the like
 * @param variables those of the shell and {@code .env} that the module reads
 * @param referenced every variable that the module reads, supplied or not
 * @param bundles the hash of each packed folder, under a key that {@code load} and {@code render}
 *     agree on
 * @param notes other findings of {@code load} that {@code render} needs
 */
@GenerateWithMethods
@ExternalName("Template")
public record CapturedModuleSource(
    String name,
    boolean namedAfterFolder,
    String source,
    String directory,
    List<String> composeFiles,
    List<String> profiles,
    SortedMap<String, Bytes> files,
    SortedMap<String, String> variables,
    SortedSet<String> referenced,
    SortedMap<String, String> bundles,
    SortedMap<String, String> notes,
    DeclaredWiringAndSettings declared)
    implements CapturedModuleSourceBuilder.With {

  private static final String ENVIRONMENT = "named-environment";
  private static final String COPY_OF = "copy-of";

  /** A pseudo-profile that selects one service. No real profile's name has a colon. */
  public static String profileOf(String service) {
    return "service:" + service;
  }

  /** With this service too, though none of its profiles is active. */
  public CapturedModuleSource including(String service) {
    return withProfiles(Stream.concat(profiles.stream(), Stream.of(profileOf(service))).toList());
  }

  public CapturedModuleSource with(
      SortedMap<String, String> allBundles, SortedMap<String, String> allNotes) {
    return withBundles(allBundles).withNotes(allNotes);
  }

  /** For {@code data restore --as}: the same files as another module, which provides nothing. */
  public CapturedModuleSource copiedAs(String other) {
    SortedMap<String, String> marked = new TreeMap<>(notes);
    marked.put(COPY_OF, name);
    marked.remove(ENVIRONMENT);
    // Its facts are still read, though nobody gets them.
    SortedMap<String, String> unused = new TreeMap<>(variables);
    if (!declared.provides().isEmpty()) {
      Stream.of(PerConsumerPlaceholder.values()).forEach(each -> unused.put(each.variable, "1"));
    }
    return with()
        .name(other)
        .namedAfterFolder(false)
        .notes(marked)
        .variables(unused)
        .declared(
            new DeclaredWiringAndSettings(
                declared.requires(), new TreeMap<>(), new TreeMap<>(), declared.settings()))
        .build();
  }

  /** The entry of {@code x-muster.environments} that it was loaded for; null for none. */
  public @Nullable String environment() {
    return notes.get(ENVIRONMENT);
  }

  public CapturedModuleSource forEnvironment(String label) {
    SortedMap<String, String> marked = new TreeMap<>(notes);
    marked.put(ENVIRONMENT, label);
    return withNotes(marked);
  }

  /** The module that it is a copy of; null for any other. */
  public @Nullable String copyOf() {
    return notes.get(COPY_OF);
  }
}
