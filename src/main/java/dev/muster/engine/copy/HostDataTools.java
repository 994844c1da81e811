package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.COPY_FAILED;
import static dev.muster.model.ProblemCode.NO_REPLICA;
import static dev.muster.model.ProblemCode.REPOSITORY_FAILED;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.data.HostDataInspector;
import dev.muster.engine.runtime.DataTools;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.RuntimeStorage;
import dev.muster.engine.runtime.ShippedFiles;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.Digests;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.Snapshot;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.BackupCommands;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.support.Failures;
import dev.muster.support.SafeFiles;
import dev.muster.support.restic.Restic;
import dev.muster.support.restic.SnapshotCatalog;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works on the data in this machine's own file systems. */
public final class HostDataTools implements DataTools {
  private static final Logger LOG = LoggerFactory.getLogger(HostDataTools.class);

  private final DataLocator locator;
  private final Tools tools;
  private final Path scratch;
  private final Freezer freezer;
  private final SpareCopies spares;
  private final SnapshotMaker snapshots;
  private final NodeToNodeCopier nodes;
  private final NodeRepositories repositories;
  private final CopyFiller filler;
  private final Map<Path, ReentrantLock> locks = new ConcurrentHashMap<>();
  private volatile @Nullable Function<NodeCallRequest, StreamEnd> controller;

  private interface Job<T> {
    T in(Path folder) throws IOException;
  }

  private interface Step {
    void run() throws IOException;
  }

  /** Thaws what the last engine left frozen, and ends the tools that it left running. */
  public HostDataTools(
      NodeContext node,
      Map<RuntimeKind, RuntimeStorage> storage,
      List<ReplicaRuntime> runtimes,
      ShippedFiles shipments)
      throws IOException {
    Path root = node.stateDir().toAbsolutePath();
    Function<NodeCallRequest, StreamEnd> streams =
        request -> requireNonNull(controller).apply(request);
    locator = new DataLocator(storage, runtimes, shipments);
    tools = new Tools(Digests.ofParts(root.toString()).substring(0, 32));
    freezer = new Freezer(locator, root.resolve("frozen"));
    scratch = SafeFiles.privateDirectory(root.resolve("scratch"));
    if (!HostDataInspector.isEmpty(scratch)) {
      tools.killLeftovers();
    }
    spares = new SpareCopies(root.resolve("copies"), tools);
    Rsync rsync = new Rsync(tools, scratch);
    snapshots = new SnapshotMaker(locator, tools, rsync, freezer);
    nodes = new NodeToNodeCopier(locator, tools, rsync, streams);
    repositories = new NodeRepositories(tools, root.resolve("cache"), streams);
    filler = new CopyFiller(locator, tools, spares, nodes, repositories);
  }

  @Override
  public void connect(Function<NodeCallRequest, StreamEnd> streams) {
    controller = streams;
  }

  @Override
  public Snapshot backUp(ModuleWorkload workload, DataJob.BackUp work, boolean first) {
    return inScratch(
        workload.owner(),
        "take a snapshot",
        folder ->
            repositories.write(
                work.repository(),
                restic ->
                    new SnapshotCatalog(restic)
                        .add(
                            folder,
                            snapshots.stage(workload, work.reason(), folder),
                            first ? () -> repositories.create(work.repository()) : null)));
  }

  @Override
  public void verify(ModuleWorkload workload, DataJob.Verify work) {
    Snapshot snapshot = work.from().snapshot();
    inScratch(
        workload.owner(),
        "verify a snapshot",
        folder -> {
          Tools.requireRoom(folder, snapshot.bytes());
          return repositories.read(
              work.from().repository(),
              restic -> {
                try {
                  restored(restic, workload, snapshot, work.updates(), folder)
                      .revive(snapshot.services().keySet());
                } catch (ProblemException e) {
                  if (!Thread.currentThread().isInterrupted()
                      && e.is(COPY_FAILED, REPOSITORY_FAILED)) {
                    quietly(() ->
                        new SnapshotCatalog(restic).noteCheck(snapshot, Snapshot.Check.FAILED));
                  }
                  throw e;
                }
                new SnapshotCatalog(restic).noteCheck(snapshot, Snapshot.Check.PASSED);
                return true;
              });
        });
  }

  @Override
  public void prune(ResourceOwner owner, DataJob.Prune work) {
    inScratch(
        owner,
        "remove old snapshots",
        _ ->
            repositories.write(
                work.repository(),
                restic -> {
                  new SnapshotCatalog(restic).prune(owner, work.keep());
                  return true;
                }));
  }

  /** A scratch replica gets the whole snapshot, and dumps the one grant for the real replica. */
  @Override
  public void restoreGrant(ModuleWorkload workload, DataJob.RestoreGrant work) {
    ServicePlan plan = requireNonNull(workload.services().get(work.service()));
    BackupCommands commands = plan.spec().backupCommands();
    Snapshot snapshot = work.from().snapshot();
    inScratch(
        workload.owner(),
        "restore a consumer's data",
        folder -> {
          Tools.requireRoom(folder, snapshot.bytes());
          RestoredData all =
              repositories.read(
                  work.from().repository(),
                  restic -> restored(restic, workload, snapshot, work.updates(), folder));
          Path dump = Files.createTempFile(folder, "grant", null);
          try (ScratchReplica old = all.revived(plan);
              OutputStream out = new BufferedOutputStream(SnapshotMaker.whileThereIsRoom(dump))) {
            old.command("dump", commands.dump())
                .forGrant(work.grant())
                .run(InputStream.nullInputStream(), out);
          }
          ReplicaInstance replica =
              locator.running(workload, List.of(plan.name())).stream()
                  .findFirst()
                  .orElseThrow(() ->
                      Problem.of(NO_REPLICA, "no replica of " + plan.name() + " runs").exception());
          try (InputStream in = Files.newInputStream(dump)) {
            ReplicaCommand.of("restore", commands.restore(), plan, replica, locator)
                .forGrant(work.grant())
                .run(in, OutputStream.nullOutputStream());
          }
          return true;
        });
  }

