package dev.muster.engine.copy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * The files that may be written to during a copy with no new time stamp to show it: a write may be
 * under way, fall in the same tick of the clock, or go to a mapped page that is dirty already.
 *
 * @param held whether a writer had this inode open or mapped when the copy began
 */
record UnstampedWrites(Instant began, LongPredicate held) {
  /** Linux cleans a dirty page within this, and stamps the next write to it. */
  private static final Duration DIRTY_FOR = Duration.ofMinutes(2);

  private static final Duration COARSEST_TICK = Duration.ofSeconds(1);

  /** For when it is not known what was held. */
  static UnstampedWrites ofAnyRecentFile() {
    return new UnstampedWrites(Instant.now(), _ -> true);
  }

  static UnstampedWrites of(List<Long> writers) {
    Instant began = Instant.now();
    Set<Long> inodes = new HashSet<>();
    for (long pid : writers) {
      Path process = Path.of("/proc/" + pid);
      // Open files first: one that is mapped and closed meanwhile is then seen either way.
      try (Stream<Path> open = Files.list(process.resolve("fd"))) {
        open.forEach(file -> inodeOf(file).ifPresent(inodes::add));
        Files.readAllLines(process.resolve("maps"), ISO_8859_1)
            .forEach(line -> inodes.add(Long.parseUnsignedLong(line.split(" ", 6)[4])));
      } catch (IOException | UncheckedIOException e) {
        // It may have ended and left its files to a child.
        return ofAnyRecentFile();
      }
    }
    return new UnstampedWrites(began, inodes::contains);
  }

  /** Makes the next pass copy them again, whatever their time stamps say. */
  void markAsChanged(Path source, Path copy) throws IOException {
    try (Stream<Path> doubtful =
        Files.find(
            copy,
            Integer.MAX_VALUE,
            (path, file) ->
                file.isRegularFile()
                    && covers(
                        source.resolve(copy.relativize(path)),
                        file.lastModifiedTime().toInstant()))) {
      for (Iterator<Path> each = doubtful.iterator(); each.hasNext(); ) {
        Files.setLastModifiedTime(each.next(), FileTime.fromMillis(0));
      }
    }
  }

  private boolean covers(Path file, Instant stamp) {
    return stamp.isAfter(began.minus(COARSEST_TICK))
        || (stamp.isAfter(began.minus(DIRTY_FOR)) && inodeOf(file).stream().allMatch(held));
  }

  private static OptionalLong inodeOf(Path file) {
    try {
      return OptionalLong.of((Long) Files.getAttribute(file, "unix:ino"));
    } catch (IOException gone) {
      return OptionalLong.empty();
    }
  }
}
