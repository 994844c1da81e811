package dev.muster.support;

import dev.muster.model.Digests;
import dev.muster.model.plan.BuildManifest;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The files that another machine needs to run this very Muster. */
public final class BuildFiles {
  public static final String RUNTIME = "runtime/";

  /** The scripts that start and tidy a build. They and {@code lib} are beside each other. */
  private static final List<String> SCRIPTS = List.of("launch.sh", "muster.sh", "prune.sh");

  /** A checkout runs on a whole JDK, of which this much is a runtime. */
  private static final List<String> OF_THE_JDK = List.of("bin", "conf", "legal", "lib", "release");

  private BuildFiles() {}

  /** Each file, by its path in a build's folder. AOT caches are left out: an engine uses none. */
  public static SortedMap<String, Path> list() throws IOException {
    SortedMap<String, Path> files = new TreeMap<>();
    Path build = ThisBuild.folder();
    SCRIPTS.forEach(script -> files.put(script, build.resolve(script)));
    add(files, "", build, "lib");
    for (String part : OF_THE_JDK) {
      add(files, RUNTIME, Path.of(System.getProperty("java.home")), part);
    }
    files.remove(RUNTIME + "lib/src.zip");
    return files;
  }

  public static BuildManifest manifest() throws IOException {
    List<BuildManifest.Entry> entries = new ArrayList<>();
    for (Map.Entry<String, Path> each : list().entrySet()) {
      Path file = each.getValue();
      entries.add(
          new BuildManifest.Entry(
              each.getKey(), Files.size(file), hash(file), Files.isExecutable(file)));
    }
    return new BuildManifest(ThisBuild.version(), ThisBuild.id(), ThisBuild.processor(), entries);
  }

  public static String hash(Path file) throws IOException {
    MessageDigest digest = Digests.sha256();
    try (InputStream in = new DigestInputStream(Files.newInputStream(file), digest)) {
      in.transferTo(OutputStream.nullOutputStream());
    }
    return Digests.hex(digest);
  }

  /** Follows links, since a distribution's JDK keeps some of its files elsewhere. */
  private static void add(Map<String, Path> files, String prefix, Path root, String part)
      throws IOException {
    if (Files.exists(root.resolve(part))) {
      try (Stream<Path> all = Files.walk(root.resolve(part), FileVisitOption.FOLLOW_LINKS)) {
        all.filter(Files::isRegularFile)
            .forEach(file -> files.put(prefix + root.relativize(file), file));
      }
    }
  }
}
