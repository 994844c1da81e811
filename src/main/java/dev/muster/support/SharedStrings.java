package dev.muster.support;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.jdk.StringDeserializer;

/**
 * Reads a string that was read lately as the same object. Reports and orders repeat a few names,
 * and their copies would be half of a large controller's heap. {@link String#intern} would lengthen
 * every garbage collection.
 */
final class SharedStrings extends StringDeserializer {
  private static final int MAX_LENGTH = 100;

  /** Threads may overwrite each other's entries, which only loses some sharing. */
  private static final @Nullable String[] RECENT = new String[1 << 12];

  @Override
  public @Nullable String deserialize(JsonParser in, DeserializationContext context) {
    String read = super.deserialize(in, context);
    if (read == null || read.length() > MAX_LENGTH) {
      return read;
    }
    int slot = Math.floorMod(read.hashCode(), RECENT.length);
    String known = RECENT[slot];
    if (read.equals(known)) {
      return known;
    }
    RECENT[slot] = read;
    return read;
  }
}
