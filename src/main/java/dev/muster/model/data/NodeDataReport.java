package dev.muster.model.data;

import dev.muster.model.ExternalName;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a node's scheduled backups and its jobs have gone. */
public record NodeDataReport(List<BackupStatus> backups, List<Result> results) {
  public static final NodeDataReport NONE = new NodeDataReport(List.of(), List.of());

  /**
   * How a job has ended.
   *
   * @param ended false while the node tries again, for the reason in {@code problem}
   * @param snapshot the one that it took
   */
  @ExternalName("DataJobResult")
  public record Result(
      String job, boolean ended, @Nullable Problem problem, @Nullable Snapshot snapshot) {
    public boolean succeeded() {
      return ended && problem == null;
    }
  }

  public Optional<Result> resultOf(String job) {
    return results.stream().filter(each -> each.job().equals(job)).findFirst();
  }

  public Optional<BackupStatus> backupsOf(ResourceOwner owner) {
    return backups.stream().filter(each -> each.owner().equals(owner)).findFirst();
  }
}
