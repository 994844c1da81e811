package dev.muster.model.data;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The backups of one module on one node, in one repository. Times are by the node's clock.
 *
 * @param repository its id
 * @param bytesBefore the size of the snapshot before the last, if the two compare; else 0
 * @param failure of the latest attempt at a backup
 * @param pruned the snapshot after which old ones were last removed
 */
@GenerateWithMethods
public record BackupStatus(
    ResourceOwner owner,
    String repository,
    @Nullable Snapshot last,
    long bytesBefore,
    @Nullable Problem failure,
    @Nullable Instant verifiedAt,
    @Nullable Problem verifyFailure,
    @Nullable String pruned,
    @Nullable Problem pruneFailure)
    implements BackupStatusBuilder.With {
  public static BackupStatus none(ResourceOwner owner, String repository) {
    return new BackupStatus(owner, repository, null, 0, null, null, null, null, null);
  }

  public BackupStatus after(Snapshot taken) {
    return with()
        .last(taken)
        .bytesBefore(last != null && last.isLike(taken) ? last.bytes() : 0)
        .failure(null)
        .build();
  }

  public boolean hasShrunk() {
    return last != null && last.isMuchSmallerThan(bytesBefore);
  }
}
