package dev.muster.engine.runtime;

import dev.muster.model.ResourceOwner;
import dev.muster.model.report.LogLine;
import java.util.List;
import java.util.function.Consumer;

/** The logs of replicas that have gone. Each call may block. */
public interface KeptLogs {

  /** What one replica printed. */
  record Log(String service, int slot, String revision, Consumer<Consumer<LogLine>> lines) {}

  /**
   * Keeps what a replica that has ended printed. It never throws: a full disk must not stop a
   * deployment.
   */
  void keep(ReplicaRuntime runtime, ReplicaInstance instance, boolean removed);

  /** Oldest first, without what these instances still have themselves. */
  List<Log> of(ResourceOwner owner, List<ReplicaInstance> present);

  void purge(ResourceOwner owner);
}
