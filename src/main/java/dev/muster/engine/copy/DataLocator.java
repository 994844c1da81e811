package dev.muster.engine.copy;

import static dev.muster.model.ProblemCode.DATA_NOT_COPYABLE;
import static dev.muster.model.ProblemCode.OTHER_WRITER;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.runtime.ContainerWritingToVolume;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.ReplicaRuntime;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.engine.runtime.RuntimeStorage;
import dev.muster.engine.runtime.ShippedFiles;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.data.DataItem;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.RuntimeKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a module's data among this machine's files, and the replicas that have it. */
record DataLocator(
    Map<RuntimeKind, RuntimeStorage> storage,
    List<ReplicaRuntime> runtimes,
    ShippedFiles shipments) {
  RuntimeStorage storageOf(RuntimeKind kind) {
    return requireNonNull(storage.get(kind));
  }

  ReplicaRuntime runtimeOf(RuntimeKind kind) {
    return runtimes.stream().filter(each -> each.kind() == kind).findFirst().orElseThrow();
  }

  /** Where the item is or would be, with links followed. Empty for a volume that does not exist. */
  Optional<Path> pathOf(ModuleWorkload workload, DataItem item) throws IOException {
    List<ServicePlan> users = usersOf(workload, item);
    RuntimeStorage kept = storageOf(users.getFirst().shape().runtime());
    kept.requireAccess();
    Optional<Path> path =
        users.stream()
            .flatMap(user -> shipments.placed(workload.owner(), user).shape().binds().stream())
            .filter(bind ->
                item.kind() == PersistentDataItem.Kind.FOLDER && bind.written().equals(item.key()))
            .findFirst()
            .map(bind -> Path.of(bind.source()))
            .or(() -> kept.folderOf(item.source()));
    return path.isPresent() && Files.exists(path.get())
        ? Optional.of(path.get().toRealPath())
        : path;
  }

  /** Empty if nothing has been made there yet. */
  Optional<Path> existing(ModuleWorkload workload, DataItem item) throws IOException {
    Optional<Path> path = pathOf(workload, item);
    if (path.isPresent()
        && item.kind() != PersistentDataItem.Kind.FOLDER
        && !Files.exists(path.get())) {
      throw Problem.of(
              DATA_NOT_COPYABLE,
              "Docker has " + item.subject() + " in " + path.get() + ", where Muster finds nothing")
          .withHint("Muster has to see the same files as Docker does.")
          .exception();
    }
    return path.filter(Files::exists);
  }

  static List<ServicePlan> usersOf(ModuleWorkload workload, DataItem item) {
    return item.users().stream().map(workload.services()::get).toList();
  }

  /** The running replicas of these services. Fails if a runtime that has any does not answer. */
  List<ReplicaInstance> running(ModuleWorkload workload, Collection<String> services) {
    return services.stream()
        .map(name -> requireNonNull(workload.services().get(name)).shape().runtime())
        .distinct()
        .flatMap(kind -> instancesIn(kind).stream())
        .filter(each ->
            each.running()
                && each.owner().equals(workload.owner())
                && services.contains(each.service()))
        .toList();
  }

  List<ReplicaInstance> instancesIn(RuntimeKind kind) {
    return switch (runtimeOf(kind).observe()) {
      case RuntimeObservation.Seen seen -> seen.instances();
      case RuntimeObservation.Unreachable(Problem why) -> throw why.exception();
    };
  }

  /** Fails if anything may be writing to the items. */
  void requireUnused(ModuleWorkload workload, List<DataItem> items) {
    List<String> users = items.stream().flatMap(item -> item.users().stream()).distinct().toList();
    Set<String> volumes =
        items.stream()
            .filter(item -> item.kind() != PersistentDataItem.Kind.FOLDER)
            .map(DataItem::source)
            .collect(Collectors.toSet());
    Stream.concat(
            running(workload, users).stream().map(ReplicaInstance::service),
            volumes.isEmpty()
                ? Stream.empty()
                : runtimeOf(RuntimeKind.DOCKER).otherWriters(volumes).stream()
                    .map(ContainerWritingToVolume::container))
        .findFirst()
        .ifPresent(writer -> {
          throw Problem.of(
                  OTHER_WRITER,
                  writer
                      + " still runs on "
                      + workload.owner().node()
                      + ", and may write to the data")
              .exception();
        });
  }
}
