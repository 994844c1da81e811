package dev.muster.model.restore;

import dev.muster.model.GenerateWithMethods;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Backups that the controller takes by itself.
 *
 * @param folder an absolute path on the controller's machine; null if they go to a repository
 * @param org the one that has {@code repository}
 * @param keep how many of them stay
 * @param recipients the age public keys that can open them
 * @param last when the last one was taken
 */
@GenerateWithMethods
public record BackupSchedule(
    @Nullable String folder,
    long everySeconds,
    int keep,
    List<String> recipients,
    @Nullable Instant last,
    @Nullable String org,
    @Nullable String repository)
    implements BackupScheduleBuilder.With {

  public String destination() {
    return folder == null ? "the repository " + repository : folder;
  }

  /** A clock that was set back must not delay the next backup. */
  public boolean isDue(Instant now) {
    return last == null || now.isBefore(last) || !now.isBefore(last.plusSeconds(everySeconds));
  }
}
