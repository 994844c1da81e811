package dev.muster.engine.docker.container;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.docker.identity.ReplicaId;
import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.docker.wire.MountSpec;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.Bytes;
import dev.muster.model.Digests;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.SecretOrConfigMount;
import dev.muster.support.Failures;
import dev.muster.support.PosixAcl;
import dev.muster.support.SafeFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files of secrets and configs, in a folder for each container: in memory for secrets, on disk
 * for configs. Only the folders above are private, so that any user of the container can read them.
 */
public final class SecretFiles {
  private static final Path SECRETS = Path.of("/run/secrets");

  /** Where tasks' files go in a container that has all its secrets somewhere else. */
  private static final Path SPARE = Path.of("/run/muster");

  private static final String SHARED_FOLDER = "secrets";
  private static final String SPARE_FOLDER = "spare";
  private static final int READABLE = 0444;
  private static final int FOLDER_MODE = 0755;

  private final Path memory;
  private final Path disk;
  private final BooleanSupplier mapsUsers;

  /** {@code mapsUsers} says whether a container's user ids are other ones on this machine. */
  public SecretFiles(NodeContext node, BooleanSupplier mapsUsers) {
    this.mapsUsers = mapsUsers;
    memory = node.memoryDir().toAbsolutePath();
    disk = node.stateDir().toAbsolutePath().resolve("configs");
  }

  static String keyOf(ReplicaId id) {
    return keyOf(id.service(), id.slot(), id.revision());
  }

  /** Rewrites the files of a container that is not running, and returns their mounts. */
  List<MountSpec> deliver(ReplicaStartRequest launch, String key) {
    ServicePlan service = launch.service();
    if (service.shape().secrets().isEmpty() && service.shape().configs().isEmpty()) {
      return List.of();
    }
    delete(launch.owner(), key);
    try {
      List<MountSpec> mounts = new ArrayList<>();
      for (SecretOrConfigMount config : service.shape().configs()) {
        Path file = folder(disk, launch.owner(), key).resolve(Integer.toString(mounts.size()));
        write(file, requireNonNull(service.configs().get(config.source())), config);
        mounts.add(mount(file, config.target()));
      }
      if (!service.shape().secrets().isEmpty()) {
        deliverSecrets(service, folder(memory, launch.owner(), key), mounts);
      }
      return mounts;
    } catch (IOException e) {
      throw Failures.cannot("write the secrets and configs of " + service.name(), e);
    }
  }

  /** Replaces files in the mounted folder atomically, and individually mounted ones in place. */
  public void replace(ReplicaInstance instance, ServicePlan service) {
    try {
      Path folder = mounted(instance);
      // A file inherits its SELinux label from the folder that it is made in, and keeps it.
      Path drafts = folder.resolve(SHARED_FOLDER).resolve(".muster-next");
      List<SecretOrConfigMount> secrets = service.shape().secrets();
      for (int place = 0; place < secrets.size(); place++) {
        SecretOrConfigMount secret = secrets.get(place);
        Bytes value = requireNonNull(service.secrets().get(secret.source())).value();
        Optional<Path> inside = within(folder.resolve(SHARED_FOLDER), secret.target());
        Path file =
            inside.isPresent()
                ? SafeFiles.privateDirectory(drafts).resolve("secret")
                : folder.resolve(Integer.toString(place));
        if (Files.exists(file)) {
          Files.setAttribute(
              file, "unix:mode", ((int) Files.getAttribute(file, "unix:mode") & 0777) | 0200);
        }
        write(file, value, secret);
        if (inside.isPresent()) {
          Files.move(file, inside.get(), StandardCopyOption.ATOMIC_MOVE);
        }
      }
      SafeFiles.deleteTree(drafts);
    } catch (IOException e) {
      throw Failures.cannot("write the secrets of " + service.name(), e);
    }
  }

  public SortedMap<String, Bytes> read(ReplicaInstance instance, ServicePlan service) {
    Path folder = folderOf(instance);
    SortedMap<String, Bytes> values = new TreeMap<>();
    List<SecretOrConfigMount> secrets = service.shape().secrets();
    for (int place = 0; place < secrets.size(); place++) {
      SecretOrConfigMount secret = secrets.get(place);
      Path file =
          within(folder.resolve(SHARED_FOLDER), secret.target())
              .orElse(folder.resolve(Integer.toString(place)));
      SafeFiles.readIfPossible(file).ifPresent(value -> values.put(secret.source(), value));
    }
    return values;
  }

