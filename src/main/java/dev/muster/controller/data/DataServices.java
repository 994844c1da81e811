package dev.muster.controller.data;

import dev.muster.controller.changes.ModuleChangeService;
import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.model.ClockReading;
import dev.muster.store.Store;
import java.util.function.Supplier;

/** The parts of the controller that back data up, restore it and move it. */
public record DataServices(
    RepositoryAdmin repositories, DataRuns runs, DataTransfers transfers, BackupCoverage coverage) {
  public static DataServices of(
      Store store,
      NodeRegistry registry,
      ChangeSignal signal,
      ModuleChangeService changes,
      RepositoryClient client,
      Supplier<ClockReading> clock) {
    RepositoryAdmin repositories = new RepositoryAdmin(store, signal, client);
    return new DataServices(
        repositories,
        new DataRuns(store, registry, signal, repositories, clock),
        new DataTransfers(store, registry, changes, repositories),
        new BackupCoverage(store, registry));
  }
}
