package dev.muster.engine.process;

import dev.muster.engine.process.folders.SlotFolders;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.engine.runtime.RuntimeStorage;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import dev.muster.support.Failures;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/** The data folders of host processes. */
record ProcessStorage(SlotFolders slots, ProcessReplicaStore replicas) implements RuntimeStorage {
  @Override
  public Optional<Path> folderOf(String name) {
    return Optional.of(slots.root().resolve(name));
  }

  @Override
  public void make(ResourceOwner owner, ServicePlan service) {
    try {
      for (SlotDnsAndVolumeNames slot : service.slots()) {
        slots.claim(new ReplicaStartRequest(owner, service, slot, new TreeMap<>()));
      }
    } catch (IOException e) {
      throw Failures.cannot("make the data folder of " + service.name(), e);
    }
  }

  @Override
  public List<Long> processesOf(ReplicaInstance instance) {
    return replicas.find(instance).flatMap(ProcessReplica::running).stream()
        .flatMap(run -> run.tree().members().stream())
        .map(ProcessHandle::pid)
        .toList();
  }
}
