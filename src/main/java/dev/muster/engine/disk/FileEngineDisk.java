package dev.muster.engine.disk;

import dev.muster.engine.front.PortAllocator;
import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.reconcile.PersistentAssignmentState;
import dev.muster.model.Digests;
import dev.muster.model.ModuleId;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.plan.CredentialWrittenByHook;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.support.AgeKey;
import dev.muster.support.DataKey;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** An engine's state as files in one folder. What holds users' values is encrypted. */
public final class FileEngineDisk implements EngineDisk {
  private static final Logger LOG = LoggerFactory.getLogger(FileEngineDisk.class);
  private static final String ORDERS = ".orders";
  private static final String MEMORY = ".memory";
  private static final String DATA = ".data";
  private static final String TRAFFIC = ".traffic";
  private static final String JOB = ".job";

  private final Path ledger;
  private final Path assignments;
  private final Path demands;
  private final Path tasks;
  private final Path written;
  private final DataKey key;

  public FileEngineDisk(Path folder, AgeKey nodeKey) throws IOException {
    this.ledger = folder.resolve("ledger.json");
    this.assignments = SafeFiles.privateDirectory(folder.resolve("assignments"));
    this.demands = folder.resolve("demands");
    this.tasks = folder.resolve("tasks");
    this.written = folder.resolve("imprints");
    this.key = nodeKey.derive("engine files");
  }

  @Override
  public PortAllocator portAllocator() {
    return new PortAllocator(ledger.resolveSibling("ports.json"));
  }

  @Override
  public Optional<Ledger> ledger() throws IOException {
    try {
      return Optional.ofNullable(Json.readWhole(Files.readAllBytes(ledger), Ledger.class));
    } catch (NoSuchFileException firstStart) {
      return Optional.empty();
    } catch (JacksonException e) {
      LOG.error(
          "{} is damaged, and will be recreated: the controller has all that it held", ledger);
      return Optional.empty();
    }
  }

  @Override
  public List<Kept> assignments() throws IOException {
    List<Kept> kept = new ArrayList<>();
    try (Stream<Path> files = Files.list(assignments)) {
      for (Path file : files.filter(path -> path.toString().endsWith(ORDERS)).sorted().toList()) {
        read(file, OrderWithEarlierPlans.class)
            .ifPresent(orders -> {
              Path memory = fileOf(orders.current().owner(), MEMORY);
              kept.add(
                  new Kept(
                      orders,
                      read(memory, PersistentAssignmentState.class)
                          .orElse(PersistentAssignmentState.EMPTY)));
            });
      }
    }
    return kept;
  }

  @Override
  public void save(Ledger next) throws IOException {
    SafeFiles.write(ledger, Json.bytes(next));
  }

  @Override
  public void save(OrderWithEarlierPlans orders) throws IOException {
    SafeFiles.write(fileOf(orders.current().owner(), ORDERS), key.encryptJson(orders));
  }

  @Override
  public void save(ResourceOwner owner, PersistentAssignmentState memory) throws IOException {
    SafeFiles.write(fileOf(owner, MEMORY), key.encryptJson(memory));
  }

  @Override
  public void delete(ResourceOwner owner) throws IOException {
    Files.deleteIfExists(fileOf(owner, MEMORY));
    Files.deleteIfExists(fileOf(owner, DATA));
    Files.deleteIfExists(fileOf(owner, TRAFFIC));
    Files.deleteIfExists(fileOf(owner, ORDERS));
  }

  @Override
  public Optional<AssignmentDataRecord> dataRecord(ResourceOwner owner) {
    return read(fileOf(owner, DATA), AssignmentDataRecord.class);
  }

  @Override
  public void save(AssignmentDataRecord record) throws IOException {
    SafeFiles.write(fileOf(record.owner(), DATA), key.encryptJson(record));
  }

  @Override
  public List<TrafficBaseline> baselines(ResourceOwner owner) {
    return read(fileOf(owner, TRAFFIC), TrafficBaseline[].class).map(List::of).orElse(List.of());
  }

  @Override
  public void saveBaselines(ResourceOwner owner, List<TrafficBaseline> baselines)
      throws IOException {
    SafeFiles.write(fileOf(owner, TRAFFIC), key.encryptJson(baselines));
  }

  @Override
  public List<DemandsOnProvider> demands() {
    return read(demands, DemandsOnProvider[].class).map(List::of).orElse(List.of());
  }

  @Override
  public void saveDemands(List<DemandsOnProvider> all) throws IOException {
    SafeFiles.write(demands, key.encryptJson(all));
  }

  @Override
  public List<TaskEntry> tasks() {
    return read(tasks, TaskEntry[].class).map(List::of).orElse(List.of());
  }

  @Override
  public void saveTasks(List<TaskEntry> entries) throws IOException {
    SafeFiles.write(tasks, key.encryptJson(entries));
  }

  @Override
  public List<CredentialWrittenByHook> imprints() {
    return read(written, CredentialWrittenByHook[].class).map(List::of).orElse(List.of());
  }

  @Override
  public void saveWrittenValues(List<CredentialWrittenByHook> all) throws IOException {
    SafeFiles.write(written, key.encryptJson(all));
  }

  @Override
  public Optional<DataJournal> dataJournal() {
    return read(ledger.resolveSibling("data-jobs"), DataJournal.class);
  }

  @Override
  public void save(DataJournal journal) throws IOException {
    SafeFiles.write(ledger.resolveSibling("data-jobs"), key.encryptJson(journal));
  }

  @Override
  public List<JobJournal> jobJournals() throws IOException {
    try (Stream<Path> files = Files.list(assignments)) {
      return files
          .filter(path -> path.toString().endsWith(JOB))
          .sorted()
          .flatMap(file -> read(file, JobJournal.class).stream())
          .toList();
    }
  }

  @Override
  public void save(JobJournal journal) throws IOException {
    SafeFiles.write(fileOf(journal.lease()), key.encryptJson(journal));
  }

  @Override
  public void deleteJobJournal(JobLease lease) throws IOException {
    Files.deleteIfExists(fileOf(lease));
  }

  private Path fileOf(JobLease lease) {
    return fileOf(lease.owner(), "-" + Digests.ofParts(lease.service()).substring(0, 20) + JOB);
  }

  /** A damaged file affects only its module: its order is resent, and its replicas adopted. */
  private <T> Optional<T> read(Path file, Class<T> type) {
    try {
      return Optional.of(key.decryptJson(Files.readAllBytes(file), type));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException | ProblemException e) {
      LOG.error("cannot read {}: {}", file, Failures.reason(e));
      return Optional.empty();
    }
  }

  private Path fileOf(ResourceOwner owner, String suffix) {
    ModuleId module = owner.module();
    String id = Digests.ofParts(module.org(), module.name(), owner.installation()).substring(0, 20);
    return assignments.resolve(module.name() + "-" + id + suffix);
  }
}
