package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.COPY_FAILED;
import static dev.muster.model.ProblemCode.DATA_NOT_COPYABLE;
import static dev.muster.model.ProblemCode.NO_SUCH_DATA;
import static java.util.Objects.requireNonNull;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.Snapshot;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Fills the spare copies of a move or a restore, and swaps them in. */
record CopyFiller(
    DataLocator locator,
    Tools tools,
    SpareCopies spares,
    NodeToNodeCopier nodes,
    NodeRepositories repositories) {
  void fill(DataJob.Copy copy, Path scratch) throws IOException {
    SpareCopies.Entry entry = spares.find(copy.id()).orElse(null);
    if (entry == null) {
      entry = copy.kept() == null ? plan(copy) : borrow(copy, copy.kept());
      spares.save(entry);
    } else if (entry.state() != SpareCopies.State.FILLING) {
      return;
    }
    DataJob.Stored from = copy.snapshot();
    if (from != null) {
      spares.empty(entry);
    }
    for (SpareCopies.Spare spare : entry.spares()) {
      SafeFiles.privateDirectory(Path.of(spare.folder()));
    }
    if (copy.node() != null) {
      nodes.fill(copy, byItem(copy, entry));
      return;
    }
    if (from != null) {
      restore(from, copy.services(), entry.spares(), scratch);
    }
    new RestoredData(
            locator,
            copy.draft(),
            entry.spares().stream()
                .collect(Collectors.toMap(SpareCopies.Spare::name, SpareCopies.Spare::content)),
            scratch,
            copy.updates())
        .revive(
            from == null
                ? copy.updates().stream().map(DataJob.SecretUpdate::service).distinct().toList()
                : copy.services().stream()
                    .filter(name ->
                        from.snapshot().services().containsKey(name)
                            || copy.items().stream().anyMatch(item -> item.users().contains(name)))
                    .toList());
    for (SpareCopies.Spare spare : entry.spares()) {
      tools.flush(Path.of(spare.folder()));
    }
  }

  void swap(DataJob.Copy copy) throws IOException {
    SpareCopies.Entry entry =
        spares
            .find(copy.id())
            .orElseThrow(() ->
                Problem.of(COPY_FAILED, "the node no longer has the copy that it made")
                    .exception());
    if (entry.state() == SpareCopies.State.FILLING) {
      if (copy.node() != null) {
        nodes.pass(copy, byItem(copy, entry), NodeCallRequest.SendData.Pass.LAST);
      }
      locator.requireUnused(copy.draft(), copy.items());
      spares.swap(entry);
    }
    spares.completeSwaps(entry.owner());
  }

  private void restore(
      DataJob.Stored from, Set<String> services, List<SpareCopies.Spare> targets, Path scratch)
      throws IOException {
    Snapshot snapshot = from.snapshot();
    for (SpareCopies.Spare spare : targets) {
      Tools.requireRoom(Path.of(spare.folder()), snapshot.bytes());
    }
    repositories.read(
        from.repository(),
        restic -> {
          for (SpareCopies.Spare spare : targets) {
            restic.restore(
                snapshot.id(),
                Path.of(spare.folder()),
                "/" + SnapshotMaker.DATA + "/" + spare.name());
            requireRestored(spare.content(), snapshot);
          }
          for (String service : services.stream().filter(snapshot::hasDumpOf).toList()) {
            Tools.requireRoom(scratch, snapshot.bytes());
            String dump = "/" + SnapshotMaker.DUMPS + "/" + service;
            restic.restore(snapshot.id(), scratch, dump, dump + SnapshotMaker.REPLACES);
            requireRestored(scratch.resolve(SnapshotMaker.DUMPS).resolve(service), snapshot);
          }
          return true;
        });
  }

  /** restic does not fail for a path that the snapshot lacks. */
  static void requireRestored(Path path, Snapshot snapshot) throws IOException {
    if (!Files.exists(path)
        || Files.isSymbolicLink(path)
        || Files.isSymbolicLink(requireNonNull(path.getParent()))) {
      throw Problem.of(
              COPY_FAILED, "the snapshot " + snapshot.id() + " lacks " + path.getFileName())
          .exception();
    }
  }

  private SpareCopies.Entry plan(DataJob.Copy copy) throws IOException {
    ModuleWorkload draft = copy.draft();
    List<DataItem> absent = new ArrayList<>();
    for (DataItem item : copy.items()) {
      if (locator.pathOf(draft, item).isEmpty()) {
        absent.add(item);
      }
    }
    copy.items().stream()
        .flatMap(item -> DataLocator.usersOf(draft, item).stream())
        .distinct()
        .forEach(user -> locator.storageOf(user.shape().runtime()).make(draft.owner(), user));
    List<SpareCopies.Spare> all = new ArrayList<>();
    for (DataItem item : copy.items()) {
      Path live = locator.pathOf(draft, item).orElseThrow();
      if (all.stream()
          .map(each -> Path.of(each.live()))
          .anyMatch(other -> other.startsWith(live) || live.startsWith(other))) {
        throw Problem.of(
                DATA_NOT_COPYABLE,
                item.subject() + " and another that the module writes to are one inside the other")
            .withHint("Mount only the outer one.")
            .exception();
      }
      all.add(
          SpareCopies.beside(
              live,
              item,
              copy.id(),
              absent.contains(item)
                  ? new PersistentDataItem(item.kind(), item.key(), item.source())
                  : null));
    }
    return new SpareCopies.Entry(copy.id(), draft.owner(), SpareCopies.State.FILLING, all, false);
  }

  private SpareCopies.Entry borrow(DataJob.Copy copy, String kept) {
    return spares
        .find(kept)
        .filter(earlier ->
            earlier.state() == SpareCopies.State.SWAPPED
                && earlier.spares().stream().allMatch(each -> Files.exists(each.content())))
        .map(earlier ->
            new SpareCopies.Entry(
                copy.id(), earlier.owner(), SpareCopies.State.FILLING, earlier.spares(), true))
        .orElseThrow(() ->
            Problem.of(
                    NO_SUCH_DATA,
                    "the last restore replaced nothing, or what it replaced has been removed")
                .exception());
  }

  private static Map<DataItem, SpareCopies.Spare> byItem(
      DataJob.Copy copy, SpareCopies.Entry entry) {
    Map<DataItem, SpareCopies.Spare> all = new LinkedHashMap<>();
    for (DataItem item : copy.items()) {
      all.put(
          item,
          entry.spares().stream()
              .filter(each -> each.name().equals(item.name()))
              .findFirst()
              .orElseThrow());
    }
    return all;
  }
}
