package dev.muster.model.jobs;

import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a node says of its scheduled jobs.
 *
 * @param scheduled the modules whose orders have any
 * @param runs the oldest records that the controller has yet to confirm
 * @param more whether further records wait
 * @param open the runs that have yet to end
 * @param late the due times that it is about to catch up, unless they have a record
 * @param outdated the modules that have a run of an earlier revision in progress
 * @param released the leases that it has let go of, with all their records confirmed
 */
public record NodeJobReport(
    List<ModuleId> scheduled,
    List<Entry> runs,
    boolean more,
    List<String> open,
    List<Late> late,
    List<ResourceOwner> outdated,
    List<Released> released) {
  /** Names a run in {@link #open()}. */
  public static String open(JobLease lease, String run) {
    return lease.owner().installation() + " " + lease.service() + " " + run;
  }

  /** A record, with the lease under which it was made. */
  public record Entry(ResourceOwner owner, String service, String term, JobRun run) {
    /** What the controller confirms it by. It changes as the run goes on. */
    public String receipt() {
      return term + " " + run.id() + " " + run.attempts() + " " + Words.of(run.outcome());
    }
  }

  /** A question about one run. */
  public record Late(ResourceOwner owner, String service, String run) {
    /** What the controller answers it by. */
    public String receipt() {
      return owner.installation() + " " + service + " " + run;
    }
  }

  /** {@code cursor} is null if the job never began there. */
  public record Released(String term, @Nullable DueCursor cursor) {}
}
