package dev.muster.model.jobs;

import dev.muster.model.result.AuditedChangeResult;
import dev.muster.model.result.BegunWork;
import dev.muster.model.result.ChangeOutcome;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The API's documents about scheduled jobs. */
public final class JobDocuments {
  private JobDocuments() {}

  /** {@code job ls}. */
  public record Jobs(List<JobRow> jobs) {}

  /**
   * One job; one that runs on each node has a row for each.
   *
   * @param node null while no node has it
   * @param next null unless it is to run
   * @param last the latest run that has ended
   */
  public record JobRow(
      String org,
      String module,
      String service,
      @Nullable String node,
      String schedule,
      Job.State state,
      int running,
      boolean failed,
      boolean overdue,
      @Nullable Instant next,
      @Nullable JobRun last,
      @Nullable Instant succeededAt) {}

  /** {@code job runs}, newest first. */
  public record JobRuns(List<JobRun> runs) {}

  /** {@code job run}. With no {@code node}, a job that runs on each does so now too. */
  public record RunJob(@Nullable String node, boolean dryRun) {}

  /** {@code job pause} and {@code job resume}. */
  public record PauseJob(boolean paused, boolean dryRun) {}

  /** {@code requested} has the ids of the runs that will come of it. */
  public record JobChange(
      ChangeOutcome outcome, String module, String service, List<String> requested)
      implements AuditedChangeResult {
    @Override
    public List<BegunWork> begun() {
      return requested.stream()
          .<BegunWork>map(id -> new BegunWork.OfJobRun(module, service, id))
          .toList();
    }
  }
}
