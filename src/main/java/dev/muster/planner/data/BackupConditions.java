package dev.muster.planner.data;

import static java.util.Objects.requireNonNull;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.data.BackupStatus;
import dev.muster.model.data.BackupWatch;
import dev.muster.model.data.NodeDataPlan;
import dev.muster.model.data.Snapshot;
import dev.muster.model.state.Condition;
import dev.muster.model.state.NodeState;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is wrong with one module's backups on one node. */
public final class BackupConditions {
  private static final Duration LEAST_SLACK = Duration.ofMinutes(1);

  private BackupConditions() {}

  /** The watch after the node's latest report. */
  public static BackupWatch watch(
      NodeDataPlan.Schedule schedule, @Nullable BackupWatch last, NodeState node, Instant now) {
    String snapshot =
        statusOf(schedule, node).map(BackupStatus::last).map(Snapshot::id).orElse(null);
    return last != null
            && last.repository().equals(schedule.repository().id())
            && !last.since().isAfter(now)
            && (snapshot == null || snapshot.equals(last.snapshot()))
        ? last
        : new BackupWatch(schedule.owner(), schedule.repository().id(), snapshot, now);
  }

  public static Optional<BackupStatus> statusOf(NodeDataPlan.Schedule schedule, NodeState node) {
    return node.lastReport()
        .dataWork()
        .flatMap(report -> report.backupsOf(schedule.owner()))
        .filter(status -> status.repository().equals(schedule.repository().id()));
  }

  public static List<Condition> of(
      NodeDataPlan.Schedule schedule, BackupWatch watch, NodeState node, Instant now) {
    ModuleId module = schedule.owner().module();
    String whose = module + " on " + node.name();
    String again = module.command("data backup");
    List<Condition> found = new ArrayList<>();
    Duration every = schedule.policy().every();
    Duration slack = Collections.max(List.of(every.dividedBy(4), LEAST_SLACK));
    if (now.isAfter(watch.since().plus(every).plus(slack))) {
      found.add(
          condition(
              schedule,
              "backup-overdue",
              "%s is to be backed up every %s, and has had no good backup since %s"
                  .formatted(
                      whose, Words.duration(every), watch.since().truncatedTo(ChronoUnit.SECONDS)),
              again,
              now));
    }
    if (node.lastReport().report() != null && node.lastReport().dataWork().isEmpty()) {
      found.add(
          condition(
              schedule,
              "backup-failed",
              whose + " is not backed up: the Muster there is too old. Upgrade it",
              again,
              now));
    }
    statusOf(schedule, node)
        .ifPresent(status -> {
          Optional.ofNullable(status.failure())
              .ifPresent(why ->
                  found.add(
                      condition(
                          schedule,
                          "backup-failed",
                          "the backup of " + whose + " failed: " + told(why),
                          again,
                          now)));
          Optional.ofNullable(status.verifyFailure())
              .ifPresent(why ->
                  found.add(
                      condition(
                          schedule,
                          "verification-failed",
                          "a snapshot of " + whose + " does not restore: " + told(why),
                          module.command("data verify"),
                          now)));
          Optional.ofNullable(status.pruneFailure())
              .ifPresent(why ->
                  found.add(
                      condition(
                          schedule,
                          "prune-failed",
                          "old snapshots of " + whose + " are not being removed: " + told(why),
                          module.command("data snapshots"),
                          now)));
          if (status.hasShrunk()) {
            found.add(
                condition(
                    schedule,
                    "backup-shrank",
                    "the last backup of %s has %s, and the one before had %s. If that is as it should be, the next one ends this"
                        .formatted(
                            whose,
                            Words.size(requireNonNull(status.last()).bytes()),
                            Words.size(status.bytesBefore())),
                    module.command("data snapshots"),
                    now));
          }
        });
    return found;
  }

  public static String told(Problem why) {
    return why.message()
        + (why.logs().isEmpty() ? "" : " (" + why.logs().getLast() + ")")
        + (why.hint() == null ? "" : ". " + why.hint());
  }

  private static Condition condition(
      NodeDataPlan.Schedule schedule, String kind, String message, String fix, Instant now) {
    ResourceOwner owner = schedule.owner();
    ModuleId module = owner.module();
    return new Condition(
        "module." + module.name() + "." + owner.node() + "." + kind,
        module.org(),
        module.name(),
        owner.node(),
        message,
        List.of(fix),
        now);
  }
}