  @Override
  public void fill(DataJob.Copy copy) {
    inScratch(
        copy.draft().owner(),
        "copy the data",
        folder -> {
          filler.fill(copy, folder);
          return true;
        });
  }

  @Override
  public void swap(DataJob.Copy copy) {
    inScratch(
        copy.draft().owner(),
        "swap the copy in",
        _ -> {
          filler.swap(copy);
          return true;
        });
  }

  @Override
  public void send(ModuleWorkload workload, NodeCallRequest.SendData request, StreamEnd stream)
      throws IOException {
    nodes.send(workload, request, stream);
  }

  @Override
  public Map<ResourceOwner, List<PersistentDataItem>> keepOnly(List<String> copies) {
    Map<ResourceOwner, List<PersistentDataItem>> deleted = new HashMap<>();
    perform(
        "discard a copy of data",
        () -> {
          for (SpareCopies.Entry entry : spares.abandoned(copies)) {
            removeScratch(entry.owner().scratch());
            spares.empty(entry);
            for (SpareCopies.Spare spare : entry.spares()) {
              PersistentDataItem made = spare.made();
              if (made != null
                  && !entry.borrowed()
                  && HostDataInspector.isEmpty(Path.of(spare.live()))) {
                quietly(() -> locator.runtimeOf(RuntimeKind.DOCKER).delete(entry.owner(), made));
                deleted.computeIfAbsent(entry.owner(), _ -> new ArrayList<>()).add(made);
              }
            }
            spares.forget(entry);
          }
          try (Stream<Path> left = Files.list(scratch)) {
            for (Path folder : left.filter(Files::isDirectory).toList()) {
              deleteUnlessUsed(folder);
            }
          }
        });
    return deleted;
  }

  @Override
  public void removeScratch(ResourceOwner owner) {
    ScratchReplica.removeAll(locator, owner);
  }

  @Override
  public void completeSwaps(ResourceOwner owner) {
    perform(
        "complete the swap of " + owner.module() + "'s data", () -> spares.completeSwaps(owner));
  }

  @Override
  public List<PersistentDataItem> kept(ResourceOwner owner) {
    return spares.kept(owner);
  }

  @Override
  public void delete(ResourceOwner owner, PersistentDataItem kept) {
    perform("delete " + kept.subject(), () -> spares.delete(owner, kept));
  }

  @Override
  public boolean wasJustFrozen(ReplicaInstance instance) {
    return freezer.wasJustFrozen(instance);
  }

  private RestoredData restored(
      Restic restic,
      ModuleWorkload workload,
      Snapshot snapshot,
      List<DataJob.SecretUpdate> updates,
      Path folder)
      throws IOException {
    restic.restore(snapshot.id(), folder);
    Map<String, Path> items = new HashMap<>();
    for (DataItem item : DataItem.copied(workload.services().values())) {
      if (snapshot.items().contains(item.name())) {
        Path content = folder.resolve(SnapshotMaker.DATA).resolve(item.name());
        CopyFiller.requireRestored(content, snapshot);
        items.put(item.name(), content);
      }
    }
    for (String service :
        snapshot.services().keySet().stream().filter(snapshot::hasDumpOf).toList()) {
      CopyFiller.requireRestored(folder.resolve(SnapshotMaker.DUMPS).resolve(service), snapshot);
    }
    return new RestoredData(locator, workload, items, folder, updates);
  }

  /** The folder has the same path each time, by which restic finds the snapshot before. */
  private <T> T inScratch(ResourceOwner owner, String action, Job<T> job) {
    Path folder = scratch.resolve(owner.module().org() + "." + owner.module().name());
    ReentrantLock lock = locks.computeIfAbsent(folder, _ -> new ReentrantLock());
    lock.lock();
    try {
      removeScratch(owner.scratch());
      tools.delete(folder);
      return job.in(SafeFiles.privateDirectory(folder));
    } catch (IOException | UncheckedIOException e) {
      throw Failures.cannot(action, e);
    } finally {
      lock.unlock();
      // The result need not wait for this.
      Thread.startVirtualThread(() -> quietly(() -> deleteUnlessUsed(folder)));
    }
  }

  private void deleteUnlessUsed(Path folder) throws IOException {
    ReentrantLock lock = locks.computeIfAbsent(folder, _ -> new ReentrantLock());
    if (lock.tryLock()) {
      try {
        tools.delete(folder);
      } finally {
        lock.unlock();
      }
    }
  }

  private static void perform(String action, Step step) {
    try {
      step.run();
    } catch (IOException | UncheckedIOException e) {
      throw Failures.cannot(action, e);
    }
  }

  private static void quietly(Step step) {
    try {
      step.run();
    } catch (IOException | ProblemException e) {
      LOG.warn("after work on data: {}", Failures.reason(e));
    }
  }
}
