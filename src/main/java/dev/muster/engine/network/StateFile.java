package dev.muster.engine.network;

import static java.util.Objects.requireNonNull;

import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** A record in a JSON file, which is written only when it changes. */
final class StateFile<T> {
  private static final Logger LOG = LoggerFactory.getLogger(StateFile.class);

  private final Path path;
  private final Class<T> type;
  private @Nullable T written;

  StateFile(Path path, Class<T> type) {
    this.path = path;
    this.type = type;
  }

  /** Empty if the file is missing or damaged: all of it can be worked out again. */
  Optional<T> read() {
    try {
      written = Files.exists(path) ? Json.readWhole(Files.readAllBytes(path), type) : null;
    } catch (IOException | JacksonException e) {
      LOG.error("cannot read {}: {}", path, Failures.reason(e));
    }
    return Optional.ofNullable(written);
  }

  void write(@Nullable T value) throws IOException {
    if (value == null) {
      Files.deleteIfExists(path);
    } else if (!value.equals(written)) {
      SafeFiles.privateDirectory(requireNonNull(path.getParent()));
      SafeFiles.write(path, Json.bytes(value));
    }
    written = value;
  }
}
