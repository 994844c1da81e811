package dev.muster.engine.process.folders;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Bytes;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.SecretOrConfigMount;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Each replica's secrets and configs, as files in memory. */
public record SecretFolders(Path root) {
  private static final int DEFAULT_MODE = 0400;

  /** Recreates the folder, and returns it. */
  public Path deliver(String id, ServicePlan service) throws IOException {
    withdraw(id);
    Path folder = SafeFiles.privateDirectory(SafeFiles.privateDirectory(root).resolve(id));
    replace(id, service);
    for (SecretOrConfigMount config : service.shape().configs()) {
      write(folder, config, requireNonNull(service.configs().get(config.source())));
    }
    return folder;
  }

  /** Replaces each secret's file atomically. */
  public void replace(String id, ServicePlan service) throws IOException {
    Path folder = SafeFiles.privateDirectory(SafeFiles.privateDirectory(root).resolve(id));
    for (SecretOrConfigMount secret : service.shape().secrets()) {
      write(folder, secret, requireNonNull(service.secrets().get(secret.source())).value());
    }
  }

  public SortedMap<String, Bytes> read(String id, ServicePlan service) {
    SortedMap<String, Bytes> values = new TreeMap<>();
    for (SecretOrConfigMount secret : service.shape().secrets()) {
      SafeFiles.readIfPossible(root.resolve(id).resolve(secret.target()))
          .ifPresent(value -> values.put(secret.source(), value));
    }
    return values;
  }

  /** The name of a secret or config whose file is gone. */
  public Optional<String> lost(String id, ServicePlan service) {
    return Stream.concat(service.shape().secrets().stream(), service.shape().configs().stream())
        .filter(file -> Files.notExists(root.resolve(id).resolve(file.target())))
        .map(SecretOrConfigMount::source)
        .findFirst();
  }

  /** Writes a task's files, and returns the path of each. */
  public SortedMap<String, String> writeTaskFiles(
      String id, String mark, SortedMap<String, Bytes> files) throws IOException {
    Path folder =
        SafeFiles.privateDirectory(
            SafeFiles.privateDirectory(root).resolve(id).resolve("." + mark));
    SortedMap<String, String> paths = new TreeMap<>();
    for (Map.Entry<String, Bytes> file : files.entrySet()) {
      Path path = folder.resolve(Integer.toString(paths.size()));
      SafeFiles.write(path, file.getValue().toArray());
      paths.put(file.getKey(), path.toString());
    }
    return paths;
  }

  public void deleteTaskFiles(String id, String mark) throws IOException {
    SafeFiles.deleteTree(root.resolve(id).resolve("." + mark));
  }

  public void withdraw(String id) throws IOException {
    SafeFiles.deleteTree(root.resolve(id));
  }

  public static boolean staysInside(SecretOrConfigMount file) {
    Path target = Path.of(file.target()).normalize();
    return !target.isAbsolute() && !target.startsWith("..") && !target.toString().isEmpty();
  }

  private static void write(Path folder, SecretOrConfigMount reference, Bytes content)
      throws IOException {
    if (!staysInside(reference)) {
      throw new IOException(reference.target() + " is not within the folder for secrets");
    }
    Path file = folder.resolve(reference.target()).normalize();
    Files.createDirectories(requireNonNull(file.getParent()));
    SafeFiles.write(file, content.toArray());
    Files.setAttribute(
        file, "unix:mode", requireNonNullElse(reference.mode(), DEFAULT_MODE) & 0777);
  }
}
