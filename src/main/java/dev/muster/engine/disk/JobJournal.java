package dev.muster.engine.disk;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.jobs.DueCursor;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.jobs.JobRun;
import dev.muster.model.jobs.NodeJobReport;
import dev.muster.model.plan.ServicePlan;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node keeps of one scheduled job.
 *
 * @param plan what new runs use; null until an order with it has passed here
 * @param cursor null until then too, unless the lease brought one
 * @param unconfirmed the records that the controller has yet to store
 * @param requests the latest manual runs that it has taken up
 */
@GenerateWithMethods
public record JobJournal(
    JobLease lease,
    @Nullable ServicePlan plan,
    @Nullable DueCursor cursor,
    List<OpenRun> runs,
    List<NodeJobReport.Entry> unconfirmed,
    List<String> requests)
    implements JobJournalBuilder.With {
  /**
   * A run that has yet to end.
   *
   * @param term of the lease under which it fell due
   * @param attempt null while it waits for its first or its next
   */
  public record OpenRun(String term, JobRun record, @Nullable Attempt attempt) {}

  /**
   * An attempt that may have started. It is on the disk before it can.
   *
   * @param plan with the revision that names its container or process
   * @param ending set once it is being stopped, to what it will then have been
   */
  public record Attempt(ServicePlan plan, Instant since, @Nullable Ending ending) {}

  /** Why an attempt is stopped. */
  public record Ending(JobRun.Outcome outcome, String detail) {}
}
