package dev.muster.engine.disk;

import dev.muster.engine.front.PortAllocator;
import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.reconcile.PersistentAssignmentState;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.NodeDataPlan;
import dev.muster.model.data.NodeDataReport;
import dev.muster.model.jobs.JobLease;
import dev.muster.model.plan.CredentialWrittenByHook;
import dev.muster.model.plan.DemandsOnProvider;
import dev.muster.model.plan.PlanPosition;
import dev.muster.model.report.TaskResult;
import dev.muster.model.spec.RuntimeKind;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What an engine keeps across its own restarts and its machine's. */
public interface EngineDisk {
  /**
   * The engine's own record.
   *
   * @param run rises with each start
   * @param boot identifies the machine's boot
   * @param position of the newest plan taken
   * @param stockFor the key for which that plan asks for an inventory, if any
   */
  record Ledger(long run, String boot, PlanPosition position, @Nullable String stockFor) {}

  /** One assignment. */
  record Kept(OrderWithEarlierPlans orders, PersistentAssignmentState memory) {}

  /**
   * One task in the journal.
   *
   * @param site null once the task is certain not to be running
   */
  record TaskEntry(TaskResult result, @Nullable TaskSite site) {}

  /** Where a task was started. */
  record TaskSite(ResourceOwner owner, String service, RuntimeKind runtime) {}

  /** The node's work on data, and how it has gone. */
  record DataJournal(NodeDataPlan plan, NodeDataReport report) {}

  Optional<Ledger> ledger() throws IOException;

  void save(Ledger ledger) throws IOException;

  List<Kept> assignments() throws IOException;

  void save(OrderWithEarlierPlans orders) throws IOException;

  void save(ResourceOwner owner, PersistentAssignmentState memory) throws IOException;

  Optional<AssignmentDataRecord> dataRecord(ResourceOwner owner);

  void save(AssignmentDataRecord record) throws IOException;

  List<TrafficBaseline> baselines(ResourceOwner owner);

  void saveBaselines(ResourceOwner owner, List<TrafficBaseline> baselines) throws IOException;

  void delete(ResourceOwner owner) throws IOException;

  List<DemandsOnProvider> demands() throws IOException;

  void saveDemands(List<DemandsOnProvider> demands) throws IOException;

  List<TaskEntry> tasks() throws IOException;

  void saveTasks(List<TaskEntry> entries) throws IOException;

  List<CredentialWrittenByHook> imprints();

  void saveWrittenValues(List<CredentialWrittenByHook> imprints) throws IOException;

  Optional<DataJournal> dataJournal();

  void save(DataJournal journal) throws IOException;

  List<JobJournal> jobJournals() throws IOException;

  void save(JobJournal journal) throws IOException;

  void deleteJobJournal(JobLease lease) throws IOException;

  PortAllocator portAllocator();
}
