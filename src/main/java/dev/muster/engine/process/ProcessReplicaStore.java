package dev.muster.engine.process;

import dev.muster.engine.process.folders.BundleCache;
import dev.muster.engine.process.folders.SlotFolders;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.ProblemException;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The node's instances, one folder each. Each is created and deleted by an atomic rename. */
final class ProcessReplicaStore {
  private static final Logger LOG = LoggerFactory.getLogger(ProcessReplicaStore.class);
  private static final String UNFINISHED = ".";

  private final Path root;
  private final Map<ProcessReplica.Identity, ProcessReplica> known = new ConcurrentHashMap<>();
  private final List<String> unreadable = new CopyOnWriteArrayList<>();

  ProcessReplicaStore(Path root) {
    this.root = root;
  }

  /** One damaged folder does not hide the others. It is left alone, and its name stays taken. */
  void load() throws IOException {
    for (Path folder : SafeFiles.list(root)) {
      try {
        if (SafeFiles.name(folder).startsWith(UNFINISHED)) {
          SafeFiles.deleteTree(folder);
        } else {
          ProcessReplica replica = ProcessReplica.open(folder);
          known.put(replica.identity(), replica);
        }
      } catch (IOException e) {
        unreadable.add(folder + ": " + Failures.reason(e));
        LOG.warn("Cannot read {}", unreadable.getLast());
      }
    }
  }

  Collection<ProcessReplica> all() {
    return known.values();
  }

  List<ReplicaInstance> instances() {
    return all().stream()
        .map(ProcessReplica::instance)
        .sorted(Comparator.comparing(ReplicaInstance::id))
        .toList();
  }

  List<String> unreadable() {
    return List.copyOf(unreadable);
  }

  Optional<ProcessReplica> find(ReplicaInstance instance) {
    return Optional.ofNullable(known.get(ProcessReplica.Identity.of(instance)));
  }

  ProcessReplica findOrCreate(ReplicaStartRequest launch, BundleCache bundles) throws IOException {
    ProcessReplica.Identity identity = ProcessReplica.Identity.of(launch);
    ProcessReplica existing = known.get(identity);
    if (existing != null) {
      return existing;
    }
    Path folder = root.resolve(launch.slot().name() + "-" + identity.revision());
    if (Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
      throw ProblemException.of(SlotFolders.foreign(folder, identity.service()));
    }
    Path draft = Files.createTempDirectory(SafeFiles.privateDirectory(root), UNFINISHED);
    try {
      bundles.unpack(launch, draft.resolve(ProcessReplica.FILES));
      SafeFiles.write(draft.resolve(ProcessReplica.IDENTITY_FILE), Json.bytes(identity));
      Files.move(draft, folder, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      SafeFiles.deleteTree(draft);
    }
    ProcessReplica replica = ProcessReplica.open(folder);
    known.put(identity, replica);
    return replica;
  }

  void delete(ProcessReplica replica) throws IOException {
    Path trash = root.resolve(UNFINISHED + UUID.randomUUID());
    if (Files.exists(replica.folder())) {
      Files.move(replica.folder(), trash, StandardCopyOption.ATOMIC_MOVE);
    }
    known.remove(replica.identity());
    SafeFiles.deleteTree(trash);
  }
}
