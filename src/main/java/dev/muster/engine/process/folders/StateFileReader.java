package dev.muster.engine.process.folders;

import dev.muster.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import tools.jackson.core.JacksonException;

/** Reads the runtime's small files. */
public final class StateFileReader {
  private StateFileReader() {}

  public static <T> T read(Path file, Class<T> type) throws IOException {
    try {
      return Json.read(Files.readAllBytes(file), type);
    } catch (JacksonException e) {
      throw new IOException(file + " is damaged: " + e.getOriginalMessage());
    }
  }
}
