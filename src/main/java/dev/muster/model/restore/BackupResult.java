package dev.muster.model.restore;

import static dev.muster.model.ProblemCode.*;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.result.AuditedChangeResult;
import dev.muster.model.result.ChangeOutcome;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code backup} and {@code restore} print.
 *
 * @param file the backup that was written or read
 * @param next the commands to run now
 */
@GenerateWithMethods
public record BackupResult(
    ChangeOutcome outcome,
    List<Problem> problems,
    List<Problem> warnings,
    @Nullable String file,
    @Nullable String mesh,
    @Nullable Instant takenAt,
    @Nullable BackupSchedule schedule,
    List<String> next)
    implements AuditedChangeResult, BackupResultBuilder.With {
  /** Every backup and every restore prints this warning. */
  public static final Problem NO_VOLUMES =
      Problem.of(ProblemCode.NO_VOLUMES, "a backup holds no volumes, data folders or images")
          .withHint(
              "`muster data protect` backs the data up, and `muster data ls` shows what is covered.");

  public static BackupResult of(ChangeOutcome outcome, String file, BackupManifest manifest) {
    return new BackupResult(
        outcome,
        List.of(),
        List.of(NO_VOLUMES),
        file,
        manifest.mesh(),
        manifest.takenAt(),
        null,
        List.of());
  }

  public static BackupResult of(ChangeOutcome outcome) {
    return new BackupResult(outcome, List.of(), List.of(), null, null, null, null, List.of());
  }

  public BackupResult plus(List<Problem> more) {
    return withWarnings(Stream.concat(warnings.stream(), more.stream()).toList());
  }
}
