package dev.muster.engine.runtime;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ResourceOwner;
import dev.muster.model.report.PublishedPortAddress;
import dev.muster.model.spec.RuntimeKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A container or process, as its runtime sees it. There is at most one for each owner, service,
 * slot and revision.
 *
 * @param id the runtime's own handle
 * @param run differs for each start of this instance; empty if it never started
 * @param exit how the last run ended; null while it runs, or if it never started
 * @param check what the runtime's own health check says of this run; null where it runs none
 */
@GenerateWithMethods
public record ReplicaInstance(
    RuntimeKind runtime,
    String id,
    ResourceOwner owner,
    String service,
    int slot,
    String revision,
    boolean running,
    String run,
    @Nullable ExitStatus exit,
    @Nullable HealthCheckResult check,
    List<PublishedPortAddress> endpoints)
    implements ReplicaInstanceBuilder.With {
  /** Begins the revision of a scheduled job's run. That of a replica is hexadecimal. */
  public static final String JOB_RUN = "j";

  public boolean isJobRun() {
    return revision.startsWith(JOB_RUN);
  }
}
