package dev.muster.engine.data;

import dev.muster.engine.disk.AssignmentDataRecord;
import dev.muster.engine.disk.AssignmentDataRecord.Entry;
import dev.muster.engine.disk.EngineDisk;
import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataItem;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.report.DataReport;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers the data of each assignment, and says whether a service would get what it had. An item
 * is forgotten only by a purge, or because the operator asked.
 *
 * <p>Only {@link #track}, {@link #untrack}, {@link #report} and {@link #setTime} never block.
 */
public final class DataLossGuard {
  private static final Logger LOG = LoggerFactory.getLogger(DataLossGuard.class);

  private final EngineDisk disk;
  private final DataRecordChecker inspector;
  private final Function<ResourceOwner, Optional<OrderWithEarlierPlans>> orders;
  private final Runnable wake;
  private final Map<ResourceOwner, DataRecordStore> stores = new ConcurrentHashMap<>();
  private volatile Instant now = Instant.EPOCH;

  public DataLossGuard(
      EngineDisk disk,
      NodeRuntimes runtimes,
      Function<ResourceOwner, Optional<OrderWithEarlierPlans>> orders,
      String boot,
      Runnable wake) {
    this.disk = disk;
    this.inspector = new DataRecordChecker(runtimes, new HostDataInspector(boot));
    this.orders = orders;
    this.wake = wake;
  }

  /** Starts to track an assignment. {@code listed} is what it was last seen to own. */
  public void track(ResourceOwner owner, List<PersistentDataItem> listed) {
    stores.computeIfAbsent(owner, _ -> new DataRecordStore(disk, owner, listed));
  }

  public void untrack(ResourceOwner owner) {
    stores.remove(owner);
  }

  public void setTime(Instant wall) {
    now = wall;
  }

  /** The result of the last inspection. */
  public DataReport report(ResourceOwner owner) {
    DataRecordStore store = stores.get(owner);
    return store == null
        ? new DataReport(List.of(), List.of(), List.of())
        : report(store, servicesOf(owner), store.otherWriters());
  }

  /** Inspects the data now, and reports the problems that the draft's services would have. */
  public DataReport check(ModuleWorkload draft) {
    DataRecordStore store = stores.get(draft.owner());
    if (store == null) {
      return report(draft.owner());
    }
    inspect(draft.owner(), List.of());
    List<ServicePlan> toRun =
        draft.services().values().stream().filter(ServicePlan::isActive).toList();
    return report(store, toRun, inspector.otherWriters(draft.owner(), toRun));
  }

  /** Inspects all of an assignment's data, and finds other containers that write to it. */
  public void inspect(ResourceOwner owner, List<PersistentDataItem> listed) {
    update(owner, listed);
    store(owner)
        .ifPresent(store -> {
          store.noteWriters(inspector.otherWriters(owner, servicesOf(owner)));
          wake.run();
        });
  }

  /** Updates the record. A full disk is ignored, or it would keep a crashed replica down. */
  public void update(ResourceOwner owner, List<PersistentDataItem> listed) {
    DataRecordStore store = stores.get(owner);
    if (store == null) {
      return;
    }
    store.change(old ->
        orderOf(owner)
            .map(order -> inspector.update(old.caughtUpWith(order), order, listed, now))
            .orElse(old));
    try {
      store.save();
    } catch (ProblemException e) {
      LOG.debug("{}", e.getMessage());
    }
  }

  /** Fails unless all that is known of the assignment's data is on the disk. */
  public void save(ResourceOwner owner) {
    store(owner).ifPresent(DataRecordStore::save);
  }

  /** The workload without the services that miss data, which preparing would recreate empty. */
  public ModuleWorkload withoutDataLoss(ModuleWorkload workload) {
    SortedMap<String, ServicePlan> services = new TreeMap<>(workload.services());
    services.values().removeIf(service -> !missing(workload.owner(), service).isEmpty());
    return new ModuleWorkload(workload.owner(), services);
  }

  /** Fails if the service would not get the data that it had. */
  public void requireData(ResourceOwner owner, ServicePlan service) {
    inspector.runtimes().dataTools().completeSwaps(owner);
    ProblemException.throwIfAny(missing(owner, service));
  }

  /** As {@link #requireData}, and also fails if an outside container writes to that data. */
  public void requireSoleUse(ResourceOwner owner, ServicePlan service) {
    requireData(owner, service);
    ProblemException.throwIfAny(inspector.otherWriters(owner, List.of(service)));
  }

  /**
   * Runs {@code swap}, which puts other data in the place of these items, and takes that for
   * theirs.
   */
  public void replace(ResourceOwner owner, List<DataItem> items, Runnable swap) {
    swap.run();
    forget(owner, copy -> items.stream().anyMatch(item -> item.is(copy.item())));
    update(owner, inspector.runtimes().dataTools().kept(owner));
  }

  public void forget(ResourceOwner owner, Predicate<DataItemStatus> which) {
    store(owner)
        .ifPresent(store ->
            store.forget(
                which, orders.apply(owner).map(held -> held.current().generation()).orElse(0L)));
    wake.run();
  }

  /** Inspects only this service's data, so that a process does not wait for Docker. */
  private List<Problem> missing(ResourceOwner owner, ServicePlan service) {
    DataRecordStore store = stores.get(owner);
    if (store == null) {
      return List.of();
    }
    store.change(stored -> {
      AssignmentDataRecord old = orderOf(owner).map(stored::caughtUpWith).orElse(stored);
      List<Entry> entries =
          old.entries().stream()
              .flatMap(entry ->
                  DataMount.uses(service, entry.item())
                      ? inspector.inspect(owner, entry).stream()
                      : Stream.of(entry))
              .toList();
      return old.withEntries(entries);
    });
    return report(store, List.of(service), List.of()).troubles();
  }

  private static DataReport report(
      DataRecordStore store, Collection<ServicePlan> services, List<Problem> otherWriters) {
    AssignmentDataRecord record = store.record();
    List<DataItemStatus> copies = record.entries().stream().map(Entry::copy).toList();
    Stream<Problem> missing =
        copies.stream()
            .filter(copy -> copy.loss() != null)
            .flatMap(copy ->
                services.stream()
                    .filter(service -> DataMount.uses(service, copy.item()))
                    .limit(1)
                    .map(service -> copy.missing(record.owner().module(), service.name())));
    return new DataReport(
        copies, record.mounts(), Stream.concat(missing, otherWriters.stream()).toList());
  }

  private Optional<DataRecordStore> store(ResourceOwner owner) {
    return Optional.ofNullable(stores.get(owner));
  }

  private Collection<ServicePlan> servicesOf(ResourceOwner owner) {
    return orderOf(owner).map(order -> order.services().values()).orElse(List.of());
  }

  private Optional<Order> orderOf(ResourceOwner owner) {
    return orders.apply(owner).map(OrderWithEarlierPlans::current);
  }
}
