package dev.muster.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;

/**
 * Packs and unpacks tar archives, with permissions, times and symbolic links. Owners, set-id bits,
 * devices and sockets are left out. No method closes the stream that it is given.
 */
public final class Tar {
  private static final int PERMISSIONS = 0777;

  /** The library writes one block at a time. */
  private static final int BLOCK_BYTES = 64 * 1024;

  private Tar() {}

  /** Writes a file or folder, with its base name at the top. */
  public static void pack(Path source, OutputStream out) throws IOException {
    Path root = source.toAbsolutePath().normalize();
    write(root, Objects.toString(root.getFileName(), "."), PERMISSIONS, out);
  }

  /** Writes what a folder holds, with set-id and sticky bits. */
  public static void packContent(Path folder, OutputStream out) throws IOException {
    write(folder, ".", 07777, out);
  }

  /** Writes files under these names, with links followed. Any user can read them. */
  public static void pack(Map<String, Path> files, OutputStream out) throws IOException {
    TarArchiveOutputStream tar = open(out);
    for (Map.Entry<String, Path> each : files.entrySet()) {
      TarArchiveEntry entry = new TarArchiveEntry(each.getKey());
      entry.setSize(Files.size(each.getValue()));
      entry.setMode(Files.isExecutable(each.getValue()) ? 0755 : 0644);
      entry.setModTime(Files.getLastModifiedTime(each.getValue()));
      tar.putArchiveEntry(entry);
      copy(each.getValue(), entry.getSize(), tar);
      tar.closeArchiveEntry();
    }
    tar.finish();
    out.flush();
  }

  private static TarArchiveOutputStream open(OutputStream out) {
    TarArchiveOutputStream tar = new TarArchiveOutputStream(out, BLOCK_BYTES, UTF_8.name());
    tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
    tar.setBigNumberMode(TarArchiveOutputStream.BIGNUMBER_POSIX);
    return tar;
  }

  private static void write(Path root, String name, int modeMask, OutputStream out)
      throws IOException {
    TarArchiveOutputStream tar = open(out);
    add(tar, root, name, modeMask);
    tar.finish();
    out.flush();
  }

  /** Unpacks into a folder, which is made if need be. An entry that leads out of it is refused. */
  public static void unpack(InputStream in, Path folder) throws IOException {
    new TarUnpacker(Files.createDirectories(folder), null, PERMISSIONS).unpack(in);
  }

  /**
   * Unpacks an archive with one entry at its top, as {@code cp -r} would: into {@code destination}
   * if that is a folder, else as {@code destination}.
   */
  public static void copyTo(InputStream in, Path destination) throws IOException {
    if (Files.isDirectory(destination)) {
      unpack(in, destination);
      return;
    }
    Path target = Files.exists(destination) ? destination.toRealPath() : destination;
    Path parent = requireNonNull(target.toAbsolutePath().getParent()).toRealPath();
    new TarUnpacker(parent, target.getFileName(), PERMISSIONS).unpack(in);
  }

  private static void add(TarArchiveOutputStream tar, Path path, String name, int modeMask)
      throws IOException {
    BasicFileAttributes file =
        Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
    if (file.isOther()) {
      return;
    }
    TarArchiveEntry entry;
    if (file.isSymbolicLink()) {
      entry = new TarArchiveEntry(name, TarConstants.LF_SYMLINK);
      entry.setLinkName(Files.readSymbolicLink(path).toString());
    } else if (file.isDirectory()) {
      entry = new TarArchiveEntry(name + "/");
    } else {
      entry = new TarArchiveEntry(name);
      entry.setSize(file.size());
    }
    entry.setMode((int) Files.getAttribute(path, "unix:mode", NOFOLLOW_LINKS) & modeMask);
    entry.setModTime(file.lastModifiedTime());
    tar.putArchiveEntry(entry);
    if (file.isRegularFile()) {
      copy(path, file.size(), tar);
    }
    tar.closeArchiveEntry();
    if (file.isDirectory()) {
      for (Path child : children(path)) {
        add(tar, child, name + "/" + child.getFileName(), modeMask);
      }
    }
  }

  /** A file that grows meanwhile, as a log does, is cut at the size that its header gives. */
  private static void copy(Path file, long size, OutputStream out) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] buffer = new byte[(int) Math.min(size, 1 << 16)];
      for (long left = size; left > 0; ) {
        int count = in.read(buffer, 0, (int) Math.min(left, buffer.length));
        if (count < 0) {
          throw new IOException(file + " shrank while it was read");
        }
        out.write(buffer, 0, count);
        left -= count;
      }
    }
  }

  private static List<Path> children(Path folder) throws IOException {
    try (Stream<Path> children = Files.list(folder)) {
      return children.sorted().toList();
    }
  }
}
