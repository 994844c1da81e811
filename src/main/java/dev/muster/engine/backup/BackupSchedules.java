package dev.muster.engine.backup;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.muster.model.ClockReading;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.BackupStatus;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.NodeDataPlan;
import dev.muster.model.data.NodeDataReport;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.data.Snapshot;
import dev.muster.model.plan.ModuleWorkload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says what each schedule is due to do, and keeps how it has gone. Only the engine's loop uses it.
 */
final class BackupSchedules {
  private static final long RETRY_MILLIS = 5 * 60_000;

  /** A verification reads all the data, so it is not tried again as soon. */
  private static final long VERIFY_RETRY_MILLIS = 60 * 60_000;

  private final SequencedMap<ResourceOwner, BackupStatus> statuses = new LinkedHashMap<>();
  private final Map<List<Object>, Long> retryAt = new HashMap<>();
  private final Map<ResourceOwner, Outdated> outdated = new HashMap<>();

  private record Outdated(String snapshot, List<String> differences) {}

  BackupSchedules(List<BackupStatus> stored) {
    stored.forEach(each -> statuses.put(each.owner(), each));
  }

  List<BackupStatus> statuses() {
    return List.copyOf(statuses.values());
  }

  boolean hasSnapshot(ResourceOwner owner, RepositoryAccess repository) {
    return statusIn(owner, repository).map(BackupStatus::last).isPresent();
  }

  void keepOnly(List<NodeDataPlan.Schedule> schedules) {
    List<BackupStatus> next =
        schedules.stream()
            .map(each ->
                statusIn(each.owner(), each.repository())
                    .orElseGet(() -> BackupStatus.none(each.owner(), each.repository().id())))
            .toList();
    statuses.clear();
    next.forEach(each -> statuses.put(each.owner(), each));
    outdated.keySet().retainAll(statuses.keySet());
    retryAt
        .keySet()
        .removeIf(key ->
            next.stream()
                .noneMatch(each -> key.containsAll(List.of(each.owner(), each.repository()))));
  }

  Optional<DataJob.Work> due(
      NodeDataPlan.Schedule schedule, ModuleWorkload workload, ClockReading now) {
    BackupStatus status = requireNonNull(statuses.get(schedule.owner()));
    Snapshot last = status.last();
    List<DataJob.Work> wanted = new ArrayList<>();
    if (last == null
        || status.failure() != null
        || isOutdated(schedule.owner(), last, workload)
        || hasPassed(schedule.policy().every(), last.time(), now)) {
      wanted.add(new DataJob.BackUp(schedule.repository(), Snapshot.Reason.SCHEDULE));
    }
    // Only the controller has the older passwords that an older snapshot needs.
    if (last != null
        && hasCurrentSecrets(last, workload)
        && (status.verifyFailure() != null
            || hasPassed(schedule.policy().verifyEvery(), status.verifiedAt(), now))) {
      wanted.add(new DataJob.Verify(new DataJob.Stored(schedule.repository(), last), List.of()));
    }
    if (last != null && !last.id().equals(status.pruned())) {
      wanted.add(new DataJob.Prune(schedule.repository(), schedule.policy().keep()));
    }
    return wanted.stream()
        .filter(work ->
            retryAt.getOrDefault(key(status, work.getClass()), Long.MIN_VALUE) <= now.millis())
        .findFirst();
  }

  /** Work that an operator asked for counts too, if it is in the schedule's repository. */
  void record(DataJob job, NodeDataReport.Result result, Duration every, ClockReading now) {
    BackupStatus status =
        job.repository().flatMap(repository -> statusIn(job.owner(), repository)).orElse(null);
    if (status == null) {
      return;
    }
    Problem problem = result.problem();
    Snapshot taken = result.snapshot();
    BackupStatus next = taken == null ? status : status.after(taken);
    Snapshot last = next.last();
    if (taken != null) {
      retryAt.remove(key(status, DataJob.Verify.class));
    }
    if (problem != null) {
      long pause = job.work() instanceof DataJob.Verify ? VERIFY_RETRY_MILLIS : RETRY_MILLIS;
      retryAt.put(
          key(status, job.work().getClass()), now.millis() + Math.min(pause, every.toMillis()));
    }
    statuses.put(
        job.owner(),
        switch (job.work()) {
          case DataJob.BackUp _ -> next.withFailure(problem);
          case DataJob.Verify _ when problem != null -> next.withVerifyFailure(problem);
          case DataJob.Verify verify
              when last != null && last.id().equals(verify.from().snapshot().id()) ->
              next.withVerifyFailure(null).withVerifiedAt(now.wall());
          case DataJob.Prune _ ->
              next.withPruneFailure(problem)
                  .withPruned(problem == null && last != null ? last.id() : next.pruned());
          default -> next;
        });
  }

  /** Whether a volume has come or a service has gone since. That brings one further snapshot. */
  private boolean isOutdated(ResourceOwner owner, Snapshot last, ModuleWorkload workload) {
    List<String> differences =
        Stream.concat(
                DataItem.copied(workload.services().values()).stream()
                    .filter(item -> item.kind() != PersistentDataItem.Kind.FOLDER)
                    .map(DataItem::name)
                    .filter(not(last.items()::contains)),
                last.services().keySet().stream().filter(not(workload.services()::containsKey)))
            .toList();
    if (differences.isEmpty()) {
      outdated.remove(owner);
      return false;
    }
    Outdated known =
        outdated.merge(
            owner,
            new Outdated(last.id(), differences),
            (old, now) -> old.differences().equals(differences) ? old : now);
    return requireNonNull(known).snapshot().equals(last.id());
  }

  private Optional<BackupStatus> statusIn(ResourceOwner owner, RepositoryAccess repository) {
    return Optional.ofNullable(statuses.get(owner))
        .filter(each -> each.repository().equals(repository.id()));
  }

  private static List<Object> key(BackupStatus status, Class<?> work) {
    return List.of(status.owner(), status.repository(), work);
  }

  /** A clock that was set back must not delay the next time. */
  private static boolean hasPassed(Duration time, @Nullable Instant since, ClockReading now) {
    return since == null
        || now.wall().isBefore(since.minus(time))
        || !now.wall().isBefore(since.plus(time));
  }

  private static boolean hasCurrentSecrets(Snapshot snapshot, ModuleWorkload workload) {
    return workload.services().values().stream()
        .filter(plan -> plan.spec().backup() != null)
        .flatMap(plan -> plan.secrets().entrySet().stream())
        .allMatch(secret ->
            snapshot
                .secrets()
                .getOrDefault(secret.getKey(), secret.getValue().id())
                .equals(secret.getValue().id()));
  }
}
