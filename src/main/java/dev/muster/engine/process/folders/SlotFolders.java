package dev.muster.engine.process.folders;

import static dev.muster.model.ProblemCode.*;

import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * What a slot keeps across revisions: its data folder, and a marker file with its identity and
 * ports. The marker is made first and deleted last, so a folder without one is foreign.
 */
public record SlotFolders(Path root, Predicate<ResourceOwner> hasReplicas) {
  private static final String MARKER = ".json";

  /** {@code ports} are the allocated host ports, by target. */
  record Marker(ResourceOwner owner, String service, int slot, SortedMap<Integer, Integer> ports) {}

  public static Problem foreign(Path folder, String service) {
    return Problem.of(
            FOREIGN_RESOURCE,
            "the folder "
                + folder
                + " is in the way of service "
                + service
                + ", and is not its own")
        .withHint("Muster has left it as it is. Move it away, and try again.")
        .withKey("services." + service);
  }

  public Optional<Problem> check(ResourceOwner owner, String service, SlotDnsAndVolumeNames slot)
      throws IOException {
    Path folder = root.resolve(slot.name());
    boolean free =
        !Files.exists(folder, LinkOption.NOFOLLOW_LINKS) && !Files.exists(marker(folder));
    boolean ours =
        read(folder)
            .filter(m -> owner.equals(m.owner()) && service.equals(m.service()))
            .filter(m -> m.slot() == slot.number())
            .isPresent();
    return free || ours || isAbandoned(folder, owner)
        ? Optional.empty()
        : Optional.of(foreign(folder, service));
  }

  /**
   * Whether an earlier installation of the module has left only its marker here. That happens
   * because a purge is not sent to a node that holds no data of the module.
   */
  private boolean isAbandoned(Path folder, ResourceOwner owner) throws IOException {
    return read(folder)
            .map(Marker::owner)
            .filter(other -> !other.equals(owner) && !hasReplicas.test(other))
            .filter(other -> other.mesh().equals(owner.mesh()) && other.node().equals(owner.node()))
            .filter(other -> other.module().equals(owner.module()))
            .isPresent()
        && !holdsData(folder);
  }

  /** The slot's data folder, made if need be. */
  public Path claim(ReplicaStartRequest launch) throws IOException {
    Optional<Problem> foreign = check(launch.owner(), launch.service().name(), launch.slot());
    ProblemException.throwIfAny(foreign.stream().toList());
    Path folder = SafeFiles.privateDirectory(root).resolve(launch.slot().name());
    if (!Files.exists(marker(folder)) || isAbandoned(folder, launch.owner())) {
      keepPorts(launch, new TreeMap<>());
    }
    return Files.isDirectory(folder) ? folder : SafeFiles.privateDirectory(folder);
  }

  public SortedMap<Integer, Integer> ports(SlotDnsAndVolumeNames slot) {
    return read(root.resolve(slot.name())).map(Marker::ports).orElseGet(TreeMap::new);
  }

  public void keepPorts(ReplicaStartRequest launch, SortedMap<Integer, Integer> ports)
      throws IOException {
    Marker marker =
        new Marker(launch.owner(), launch.service().name(), launch.slot().number(), ports);
    SafeFiles.write(marker(root.resolve(launch.slot().name())), Json.bytes(marker));
  }

  /** The ports that any slot keeps, whether or not it listens now. */
  public Set<Integer> keptPorts() throws IOException {
    return markers().values().stream()
        .flatMap(marker -> marker.ports().values().stream())
        .collect(Collectors.toSet());
  }

  public List<PersistentDataItem> data(ResourceOwner owner) throws IOException {
    List<PersistentDataItem> items = new ArrayList<>();
    for (Map.Entry<Path, Marker> slot : markers().entrySet()) {
      Marker marker = slot.getValue();
      if (owner.equals(marker.owner()) && holdsData(slot.getKey())) {
        String key = marker.service() + "." + marker.slot();
        items.add(
            new PersistentDataItem(PersistentDataItem.Kind.FOLDER, key, slot.getKey().toString()));
      }
    }
    return items;
  }

  /** Deletes those of the owner's folders that match, with their markers. */
  public void delete(ResourceOwner owner, Predicate<Path> which) throws IOException {
    for (Map.Entry<Path, Marker> slot : markers().entrySet()) {
      if (owner.equals(slot.getValue().owner()) && which.test(slot.getKey())) {
        SafeFiles.deleteTree(slot.getKey());
        Files.deleteIfExists(marker(slot.getKey()));
      }
    }
  }

  /** By data folder. */
  private SortedMap<Path, Marker> markers() throws IOException {
    SortedMap<Path, Marker> markers = new TreeMap<>();
    for (Path file : SafeFiles.list(root)) {
      String name = SafeFiles.name(file);
      if (name.endsWith(MARKER)) {
        Path folder = root.resolve(name.substring(0, name.length() - MARKER.length()));
        read(folder).ifPresent(marker -> markers.put(folder, marker));
      }
    }
    return markers;
  }

  private static boolean holdsData(Path folder) throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(folder)) {
      return entries.iterator().hasNext();
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private static Optional<Marker> read(Path folder) {
    try {
      return Optional.of(StateFileReader.read(marker(folder), Marker.class));
    } catch (IOException missingOrDamaged) {
      return Optional.empty();
    }
  }

  private static Path marker(Path folder) {
    return folder.resolveSibling(SafeFiles.name(folder) + MARKER);
  }
}