  public SortedMap<String, String> writeTaskFiles(
      ReplicaInstance instance, String mark, SortedMap<String, Bytes> files) {
    try {
      Path folder = mounted(instance);
      boolean shared = Files.exists(folder.resolve(SHARED_FOLDER));
      SortedMap<String, String> paths = new TreeMap<>();
      for (Map.Entry<String, Bytes> file : files.entrySet()) {
        String name = "." + mark + "/" + paths.size();
        write(
            folder.resolve(shared ? SHARED_FOLDER : SPARE_FOLDER).resolve(name),
            file.getValue(),
            new SecretOrConfigMount(name, name, null, null, null, null));
        paths.put(file.getKey(), (shared ? SECRETS : SPARE).resolve(name).toString());
      }
      return paths;
    } catch (IOException e) {
      throw Failures.cannot("write a file for a command in " + instance.service(), e);
    }
  }

  public void deleteTaskFiles(ReplicaInstance instance, String mark) {
    try {
      for (String place : List.of(SHARED_FOLDER, SPARE_FOLDER)) {
        SafeFiles.deleteTree(folderOf(instance).resolve(place).resolve("." + mark));
      }
    } catch (IOException e) {
      throw Failures.cannot("delete a command's file in " + instance.service(), e);
    }
  }

  /** A secret whose file is missing. A file that is mounted individually cannot go missing. */
  Optional<String> lostSecret(ContainerDetails container, ServicePlan service) {
    return container.mounts().stream()
        .filter(mount -> mount.destination().equals(SECRETS.toString()))
        .flatMap(mount -> Stream.ofNullable(mount.source()))
        .map(Path::of)
        .filter(shared -> shared.startsWith(memory))
        .flatMap(shared ->
            service.shape().secrets().stream()
                .filter(
                    secret -> within(shared, secret.target()).filter(Files::notExists).isPresent()))
        .map(SecretOrConfigMount::source)
        .findFirst();
  }

  /** Throws if the folder is gone: a new one would not be the one that the container mounts. */
  private Path mounted(ReplicaInstance instance) throws IOException {
    Path folder = folderOf(instance);
    if (!Files.isDirectory(folder)) {
      throw new IOException(
          "the replica has no folder for secrets, or that has been deleted; restart it");
    }
    return folder;
  }

  private Path folderOf(ReplicaInstance instance) {
    return memory.resolve(keyOf(instance.owner())).resolve(keyOf(ReplicaId.of(instance)));
  }

  void delete(ResourceOwner owner, String key) {
    try {
      SafeFiles.deleteTree(memory.resolve(keyOf(owner)).resolve(key));
      SafeFiles.deleteTree(disk.resolve(keyOf(owner)).resolve(key));
    } catch (IOException e) {
      throw Failures.cannot("delete a container's secrets and configs", e);
    }
  }

  /** Deletes the owner's files, except those of these services and keys. */
  void tidy(ResourceOwner owner, List<ServicePlan> inUse, Predicate<String> alsoKeep) {
    Set<String> planned = new HashSet<>();
    for (ServicePlan service : inUse) {
      service
          .slots()
          .forEach(slot -> planned.add(keyOf(service.name(), slot.number(), service.revision())));
    }
    for (Path root : List.of(memory, disk)) {
      File owners = root.resolve(keyOf(owner)).toFile();
      for (String key : requireNonNullElse(owners.list(), new String[0])) {
        if (!planned.contains(key) && !alsoKeep.test(key)) {
          delete(owner, key);
        }
      }
      if (inUse.isEmpty()) {
        // This deletes only an empty folder.
        owners.delete();
      }
    }
  }

