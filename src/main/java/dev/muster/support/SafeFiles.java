package dev.muster.support;

import static java.util.Objects.requireNonNull;

import dev.muster.model.Bytes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** File operations that survive a crash and keep other users out. */
public final class SafeFiles {
  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rwx------");

  private SafeFiles() {}

  /** A folder's entries in order; none if it is not there. */
  public static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    }
  }

  public static String name(Path path) {
    return String.valueOf(path.getFileName());
  }

  /** Replaces a file whole or not at all. Only the owner can read it. */
  public static void write(Path file, byte[] content) throws IOException {
    Path folder = requireNonNull(file.toAbsolutePath().getParent());
    Path temporary = Files.createTempFile(folder, ".write-", ".tmp");
    try {
      Files.write(temporary, content, StandardOpenOption.WRITE);
      putInPlace(temporary, file);
    } finally {
      Files.deleteIfExists(temporary);
    }
  }

  /** Syncs a file or folder, renames it atomically, and syncs the new name. */
  public static void putInPlace(Path ready, Path target) throws IOException {
    sync(ready);
    Files.move(ready, target, StandardCopyOption.ATOMIC_MOVE);
    sync(requireNonNull(target.toAbsolutePath().getParent()));
  }

  private static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path, StandardOpenOption.READ)) {
      channel.force(true);
    }
  }

  /**
   * Makes a folder, and any missing parents, that only this user can enter. It refuses a link or
   * another user's folder, which anybody could have put in a shared place beforehand.
   */
  public static Path privateDirectory(Path folder) throws IOException {
    Files.createDirectories(folder, PosixFilePermissions.asFileAttribute(OWNER_ONLY));
    Object self = Files.getAttribute(Path.of("/proc/self"), "unix:uid");
    if (Files.isSymbolicLink(folder) || !Files.getAttribute(folder, "unix:uid").equals(self)) {
      throw new IOException(folder + " is a link, or belongs to another user");
    }
    Files.setPosixFilePermissions(folder, OWNER_ONLY);
    return folder;
  }

  /** Syncs a folder's files, so that a crash after renaming the folder cannot lose them. */
  public static void syncTree(Path root) throws IOException {
    try (Stream<Path> paths = Files.walk(root)) {
      for (Path path :
          paths.filter(each -> !Files.isSymbolicLink(each) && Files.isReadable(each)).toList()) {
        sync(path);
      }
    }
  }

  /** Deletes a file or folder if it is there, read-only folders too. It follows no link. */
  public static void deleteTree(Path root) throws IOException {
    if (!Files.exists(root, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    Files.walkFileTree(
        root,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes)
              throws IOException {
            if (!Files.isWritable(folder)) {
              Files.setPosixFilePermissions(folder, OWNER_ONLY);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            Files.deleteIfExists(file);
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult postVisitDirectory(Path folder, @Nullable IOException failure)
              throws IOException {
            Files.deleteIfExists(folder);
            return FileVisitResult.CONTINUE;
          }
        });
  }

  /** Empty if the file is missing or cannot be read. */
  public static Optional<Bytes> readIfPossible(Path file) {
    try {
      return Optional.of(Bytes.of(Files.readAllBytes(file)));
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
