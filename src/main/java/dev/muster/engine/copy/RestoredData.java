package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.COPY_FAILED;

import dev.muster.engine.data.HostDataInspector;
import dev.muster.model.Problem;
import dev.muster.model.data.DataJob;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Data that has come out of a snapshot, and the services that are to make it usable.
 *
 * @param items by {@link DataItem#name}
 * @param scratch has the snapshot's dumps, and room for what else the services write
 */
record RestoredData(
    DataLocator locator,
    ModuleWorkload workload,
    Map<String, Path> items,
    Path scratch,
    List<DataJob.SecretUpdate> updates) {
  /** Runs each of the services that has a dump to load, a password to change or a check. */
  void revive(Collection<String> services) throws IOException {
    for (String name : services) {
      ServicePlan plan = workload.services().get(name);
      boolean needed = dumpOf(name) != null;
      if (plan == null || plan.slots().isEmpty() || plan.shape().container() == null) {
        if (needed) {
          throw Problem.of(
                  COPY_FAILED,
                  "the snapshot has a dump of " + name + ", which has no container here to load it")
              .withHint("It needs that service, with one replica.")
              .exception();
        }
      } else if (needed
          || !plan.spec().backupCommands().check().isEmpty()
          || updates.stream().anyMatch(each -> each.service().equals(name))) {
        try (ScratchReplica replica = revived(plan)) {
          replica.stop();
        }
        requireFilled(name);
      }
    }
  }

  /** The caller closes it. */
  ScratchReplica revived(ServicePlan plan) throws IOException {
    ServicePlan placed = locator.shipments().placed(workload.owner(), plan);
    ScratchReplica replica =
        new ScratchReplica(
            locator,
            workload.owner(),
            ScratchPlan.of(placed, items, scratch.resolve("empty")),
            updates);
    try {
      replica.revive(dumpOf(plan.name()));
      return replica;
    } catch (IOException | RuntimeException e) {
      replica.close();
      throw e;
    }
  }

  /** Fails if the restore command left the volume empty: the dump was then not of this volume. */
  private void requireFilled(String service) throws IOException {
    Path names = scratch.resolve(SnapshotMaker.DUMPS).resolve(service + SnapshotMaker.REPLACES);
    for (String name : Files.exists(names) ? Files.readAllLines(names) : List.<String>of()) {
      Path content = items.get(name);
      if (content != null && HostDataInspector.isEmpty(content)) {
        throw Problem.of(
                COPY_FAILED,
                "the dump of "
                    + service
                    + " stands for "
                    + name
                    + ", which its restore command has left empty")
            .withHint(
                "Make the dump cover that, or remove both commands, so that its files are copied.")
            .exception();
      }
    }
  }

  private @Nullable Path dumpOf(String service) {
    Path dump = scratch.resolve(SnapshotMaker.DUMPS).resolve(service);
    return Files.exists(dump) ? dump : null;
  }
}
