package dev.muster.compose.project;

import dev.muster.compose.schema.ExtensionForms;
import dev.muster.compose.schema.KeyReadingContext;
import dev.muster.compose.syntax.VariableLookup;
import dev.muster.compose.tree.Mapping;
import java.util.List;
import java.util.SortedMap;

/**
 * A module's files, merged and in their long form. It may still be invalid: its errors are in the
 * diagnostics.
 *
 * @param written the content of all files, regardless of profiles
 * @param active the services of the active profiles with what they imply, and what they use
 * @param scopes the variables that each secret and config sees, by its dotted key
 * @param composeFiles all that were read, also for {@code include} and {@code extends}
 */
public record Project(
    String name,
    Mapping written,
    Mapping active,
    SortedMap<String, VariableLookup> scopes,
    List<String> composeFiles,
    KeyReadingContext root) {
  /** The variables for the secret or config that is defined at {@code keyPath}. */
  public VariableLookup scopeOf(KeyReadingContext keyPath) {
    return scopes.getOrDefault(keyPath.key(), _ -> null);
  }

  public static boolean isProcess(Mapping service) {
    return service.mapping(ExtensionForms.KEY).string("runtime").equals("process");
  }

  public static boolean isScheduled(Mapping service) {
    return service.mapping(ExtensionForms.KEY).field("schedule") != null;
  }
}
