package dev.muster.engine.runtime;

import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ServicePlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** Where a runtime keeps data on this machine, and which processes can write to it. */
public interface RuntimeStorage {
  /** The folder of a volume, or a process's data folder, by its name. Empty if there is none. */
  Optional<Path> folderOf(String name);

  /** Makes those of the service's volumes or data folders that do not exist. */
  void make(ResourceOwner owner, ServicePlan service);

  /** Fails unless the engine can read and write this runtime's data. */
  default void requireAccess() {}

  /** The processes of a running replica. */
  List<Long> processesOf(ReplicaInstance instance);
}
