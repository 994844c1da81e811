package dev.muster.engine.data;

import dev.muster.engine.disk.AssignmentDataRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Iterator;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Inspects the files and folders of this machine that hold data. */
public record HostDataInspector(String boot) {
  private static final String CLEARED_AT_BOOT = "/tmp";

  /** What a fresh clone or a new disk has in a folder with no data. */
  private static final Set<String> PLACEHOLDERS =
      Set.of(".gitkeep", ".keep", ".gitignore", ".DS_Store", "lost+found");

  /** Empty if the path does not exist, or cannot be read. */
  Optional<AssignmentDataRecord.Folder> identify(Path path) {
    try {
      Path real = path.toRealPath();
      BasicFileAttributes times = Files.readAttributes(real, BasicFileAttributes.class);
      // Where no creation time is kept, Java gives the time of the last change.
      FileTime created = times.creationTime();
      return Optional.of(
          new AssignmentDataRecord.Folder(
              (long) Files.getAttribute(real, "unix:ino"),
              created.equals(times.lastModifiedTime()) ? null : created.toInstant(),
              mountPoint(real).toString(),
              real.startsWith(CLEARED_AT_BOOT) ? boot : null));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  boolean wasClearedByReboot(AssignmentDataRecord.Folder was) {
    return was.boot() != null && !was.boot().equals(boot);
  }

  /**
   * How a folder was lost; null if it can be used. A replacement that has files in it is no loss:
   * it is the usual result of a restore, a copy to a new disk or a build.
   */
  @Nullable String loss(Path path, AssignmentDataRecord.Folder was) {
    AssignmentDataRecord.Folder now = identify(path).orElse(null);
    if (now == null) {
      return Files.notExists(path) ? "is gone" : null;
    }
    if (now.inode() == was.inode()
        && (was.created() == null || was.created().equals(created(path)))) {
      return null;
    }
    if (!now.mountPoint().equals(was.mountPoint())
        && Path.of(was.mountPoint()).startsWith(now.mountPoint())) {
      return "was on a disk that is no longer mounted at " + was.mountPoint();
    }
    return holdsOnly(path, PLACEHOLDERS) ? "has been replaced by an empty one" : null;
  }

  /** False for a file, and for a folder that cannot be read. */
  public static boolean isEmpty(Path path) {
    return holdsOnly(path, Set.of());
  }

  private static boolean holdsOnly(Path path, Set<String> names) {
    try (DirectoryStream<Path> entries =
        Files.newDirectoryStream(
            path, entry -> !names.contains(String.valueOf(entry.getFileName())))) {
      return !entries.iterator().hasNext();
    } catch (IOException e) {
      return false;
    }
  }

  /** Null if part of it cannot be read, or the time is up first. */
  static @Nullable Long size(Path path, long deadlineNanos) {
    try (Stream<Path> files = Files.walk(path.toRealPath())) {
      long bytes = 0;
      for (Iterator<Path> each = files.iterator(); each.hasNext(); ) {
        if (System.nanoTime() - deadlineNanos > 0) {
          return null;
        }
        Path file = each.next();
        bytes += Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS) ? file.toFile().length() : 0;
      }
      return bytes;
    } catch (IOException | UncheckedIOException e) {
      return null;
    }
  }

  private static @Nullable Instant created(Path path) {
    try {
      return Files.readAttributes(path, BasicFileAttributes.class).creationTime().toInstant();
    } catch (IOException e) {
      return null;
    }
  }

  private static Path mountPoint(Path real) throws IOException {
    Object device = Files.getAttribute(real, "unix:dev");
    Path top = real;
    for (Path parent = top.getParent();
        parent != null && device.equals(Files.getAttribute(parent, "unix:dev"));
        parent = top.getParent()) {
      top = parent;
    }
    return top;
  }
}
