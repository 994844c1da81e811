package dev.muster.model.restore;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What {@code backup} asks of the controller. */
public final class BackupRequest {
  private BackupRequest() {}

  /**
   * One backup, now.
   *
   * @param recipients the age public keys that are to open it, beside the mesh's break-glass keys
   */
  public record Take(List<String> recipients) {}

  /**
   * Sets the schedule, and takes its first backup.
   *
   * @param schedule null to take no more
   */
  public record Schedule(@Nullable BackupSchedule schedule, boolean dryRun) {}

  /** One backup into a repository of an org. */
  public record ToRepository(
      String org, String repository, List<String> recipients, boolean dryRun) {}
}
