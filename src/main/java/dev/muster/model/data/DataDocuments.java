package dev.muster.model.data;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import dev.muster.model.result.AuditedChangeResult;
import dev.muster.model.result.BegunWork;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/** The requests and responses of {@code repo} and {@code data}. */
public final class DataDocuments {
  private DataDocuments() {}

  /** {@code repo add}. It replaces one of the same name and address. */
  public record AddRepository(
      String location, SortedMap<String, String> credentials, boolean dryRun) {}

  /** {@code repo rm}. */
  public record RemoveRepository(boolean dryRun) {}

  /** {@code repo ls}. */
  public record Repositories(List<RepositoryRow> repositories, List<Protection> rules) {}

  /** A repository, without its credentials. */
  public record RepositoryRow(String name, String location) {}

  /** {@code data key}: the variables with which restic opens a module's backups, but no login. */
  public record RepositoryKey(String location, String password) {}

  /** {@code data protect} and {@code data unprotect}. What is null stays, or gets its default. */
  public record Protect(
      @Nullable String module,
      boolean off,
      @Nullable String repository,
      @Nullable Duration every,
      @Nullable String keep,
      @Nullable Duration verifyEvery,
      boolean dryRun) {}

  /** The result of a change to the repositories or the rules. */
  public record DataSettings(ChangeOutcome outcome, Protection.@Nullable Policy policy)
      implements AuditedChangeResult {}

  /** {@code data snapshots}, newest first. */
  public record Snapshots(String repository, List<Snapshot> snapshots) {}

  /** {@code data backup}. */
  public record TakeSnapshot(@Nullable String repository, boolean dryRun) {
    public TakeSnapshot(@Nullable String repository) {
      this(repository, false);
    }
  }

  /** {@code data verify}. With no {@code snapshots}, it takes the newest of each node. */
  public record VerifySnapshots(
      @Nullable String repository, List<String> snapshots, boolean dryRun) {}

  /** {@code data restore --only}. A dry run also allows the consumer to be running. */
  public record RestoreConsumer(
      @Nullable String repository, List<String> snapshots, String consumer, boolean dryRun) {}

  /**
   * A backup, a verification or a consumer's restore. It is {@code accepted} until it has ended.
   *
   * @param taken the snapshots that it took
   * @param read those that it restored
   */
  public record DataRunResult(
      ChangeOutcome outcome,
      String id,
      List<Snapshot> taken,
      List<Snapshot> read,
      List<Problem> problems)
      implements AuditedChangeResult {
    @Override
    public List<BegunWork> begun() {
      return outcome == ChangeOutcome.ACCEPTED ? List.of(new BegunWork.OfDataRun(id)) : List.of();
    }
  }

  /**
   * {@code data restore}.
   *
   * @param of the module whose snapshots they are; null for this one
   * @param rollback whether the code goes back too
   * @param undo whether to swap back what the last restore replaced
   */
  @GenerateWithMethods
  public record RestoreData(
      @Nullable String repository,
      List<String> snapshots,
      @Nullable String of,
      @Nullable String to,
      boolean rollback,
      boolean undo,
      DryRunAndOverrides consent)
      implements DataDocumentsRestoreDataBuilder.With {}

  /** The first half of {@code data restore --as}: a stopped copy of the module, with no data. */
  @GenerateWithMethods
  public record CopyModule(
      String name,
      @Nullable String repository,
      List<String> snapshots,
      @Nullable String to,
      DryRunAndOverrides consent)
      implements DataDocumentsCopyModuleBuilder.With {}

  /** {@code data move}. With no {@code to}, Muster chooses. */
  @GenerateWithMethods
  public record MoveData(
      @Nullable String service,
      @Nullable String from,
      @Nullable String to,
      DryRunAndOverrides consent)
      implements DataDocumentsMoveDataBuilder.With {}
}
