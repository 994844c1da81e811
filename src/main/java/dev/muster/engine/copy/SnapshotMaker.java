package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.COPY_FAILED;
import static dev.muster.model.ProblemCode.DATA_NOT_COPYABLE;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.data.HostDataInspector;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.Snapshot;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import java.io.BufferedOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Gathers a consistent copy of a module's data in a folder, laid out as a snapshot. */
record SnapshotMaker(DataLocator locator, Tools tools, Rsync rsync, Freezer freezer) {
  static final String DATA = "data";
  static final String DUMPS = "dumps";

  /** Ends the name of a file beside a dump, which names the data that it stands for. */
  static final String REPLACES = "@replaces";

  private static final int FREEZES = 3;

  private static final long CHECK_ROOM_EVERY = 32L << 20;

  /** Returns the snapshot, as yet with no id or size. */
  Snapshot stage(ModuleWorkload workload, Snapshot.Reason reason, Path folder) throws IOException {
    SortedMap<String, Snapshot.Service> services = new TreeMap<>();
    SortedMap<String, String> secrets = new TreeMap<>();
    Map<DataItem, Path> found = new LinkedHashMap<>();
    for (DataItem item : DataItem.copied(workload.services().values())) {
      locator.existing(workload, item).ifPresent(path -> found.put(item, path));
    }
    List<String> users =
        found.keySet().stream().flatMap(item -> item.users().stream()).distinct().toList();
    List<ReplicaInstance> running = locator.running(workload, users);
    for (String name : users) {
      ServicePlan plan = requireNonNull(workload.services().get(name));
      Optional<ReplicaInstance> replica =
          running.stream().filter(each -> each.service().equals(name)).findFirst();
      Snapshot.Method method = replica.isEmpty() ? Snapshot.Method.STOPPED : Snapshot.Method.FROZEN;
      List<String> written =
          found.entrySet().stream()
              .filter(each ->
                  each.getKey().writers().contains(name)
                      && !HostDataInspector.isEmpty(each.getValue()))
              .map(each -> each.getKey().name())
              .toList();
      // Nothing says which of several volumes a dump stands for.
      if (replica.isPresent()
          && !plan.spec().backupCommands().dump().isEmpty()
          && plan.slots().size() == 1
          && written.size() <= 1) {
        dump(plan, replica.get(), Files.createDirectories(folder.resolve(DUMPS)).resolve(name));
        Files.write(folder.resolve(DUMPS).resolve(name + REPLACES), written);
        method = Snapshot.Method.DUMP;
      }
      services.put(name, Snapshot.Service.of(method, plan));
      plan.secrets().forEach((secret, value) -> secrets.put(secret, value.id()));
    }
    Snapshot snapshot =
        new Snapshot(
            "",
            Instant.now(),
            workload.owner().node(),
            workload.owner().installation(),
            reason,
            services,
            found.keySet().stream().map(DataItem::name).toList(),
            secrets,
            0,
            Snapshot.Check.NONE);
    Path data = Files.createDirectories(folder.resolve(DATA));
    Map<DataItem, Path> files = new LinkedHashMap<>();
    for (Map.Entry<DataItem, Path> each : found.entrySet()) {
      DataItem item = each.getKey();
      if (!item.writers().isEmpty()
          && item.writers().stream().allMatch(snapshot::hasDumpOf)
          && Files.isDirectory(each.getValue())) {
        makeEmptyLike(each.getValue(), data.resolve(item.name()));
      } else {
        files.put(item, each.getValue());
      }
    }
    copy(workload, files, data);
    return snapshot;
  }

  private void dump(ServicePlan plan, ReplicaInstance replica, Path file) throws IOException {
    try (OutputStream out = new BufferedOutputStream(whileThereIsRoom(file), 1 << 16)) {
      ReplicaCommand.of("dump", plan.spec().backupCommands().dump(), plan, replica, locator)
          .run(InputStream.nullInputStream(), out);
    }
    if (Files.size(file) == 0) {
      throw Problem.of(COPY_FAILED, "the dump command of " + plan.name() + " printed nothing")
          .exception();
    }
  }

