package dev.muster.engine.data;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.DATA_IN_USE;
import static dev.muster.model.ProblemCode.NODE_UNREACHABLE;
import static dev.muster.model.ProblemCode.NO_SUCH_DATA;
import static dev.muster.model.ProblemCode.OTHER_WRITER;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.reconcile.ReplicaKey;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataItem;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.report.DataReport;
import dev.muster.model.spec.RuntimeKind;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the controller's requests that measure, give up and delete data. */
public record DataRequestHandler(
    DataLossGuard tracker,
    NodeRuntimes runtimes,
    Function<ResourceOwner, Optional<OrderWithEarlierPlans>> orders,
    Consumer<ModuleWorkload> prepare,
    Consumer<ResourceOwner> onDeletion,
    BiConsumer<ResourceOwner, List<PersistentDataItem>> onLeaving) {
  private static final Logger LOG = LoggerFactory.getLogger(DataRequestHandler.class);

  /** A folder that takes longer is listed without its size. */
  private static final Duration MEASURING_LIMIT = Duration.ofSeconds(5);

  /** The data of an unreachable runtime is listed as it was last seen. */
  public List<DataReport> measure(List<ResourceOwner> owners) {
    owners.forEach(owner -> attempt(() -> tracker.inspect(owner, List.of())));
    List<DataReport> reports = owners.stream().map(tracker::report).toList();
    Map<String, Long> volumes = new HashMap<>();
    if (reports.stream()
        .flatMap(report -> report.copies().stream())
        .anyMatch(copy -> copy.item().kind() != PersistentDataItem.Kind.FOLDER)) {
      attempt(() -> volumes.putAll(runtimes.of(RuntimeKind.DOCKER).volumeSizes()));
    }
    long deadline = System.nanoTime() + MEASURING_LIMIT.toNanos();
    return reports.stream()
        .map(report -> report.copies().stream().map(copy -> measured(copy, volumes, deadline)))
        .map(copies -> new DataReport(copies.toList(), List.of(), List.of()))
        .toList();
  }

  /** Gives up lost items. One that has come back since the operator confirmed stays guarded. */
  public DataReport leave(ResourceOwner owner, List<PersistentDataItem> items) {
    tracker.update(owner, List.of());
    List<PersistentDataItem> lost =
        tracker.report(owner).copies().stream()
            .filter(copy -> copy.loss() != null)
            .map(DataItemStatus::item)
            .filter(items::contains)
            .toList();
    onLeaving.accept(owner, lost);
    tracker.forget(owner, copy -> lost.contains(copy.item()));
    // A stopped service gets its empty volumes now, so that they can be filled before it starts.
    SortedMap<String, ServicePlan> stopped = new TreeMap<>();
    orders.apply(owner).ifPresent(held -> stopped.putAll(held.current().services()));
    stopped
        .values()
        .removeIf(service ->
            service.runs() || items.stream().noneMatch(item -> DataMount.uses(service, item)));
    attempt(() -> prepare.accept(new ModuleWorkload(owner, stopped)));
    return tracker.report(owner);
  }

  /**
   * Sends an item to the node that it moves to. A service that is not stopped could start again.
   */
  public boolean send(NodeCallRequest.SendData request, StreamEnd stream) throws IOException {
    ResourceOwner owner = request.owner();
    ModuleWorkload workload = sendable(request);
    runtimes.dataTools().completeSwaps(owner);
    runtimes.dataTools().send(workload, request, stream);
    sendable(request);
    return true;
  }

  private ModuleWorkload sendable(NodeCallRequest.SendData request) {
    ResourceOwner owner = request.owner();
    ModuleWorkload workload =
        orders
            .apply(owner)
            .map(held -> held.current().workload())
            .orElse(new ModuleWorkload(owner, new TreeMap<>()));
    DataItem item =
        DataItem.copied(workload.services().values()).stream()
            .filter(each -> each.name().equals(request.item()))
            .findFirst()
            .orElseThrow(() ->
                Problem.of(
                        NO_SUCH_DATA,
                        owner.module() + " has no " + request.item() + " on " + owner.node())
                    .exception());
    for (String name : item.users()) {
      ServicePlan user = requireNonNull(workload.services().get(name));
      if (runtimes.of(user.shape().runtime()).observe()
          instanceof RuntimeObservation.Unreachable(Problem why)) {
        throw Problem.of(NODE_UNREACHABLE, "on " + owner.node() + ", " + why.message()).exception();
      }
      tracker.requireSoleUse(owner, user);
      if (request.pass() == NodeCallRequest.SendData.Pass.LAST && user.isActive()) {
        throw Problem.of(OTHER_WRITER, name + " is not stopped on " + owner.node()).exception();
      }
    }
    return workload;
  }

  public DataReport remove(ResourceOwner owner, PersistentDataItem item) {
    tracker.update(owner, List.of());
    for (DataItemStatus copy : tracker.report(owner).copies()) {
      if (copy.item().equals(item)) {
        if (copy.inUse() || hasReplica(owner, item)) {
          throw Problem.of(DATA_IN_USE, item.subject() + " is still in use on " + owner.node())
              .withFixes(owner.module().command("status"))
              .exception();
        }
        if (!copy.external() && copy.loss() == null) {
          delete(owner, item);
        }
        tracker.forget(owner, each -> each.item().equals(item));
        onDeletion.accept(owner);
      }
    }
    return tracker.report(owner);
  }

  /** A replica of an earlier order may remain, as in a paused deployment. */
  private boolean hasReplica(ResourceOwner owner, PersistentDataItem item) {
    return runtimes.instancesOf(owner).stream()
        .flatMap(instance ->
            orders.apply(owner).flatMap(held -> held.planOf(ReplicaKey.of(instance))).stream())
        .anyMatch(service -> DataMount.uses(service, item));
  }

  private void delete(ResourceOwner owner, PersistentDataItem item) {
    if (item.isKept()) {
      runtimes.dataTools().delete(owner, item);
      return;
    }
    for (PersistentDataItem kept : runtimes.dataTools().kept(owner)) {
      // It lies within the volume's own folder, and would go with it.
      if (kept.key().startsWith(item.key() + "@") && !item.isProcessFolder()) {
        throw Problem.of(DATA_IN_USE, item.subject() + " also holds the data that it replaced")
            .withHint("Remove that first.")
            .withFixes(DataItemStatus.of(kept, false).removal(owner))
            .exception();
      }
    }
    if (item.kind() != PersistentDataItem.Kind.FOLDER) {
      runtimes.of(RuntimeKind.DOCKER).delete(owner, item);
    } else if (item.isProcessFolder()) {
      runtimes.of(RuntimeKind.PROCESS).delete(owner, item);
    } else {
      runtimes.shipments().delete(owner, item);
    }
  }

  private static DataItemStatus measured(
      DataItemStatus copy, Map<String, Long> volumes, long deadline) {
    if (copy.loss() != null || copy.readOnly()) {
      return copy;
    }
    String location = copy.item().location();
    return copy.withBytes(
        copy.item().kind() == PersistentDataItem.Kind.FOLDER
            ? HostDataInspector.size(Path.of(location), deadline)
            : volumes.get(location));
  }

  private static void attempt(Runnable step) {
    try {
      step.run();
    } catch (ProblemException e) {
      LOG.debug("{}", e.getMessage());
    }
  }
}
