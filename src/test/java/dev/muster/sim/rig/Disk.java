package dev.muster.sim.rig;

import dev.muster.engine.disk.AssignmentDataRecord;
import dev.muster.engine.disk.EngineDisk;
import dev.muster.engine.disk.JobJournal;
import dev.muster.engine.disk.TrafficBaseline;
import dev.muster.engine.front.PortAllocator;
import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.reconcile.PersistentAssignmentState;
import dev.muster.model.ResourceOwner;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.plan.CredentialWrittenByHook;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.support.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** An engine's files, in memory. The next engine gets them through their stored form. */
final class Disk implements EngineDisk {
  boolean full;

  private final Rig rig;
  private final Host host;
  private final Path ports;
  private Map<ResourceOwner, OrderWithEarlierPlans> orders = new LinkedHashMap<>();
  private Map<ResourceOwner, PersistentAssignmentState> memories = new HashMap<>();
  private Map<ResourceOwner, AssignmentDataRecord> data = new HashMap<>();
  private Map<String, JobJournal> jobs = new TreeMap<>();
  private EngineDisk.Ledger ledger;
  private DataJournal dataJournal;
  private List<DemandsOnProvider> demands = List.of();
  private List<CredentialWrittenByHook> imprints = List.of();
  private List<TaskEntry> tasks = List.of();

  Disk(Rig rig, Host host, Path folder) {
    this.rig = rig;
    this.host = host;
    this.ports = folder.resolve(host.name + "-ports.json");
  }

  @Override
  public Optional<EngineDisk.Ledger> ledger() {
    return Optional.ofNullable(ledger);
  }

  @Override
  public List<Kept> assignments() {
    return orders.entrySet().stream()
        .map(each ->
            reread(
                new Kept(
                    each.getValue(),
                    memories.getOrDefault(each.getKey(), PersistentAssignmentState.EMPTY)),
                Kept.class))
        .toList();
  }

  /** The simulated mesh has no requests. */
  @Override
  public List<TrafficBaseline> baselines(ResourceOwner owner) {
    return List.of();
  }

  @Override
  public void saveBaselines(ResourceOwner owner, List<TrafficBaseline> baselines) {}

  @Override
  public List<DemandsOnProvider> demands() {
    return List.of(reread(demands, DemandsOnProvider[].class));
  }

  @Override
  public List<TaskEntry> tasks() {
    return List.of(reread(tasks, TaskEntry[].class));
  }

  @Override
  public void save(EngineDisk.Ledger next) throws IOException {
    write(() -> {
      rig.tell(witness -> witness.engineSaved(host.name, next));
      ledger = next;
    });
  }

  @Override
  public void save(OrderWithEarlierPlans next) throws IOException {
    write(() -> {
      rig.tell(witness -> witness.engineSaved(next.current()));
      orders.put(next.current().owner(), next);
    });
  }

  @Override
  public void save(ResourceOwner owner, PersistentAssignmentState memory) throws IOException {
    write(() -> memories.put(owner, memory));
  }

  @Override
  public void delete(ResourceOwner owner) throws IOException {
    write(() -> memories.remove(owner));
    write(() -> data.remove(owner));
    write(() -> orders.remove(owner));
  }

  @Override
  public Optional<AssignmentDataRecord> dataRecord(ResourceOwner owner) {
    return Optional.ofNullable(data.get(owner))
        .map(record -> reread(record, AssignmentDataRecord.class));
  }

  @Override
  public void save(AssignmentDataRecord record) throws IOException {
    write(() -> data.put(record.owner(), record));
  }

  @Override
  public void saveDemands(List<DemandsOnProvider> all) throws IOException {
    write(() -> demands = all);
  }

  @Override
  public void saveTasks(List<TaskEntry> entries) throws IOException {
    write(() -> tasks = entries);
  }

  @Override
  public List<CredentialWrittenByHook> imprints() {
    return List.of(
        reread(imprints.toArray(CredentialWrittenByHook[]::new), CredentialWrittenByHook[].class));
  }

  @Override
  public void saveWrittenValues(List<CredentialWrittenByHook> all) throws IOException {
    write(() -> imprints = all);
  }

  @Override
  public Optional<DataJournal> dataJournal() {
    return Optional.ofNullable(dataJournal).map(journal -> reread(journal, DataJournal.class));
  }

  @Override
  public void save(DataJournal journal) throws IOException {
    write(() -> dataJournal = journal);
  }

  @Override
  public List<JobJournal> jobJournals() {
    return jobs.values().stream().map(each -> reread(each, JobJournal.class)).toList();
  }

  @Override
  public void save(JobJournal journal) throws IOException {
    write(() -> jobs.put(journal.lease().owner() + journal.lease().service(), journal));
  }

  @Override
  public void deleteJobJournal(JobLease lease) throws IOException {
    write(() -> jobs.remove(lease.owner() + lease.service()));
  }

  @Override
  public PortAllocator portAllocator() {
    return new PortAllocator(ports);
  }

  /** Copies the files, and returns what puts that copy back. */
  Runnable snapshot() {
    Map<ResourceOwner, OrderWithEarlierPlans> oldOrders = new LinkedHashMap<>(orders);
    Map<ResourceOwner, PersistentAssignmentState> oldMemories = new HashMap<>(memories);
    Map<ResourceOwner, AssignmentDataRecord> oldData = new HashMap<>(data);
    EngineDisk.Ledger oldLedger = ledger;
    List<DemandsOnProvider> oldDemands = demands;
    List<CredentialWrittenByHook> oldImprints = imprints;
    List<TaskEntry> oldTasks = tasks;
    DataJournal oldJournal = dataJournal;
    Map<String, JobJournal> oldJobs = new TreeMap<>(jobs);
    return () -> {
      orders = new LinkedHashMap<>(oldOrders);
      memories = new HashMap<>(oldMemories);
      data = new HashMap<>(oldData);
      ledger = oldLedger;
      demands = oldDemands;
      imprints = oldImprints;
      tasks = oldTasks;
      dataJournal = oldJournal;
      jobs = new TreeMap<>(oldJobs);
    };
  }

  void loseLedger() {
    ledger = null;
  }

  private void write(Runnable change) throws IOException {
    host.engine().reach(Incarnation.Point.BEFORE_FILE_WRITE);
    if (full) {
      rig.trace.count("file write failed");
      throw new IOException("No space left on device");
    }
    change.run();
    host.engine().reach(Incarnation.Point.AFTER_FILE_WRITE);
  }

  private static <T> T reread(Object value, Class<T> type) {
    return Json.read(Json.bytes(value), type);
  }
}