  private void copy(ModuleWorkload workload, Map<DataItem, Path> items, Path data)
      throws IOException {
    long bytes = 0;
    for (Map.Entry<DataItem, Path> each : items.entrySet()) {
      if (data.toRealPath().startsWith(each.getValue())) {
        throw Problem.of(DATA_NOT_COPYABLE, each.getKey().subject() + " holds MUSTER_HOME")
            .withHint("Mount a folder that does not.")
            .exception();
      }
      bytes += tools.sizeOf(each.getValue());
    }
    Tools.requireRoom(data, bytes);
    List<String> writers =
        items.keySet().stream().flatMap(item -> item.writers().stream()).distinct().toList();
    for (int attempt = 0; attempt < FREEZES; attempt++) {
      List<ReplicaInstance> running = locator.running(workload, writers);
      boolean live = !running.isEmpty();
      if (live || attempt > 0) {
        UnstampedWrites doubt =
            attempt > 0
                ? UnstampedWrites.ofAnyRecentFile()
                : UnstampedWrites.of(
                    running.stream()
                        .flatMap(
                            each -> locator.storageOf(each.runtime()).processesOf(each).stream())
                        .toList());
        pass(items, data, true);
        for (Map.Entry<DataItem, Path> each : items.entrySet()) {
          doubt.markAsChanged(each.getValue(), data.resolve(each.getKey().name()));
        }
      }
      if (items.isEmpty()
          || (live
              ? freezer.whileFrozen(workload, writers, () -> pass(items, data, false))
              : whileStopped(workload, writers, items, data))) {
        return;
      }
    }
    throw Problem.of(
            COPY_FAILED,
            "%s could not be held still for the last difference, in %d tries of at most %s"
                .formatted(Words.some(writers), FREEZES, Words.duration(Freezer.LIMIT)))
        .withHint(
            "Give it `x-muster: {backup: {dump, restore}}` commands, which need no freeze if it writes to one volume.")
        .exception();
  }

  /** Whether no writer has started meanwhile. */
  private boolean whileStopped(
      ModuleWorkload workload, List<String> writers, Map<DataItem, Path> items, Path data)
      throws IOException {
    List<String> before = runsOf(workload, writers);
    pass(items, data, false);
    return runsOf(workload, writers).equals(before) && locator.running(workload, writers).isEmpty();
  }

  private List<String> runsOf(ModuleWorkload workload, List<String> writers) {
    return writers.stream()
        .flatMap(name ->
            locator
                .instancesIn(requireNonNull(workload.services().get(name)).shape().runtime())
                .stream()
                .filter(
                    each -> each.owner().equals(workload.owner()) && each.service().equals(name)))
        .map(each -> each.id() + each.run())
        .sorted()
        .toList();
  }

  private void pass(Map<DataItem, Path> items, Path data, boolean live) throws IOException {
    for (Map.Entry<DataItem, Path> each : items.entrySet()) {
      rsync.copy(each.getValue(), data.resolve(each.getKey().name()), each.getKey(), live);
    }
  }

  /**
   * The service is to restore its dump into it, perhaps as a user that cannot take a folder over.
   */
  private static void makeEmptyLike(Path folder, Path empty) throws IOException {
    Files.createDirectory(empty);
    for (String attribute : List.of("unix:uid", "unix:gid", "unix:mode")) {
      Files.setAttribute(empty, attribute, Files.getAttribute(folder, attribute));
    }
  }

  static OutputStream whileThereIsRoom(Path file) throws IOException {
    return new FilterOutputStream(Files.newOutputStream(file)) {
      private long unchecked = CHECK_ROOM_EVERY;

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        unchecked += length;
        if (unchecked >= CHECK_ROOM_EVERY) {
          unchecked = 0;
          Tools.requireRoom(file, 0);
        }
        out.write(bytes, offset, length);
      }
    };
  }
}
