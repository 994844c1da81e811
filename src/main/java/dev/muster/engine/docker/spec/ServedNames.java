package dev.muster.engine.docker.spec;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A container's part in the names that Muster serves.
 *
 * @param member whether its node is on the private network
 * @param networks those of its networks on which Muster answers for its service
 * @param resolver where it asks for names; null if it is on no such network
 */
public record ServedNames(boolean member, Set<String> networks, @Nullable String resolver) {
  public static final ServedNames NONE = new ServedNames(false, Set.of(), null);

  /** Muster's resolver refuses outside names for a service with its own, so Docker asks those. */
  List<String> resolvers(List<String> own) {
    return Stream.concat(Stream.ofNullable(resolver), own.stream()).toList();
  }
}
