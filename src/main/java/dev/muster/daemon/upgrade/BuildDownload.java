package dev.muster.daemon.upgrade;

import static java.util.Objects.requireNonNull;

import dev.muster.link.stream.StreamEnd;
import dev.muster.model.StreamPart;
import dev.muster.model.plan.BuildManifest;
import dev.muster.support.BuildFiles;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import dev.muster.support.StreamParts;
import dev.muster.support.ThisBuild;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Puts the controller's Muster together from this node's own files and those that differ. */
final class BuildDownload {
  private final StreamEnd stream;
  private final BuildManifest manifest;

  /** Reads the manifest from the stream of a {@code FetchBuild}. */
  BuildDownload(StreamEnd stream) {
    this.stream = stream;
    manifest = Json.read(StreamParts.dataOf(stream.receive()).toArray(), BuildManifest.class);
  }

  /** Returns the build's folder, which is whole or absent. */
  Path into(Path builds, Map<String, Path> own) throws IOException {
    Path build = below(builds, manifest.id());
    if (Files.isDirectory(build)) {
      return build;
    }
    Path draft = builds.resolve("draft");
    try {
      SafeFiles.deleteTree(draft);
      download(draft, copyOwn(draft, own));
      SafeFiles.syncTree(draft);
      SafeFiles.putInPlace(draft, build);
      return build;
    } finally {
      SafeFiles.deleteTree(draft);
    }
  }

  /** Returns what is left to download. A node with another processor keeps its Java runtime. */
  private List<BuildManifest.Entry> copyOwn(Path draft, Map<String, Path> own) throws IOException {
    boolean keepsRuntime = !manifest.processor().equals(ThisBuild.processor());
    for (Map.Entry<String, Path> file : own.entrySet()) {
      if (keepsRuntime && file.getKey().startsWith(BuildFiles.RUNTIME)) {
        Files.copy(
            file.getValue(), below(draft, file.getKey()), StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
    List<BuildManifest.Entry> lacking = new ArrayList<>();
    for (BuildManifest.Entry entry : manifest.files()) {
      if (keepsRuntime && entry.path().startsWith(BuildFiles.RUNTIME)) {
        continue;
      }
      Path same = own.get(entry.path());
      if (same != null && matches(same, entry)) {
        Files.copy(same, below(draft, entry.path()));
      } else {
        lacking.add(entry);
      }
    }
    return lacking;
  }

  private void download(Path draft, List<BuildManifest.Entry> lacking) throws IOException {
    stream.send(
        StreamParts.json(
            StreamPart.Lane.OUT, lacking.stream().map(BuildManifest.Entry::path).toList()));
    for (BuildManifest.Entry entry : lacking) {
      Path file = below(draft, entry.path());
      Files.copy(StreamParts.outputOf(stream::receive, () -> {}), file);
      if (!matches(file, entry)) {
        throw new IOException(entry.path() + " has changed on the controller since that started");
      }
      Files.setPosixFilePermissions(
          file, PosixFilePermissions.fromString(entry.executable() ? "rwxr-xr-x" : "rw-r--r--"));
    }
  }

  private static boolean matches(Path file, BuildManifest.Entry entry) throws IOException {
    return Files.size(file) == entry.size() && BuildFiles.hash(file).equals(entry.hash());
  }

  /** Makes the folders on the way to it. */
  private static Path below(Path folder, String name) throws IOException {
    Path path = folder.resolve(name).normalize();
    if (!path.startsWith(folder) || path.equals(folder)) {
      throw new IOException(name + " leads out of " + folder);
    }
    Files.createDirectories(requireNonNull(path.getParent()));
    return path;
  }
}