  private void deliverSecrets(ServicePlan service, Path folder, List<MountSpec> mounts)
      throws IOException {
    Path shared = folder.resolve(SHARED_FOLDER);
    List<SecretOrConfigMount> secrets = service.shape().secrets();
    for (int place = 0; place < secrets.size(); place++) {
      SecretOrConfigMount secret = secrets.get(place);
      Bytes value = requireNonNull(service.secrets().get(secret.source())).value();
      Optional<Path> inside = within(shared, secret.target());
      Path file = inside.orElse(folder.resolve(Integer.toString(place)));
      write(file, value, secret);
      if (inside.isEmpty()) {
        mounts.add(mount(file, secret.target()));
      }
    }
    if (Files.exists(shared)) {
      makeMountPoints(service.shape(), shared);
      mounts.add(mount(shared, SECRETS.toString()));
    } else {
      makeFolders(folder.resolve(SPARE_FOLDER));
      mounts.add(mount(folder.resolve(SPARE_FOLDER), SPARE.toString()));
    }
  }

  /** Docker cannot create these mount points, since the folder is mounted read-only. */
  private static void makeMountPoints(ReplicaSpec shape, Path shared) throws IOException {
    Map<String, Boolean> isFile = new TreeMap<>();
    shape.configs().forEach(config -> isFile.put(config.target(), true));
    for (Mount mount : shape.mounts()) {
      isFile.put(
          mount.target(),
          mount instanceof Mount.Bind bind && Files.isRegularFile(Path.of(bind.source())));
    }
    for (Map.Entry<String, Boolean> target : isFile.entrySet()) {
      Path point = within(shared, target.getKey()).filter(Files::notExists).orElse(null);
      if (point != null && target.getValue()) {
        makeFolders(requireNonNull(point.getParent()));
        Files.createFile(point);
      } else if (point != null) {
        makeFolders(point);
      }
    }
  }

  private static Optional<Path> within(Path shared, String target) {
    return Optional.of(Path.of(target).normalize())
        .filter(path -> path.startsWith(SECRETS) && !path.equals(SECRETS))
        .map(path -> shared.resolve(SECRETS.relativize(path)));
  }

  private void write(Path file, Bytes content, SecretOrConfigMount use) throws IOException {
    makeFolders(requireNonNull(file.getParent()));
    Files.write(file, content.toArray());
    int mode = requireNonNullElse(use.mode(), READABLE) & 0777;
    // Root can read the file whoever owns it, so it needs no entry in a list.
    Integer uid =
        giveTo(file, "unix:uid", use.uid()) || Objects.equals(use.uid(), 0) ? null : use.uid();
    Integer gid = giveTo(file, "unix:gid", use.gid()) || (mode & 070) == 0 ? null : use.gid();
    if ((uid == null && gid == null) || (mode & READABLE) == READABLE) {
      Files.setAttribute(file, "unix:mode", mode);
    } else if (mapsUsers.getAsBoolean()) {
      Files.setAttribute(file, "unix:mode", mode | READABLE);
    } else {
      PosixAcl.grantAsOwners(file, mode, uid, gid);
    }
  }

  /** False if that takes root. */
  private static boolean giveTo(Path file, String attribute, @Nullable Integer id)
      throws IOException {
    try {
      if (id != null) {
        Files.setAttribute(file, attribute, id);
      }
      return true;
    } catch (FileSystemException notRoot) {
      return false;
    }
  }

  /** Creates the folder and its parents, readable by all whatever the umask is. */
  private static void makeFolders(Path folder) throws IOException {
    if (!Files.isDirectory(folder)) {
      makeFolders(requireNonNull(folder.getParent()));
      Files.setAttribute(Files.createDirectory(folder), "unix:mode", FOLDER_MODE);
    }
  }

  private static Path folder(Path root, ResourceOwner owner, String key) throws IOException {
    return SafeFiles.privateDirectory(SafeFiles.privateDirectory(root).resolve(keyOf(owner)))
        .resolve(key);
  }

  private static MountSpec mount(Path source, String target) {
    return new MountSpec("bind", source.toString(), target, true, null, null, null);
  }

  private static String keyOf(String service, int slot, String revision) {
    return Digests.ofParts(service, Integer.toString(slot), revision).substring(0, 32);
  }

  private static String keyOf(ResourceOwner it) {
    return Digests.ofParts(
            it.mesh(), it.node(), it.module().org(), it.module().name(), it.installation())
        .substring(0, 32);
  }
}
