package dev.muster.controller.restore;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.INVALID_KEY;
import static dev.muster.model.ProblemCode.INVALID_SCHEDULE;
import static java.util.Objects.requireNonNull;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.Bytes;
import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.data.Repository;
import dev.muster.model.restore.BackupManifest;
import dev.muster.model.restore.BackupRequest;
import dev.muster.model.restore.BackupResult;
import dev.muster.model.restore.BackupSchedule;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.state.Condition;
import dev.muster.store.Store;
import dev.muster.store.StoreBackups;
import dev.muster.support.AgeKey;
import dev.muster.support.BackupFile;
import dev.muster.support.Failures;
import dev.muster.support.SafeFiles;
import dev.muster.support.restic.MeshBackups;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes backups, on request and on a schedule. They can be slow, so they run outside passes. */
public final class BackupService {
  private static final Logger LOG = LoggerFactory.getLogger(BackupService.class);
  private static final String SCOPE = "backup";
  private static final Duration SHORTEST = Duration.ofMinutes(1);
  private static final Duration RETRY = Duration.ofMinutes(5);
  private static final int MOST_RECIPIENTS = 20;

  private final Store store;
  private final ChangeSignal signal;
  private final InstantSource clock;
  private long retryAt = Long.MIN_VALUE;

  /** Reads the files of the controller's home that go into a backup. */
  @FunctionalInterface
  public interface Attachments {
    SortedMap<String, Bytes> read() throws IOException;
  }

  public BackupService(Store store, ChangeSignal signal, InstantSource clock) {
    this.store = store;
    this.signal = signal;
    this.clock = clock;
  }

  /** Refuses keys that cannot be encrypted to, before any byte is sent. */
  public static void check(List<String> recipients) {
    if (recipients.isEmpty() || recipients.size() > MOST_RECIPIENTS) {
      throw Problem.of(INVALID_KEY, "a backup takes 1 to " + MOST_RECIPIENTS + " recipients")
          .exception();
    }
    recipients.forEach(recipient -> AgeKey.seal(recipient, new byte[1]));
  }

  public void write(List<String> recipients, Attachments files, OutputStream out)
      throws IOException {
    // Rows that nothing has read lately are checked only here.
    store.repair();
    List<String> all =
        Stream.concat(recipients.stream(), store.read(tx -> tx.secrets().breakGlass()).stream())
            .distinct()
            .toList();
    StoreBackups.write(store, all, files.read(), clock.instant(), out);
  }

  public BackupResult schedule() {
    return BackupResult.of(ChangeOutcome.UNCHANGED).withSchedule(stored().orElse(null));
  }

  /** A schedule is stored only once its first backup has been written. */
  public synchronized BackupResult schedule(BackupRequest.Schedule request, Attachments files) {
    BackupSchedule schedule = request.schedule();
    if (schedule == null) {
      if (stored().isEmpty()) {
        return BackupResult.of(ChangeOutcome.UNCHANGED);
      }
      if (!request.dryRun()) {
        saveSchedule(null);
      }
      return BackupResult.of(request.dryRun() ? ChangeOutcome.PLANNED : ChangeOutcome.DONE);
    }
    check(schedule.recipients());
    if (schedule.everySeconds() < SHORTEST.toSeconds()
        || schedule.keep() < 1
        || (schedule.folder() == null
            ? schedule.repository() == null || schedule.org() == null
            : !schedule.folder().startsWith("/"))) {
      throw Problem.of(
              INVALID_SCHEDULE,
              "a schedule needs an absolute folder, at least %s between backups, and 1 to keep"
                  .formatted(Words.duration(SHORTEST)))
          .exception();
    }
    return request.dryRun()
        ? BackupResult.of(ChangeOutcome.PLANNED).withSchedule(schedule)
        : take(schedule, files);
  }

