package dev.muster.engine.reconcile;

import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind;
import java.util.List;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** Something for a runtime to do. Each can be repeated. */
public sealed interface Action {
  /** The replica that it concerns; null for the whole assignment. */
  default @Nullable ReplicaKey replica() {
    return null;
  }

  /** Fetch and make what the workload needs. */
  record Prepare(long generation, ModuleWorkload workload) implements Action {}

  /** Create a replica's container, before the replicas that it replaces are stopped. */
  record Create(ReplicaKey replica, ReplicaStartRequest launch) implements Action {}

  /**
   * Start a replica, after preparing for it again if {@code repair}.
   *
   * @param proven whether it has passed before
   */
  record Start(ReplicaKey replica, ReplicaStartRequest launch, boolean repair, boolean proven)
      implements Action {}

  /**
   * Stop a replica, and with {@code remove} remove it.
   *
   * @param shape null where it is no longer known
   */
  record Stop(
      ReplicaKey replica, ReplicaInstance instance, @Nullable ReplicaSpec shape, boolean remove)
      implements Action {}

  /** Make the service's name resolve to a running replica. */
  record GiveName(ReplicaKey replica, ReplicaStartRequest launch) implements Action {}

  /** Give a running replica the files of this plan's secrets. */
  record Deliver(ReplicaKey replica, ReplicaInstance instance, ServicePlan plan)
      implements Action {}

  /** Read a failed replica's last lines, before anything can remove them. */
  record ReadLogs(ReplicaKey replica, ReplicaInstance instance) implements Action {}

  /** List the data again, since a process may have begun to keep some. */
  record ListData(ResourceOwner owner, SortedSet<RuntimeKind> runtimes) implements Action {}

  /** Clear what nothing uses any more, purge if told to, and list the data that is left. */
  record Tidy(
      long generation,
      ResourceOwner owner,
      SortedSet<RuntimeKind> runtimes,
      List<ServicePlan> inUse,
      boolean purge)
      implements Action {}
}
