package dev.muster.model.jobs;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ResourceOwner;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A node's right to run a job. It has no time limit, since the job has to run with no controller.
 *
 * @param term random, and new for each lease
 * @param from null if no due time before the lease is to run
 * @param used whether the node has reported a run under it. One that then has no journal has lost
 *     it
 * @param held whether due times wait, to be caught up later
 * @param releasing whether the node is to let go, once its runs have ended
 * @param requests the ids of manual runs that have yet to begin
 */
@GenerateWithMethods
public record JobLease(
    ResourceOwner owner,
    String service,
    String term,
    @Nullable DueCursor from,
    boolean used,
    boolean paused,
    boolean held,
    boolean releasing,
    List<String> requests)
    implements JobLeaseBuilder.With {
  public String node() {
    return owner.node();
  }
}