  /** Takes the scheduled backup if it is due. */
  public synchronized long step(ClockReading now, Attachments files) {
    BackupSchedule schedule = stored().filter(each -> each.isDue(now.wall())).orElse(null);
    if (schedule != null && now.millis() >= retryAt) {
      try {
        take(schedule, files);
      } catch (RuntimeException e) {
        String why = Failures.problems("write it", e).getFirst().message();
        LOG.warn("the scheduled backup failed: {}", why);
        retryAt = now.millis() + Math.min(RETRY.toMillis(), schedule.everySeconds() * 1_000);
        String message =
            "the scheduled backup failed, and the last one is of %s: %s"
                .formatted(schedule.last(), why);
        Condition failed =
            new Condition("backup.failed", null, null, null, message, List.of(), now.wall());
        store.update(tx -> ConditionUpdater.replace(tx, SCOPE, List.of(failed), now.wall()));
        signal.changedAndWake();
      }
    }
    return ClockReading.NEVER;
  }

  /**
   * Takes one backup into a repository. It leaves the schedule, and all earlier backups, as they
   * are.
   */
  public synchronized BackupResult take(BackupRequest.ToRepository request, Attachments files) {
    check(request.recipients());
    Repository repository =
        store.query(tx -> StoredModuleFinder.repository(tx, request.org(), request.repository()));
    return request.dryRun()
        ? BackupResult.of(ChangeOutcome.PLANNED)
        : toRepository(repository, request.recipients(), Integer.MAX_VALUE, files);
  }

  private BackupResult take(BackupSchedule schedule, Attachments files) {
    BackupResult taken =
        schedule.folder() == null
            ? toRepository(
                store.query(tx ->
                    StoredModuleFinder.repository(
                        tx, requireNonNull(schedule.org()), schedule.repository())),
                schedule.recipients(),
                schedule.keep(),
                files)
            : toFolder(schedule, files);
    BackupSchedule next = schedule.withLast(taken.takenAt());
    saveSchedule(next);
    return taken.withSchedule(next);
  }

  private BackupResult toRepository(
      Repository repository, List<String> recipients, int keep, Attachments files) {
    try {
      Path folder = Files.createTempDirectory("muster-backup");
      try {
        BackupManifest manifest = save(folder.resolve(MeshBackups.FILE), recipients, files);
        String id = new MeshBackups(repository).add(folder, store.mesh().id(), keep);
        return BackupResult.of(
            ChangeOutcome.DONE,
            "snapshot " + id.substring(0, 8) + " in " + repository.meshPart().location(),
            manifest);
      } finally {
        SafeFiles.deleteTree(folder);
      }
    } catch (IOException e) {
      throw Failures.cannot("write a backup to the repository " + repository.name(), e);
    }
  }

  private BackupManifest save(Path file, List<String> recipients, Attachments files)
      throws IOException {
    return BackupFile.save(
        file,
        (checker, out) ->
            write(Stream.concat(recipients.stream(), Stream.of(checker)).toList(), files, out));
  }

  private BackupResult toFolder(BackupSchedule schedule, Attachments files) {
    String prefix = "muster-" + store.mesh().id().substring(0, 8) + "-";
    try {
      Path folder = Path.of(requireNonNull(schedule.folder()));
      // Only for the first backup: a folder that is missing later may be an unmounted disk.
      if (schedule.last() == null) {
        Files.createDirectories(folder);
      }
      Path file = folder.resolve(BackupFile.name(prefix, clock.instant()));
      BackupManifest manifest = save(file, schedule.recipients(), files);
      BackupFile.keepNewest(folder, prefix, schedule.keep(), file);
      return BackupResult.of(ChangeOutcome.DONE, file.toString(), manifest);
    } catch (IOException | InvalidPathException e) {
      throw Failures.cannot("write a backup in " + schedule.folder(), e);
    }
  }

  private void saveSchedule(@Nullable BackupSchedule schedule) {
    store.update(tx -> {
      tx.restore().setSchedule(schedule);
      ConditionUpdater.replace(tx, SCOPE, List.of(), clock.instant());
    });
    retryAt = Long.MIN_VALUE;
    signal.changedAndWake();
  }

  private Optional<BackupSchedule> stored() {
    return store.read(tx -> tx.restore().schedule());
  }
}
