package dev.muster.engine.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.model.report.LogLine;
import dev.muster.support.SafeFiles;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads one stream's log, oldest line first, across rotations. Each line starts with its time, in
 * hundredths of a second since 1970, and a space.
 */
final class RotatedLogReader implements Closeable {
  private static final Pattern STAMP = Pattern.compile("(\\d{1,15}) ");

  private final Path current;
  private final Path rotated;
  private final boolean stderr;
  private final ByteArrayOutputStream partial = new ByteArrayOutputStream();
  private final byte[] buffer = new byte[1 << 15];
  private int position;
  private int end;
  private InputStream file = InputStream.nullInputStream();
  private Optional<Object> fileKey = Optional.empty();

  RotatedLogReader(Path log, boolean stderr) {
    this.current = log;
    this.rotated = log.resolveSibling(SafeFiles.name(log) + ".1");
    this.stderr = stderr;
  }

  /** The next whole line, or null if there is none yet. */
  @Nullable LogLine next() throws IOException {
    do {
      for (int at = position; at < end; at++) {
        if (buffer[at] == '\n') {
          partial.write(buffer, position, at - position);
          position = at + 1;
          return take();
        }
      }
      partial.write(buffer, position, end - position);
    } while (fill() || advance());
    return null;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private LogLine take() {
    String line = partial.toString(UTF_8);
    partial.reset();
    Matcher stamp = STAMP.matcher(line);
    if (!stamp.lookingAt()) {
      return new LogLine(null, stderr, line);
    }
    Instant time = Instant.ofEpochMilli(Long.parseLong(stamp.group(1)) * 10);
    int length = line.endsWith("\r") ? line.length() - 1 : line.length();
    return new LogLine(time, stderr, line.substring(stamp.end(), length));
  }

  private boolean fill() throws IOException {
    position = 0;
    end = Math.max(file.read(buffer), 0);
    return end > 0;
  }

  /** Goes on to the next file, if the open one has been rotated. */
  private boolean advance() throws IOException {
    Optional<Object> newest = key(current);
    if (newest.isPresent() && newest.equals(fileKey)) {
      return false;
    }
    if (fill()) {
      return true;
    }
    Optional<Object> older = key(rotated);
    boolean olderUnread = older.isPresent() && !older.equals(fileKey);
    Path path = olderUnread ? rotated : current;
    Optional<Object> expected = olderUnread ? older : newest;
    if (expected.isEmpty()) {
      return false;
    }
    try {
      InputStream opened = Files.newInputStream(path);
      if (expected.equals(key(path))) {
        file.close();
        file = opened;
        fileKey = expected;
        partial.reset();
      } else {
        opened.close();
      }
      return true;
    } catch (NoSuchFileException rotatedMeanwhile) {
      return true;
    }
  }

  private static Optional<Object> key(Path path) throws IOException {
    try {
      return Optional.of(Files.readAttributes(path, BasicFileAttributes.class).fileKey());
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }
}
