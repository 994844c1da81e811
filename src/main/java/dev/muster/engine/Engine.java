package dev.muster.engine;

import dev.muster.engine.backup.DataJobRunner;
import dev.muster.engine.backup.DataJobWorker;
import dev.muster.engine.data.DataLossGuard;
import dev.muster.engine.data.DataLossPoller;
import dev.muster.engine.data.DataRequestHandler;
import dev.muster.engine.disk.EngineDisk;
import dev.muster.engine.disk.EngineDisk.Ledger;
import dev.muster.engine.front.FrontedPortManager;
import dev.muster.engine.jobs.JobRunner;
import dev.muster.engine.jobs.RunActions;
import dev.muster.engine.probe.Prober;
import dev.muster.engine.reconcile.Action;
import dev.muster.engine.reconcile.ObservedState;
import dev.muster.engine.reconcile.OrderWithEarlierPlans;
import dev.muster.engine.reconcile.ReconcileResult;
import dev.muster.engine.runtime.AssignmentPortsState;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.RuntimeSnapshot;
import dev.muster.engine.serve.RequestServer;
import dev.muster.engine.supplies.ControllerClient;
import dev.muster.engine.supplies.ImageJobRunner;
import dev.muster.engine.supplies.WorkloadPreparer;
import dev.muster.engine.tasks.AppliedValueStore;
import dev.muster.engine.tasks.ModuleTaskRunner;
import dev.muster.engine.tasks.ProviderApplyAndQueryRunner;
import dev.muster.engine.traffic.TrafficMeter;
import dev.muster.engine.usage.UsageRecorder;
import dev.muster.link.Message;
import dev.muster.link.RequestReplyCalls;
import dev.muster.link.Uplink;
import dev.muster.link.stream.StreamConnector;
import dev.muster.model.Bytes;
import dev.muster.model.ClockReading;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.PlanPosition;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.MessageSequenceStamp;
import dev.muster.model.report.NodeReport.Rejection;
import dev.muster.model.report.TaskResult;
import dev.muster.model.spec.RuntimeKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One node's loop. Each pass takes the newest plan, reconciles every assignment with what the
 * runtimes show, and reports. It needs no controller to keep its last plan running.
 */
public final class Engine {
  private static final Logger LOG = LoggerFactory.getLogger(Engine.class);

  private final NodeRuntimes runtimes;
  private final Runnable wake;
  private final RequestReplyCalls calls;
  private final ControllerClient controller;
  private final Executor executor;
  private final WorkloadPreparer preparer;
  private final ActionRunner actions;
  private final Prober prober;
  private final ImageJobRunner jobs;
  private final ModuleTaskRunner tasks;
  private final ConsumerDemandStore demands;
  private final AppliedValueStore written;
  private final RestoreInventory restoreInventory;
  private final ProviderApplyAndQueryRunner commands;
  private final FrontedPortManager ports;
  private final NodeReporter reporter;
  private final TrafficMeter.Tools meterTools;
  private final Map<ResourceOwner, TrafficMeter> meters = new HashMap<>();
  private final UsageRecorder usage;
  private final DataLossGuard data;
  private final DataLossPoller dataPoller;
  private final DataJobRunner dataJobs;
  private final JobRunner scheduled;
  private final Set<ResourceOwner> dataDeleted = ConcurrentHashMap.newKeySet();
  private final Queue<Map.Entry<ResourceOwner, List<PersistentDataItem>>> dataGivenUp =
      new ConcurrentLinkedQueue<>();
  private final Queue<Message> inbox = new ConcurrentLinkedQueue<>();
  private final LocalAssignments assignments;
  private final ReportDelay reportDelay;
  private final PlanReceiver plans;
  private @Nullable List<Object> toldUpkeep;

  /**
   * Resumes from the state that the last run stored.
   *
   * @param executor runs whatever may block
   * @param wake asks for a pass
   * @param boot identifies this boot of the machine
   */
  public Engine(
      NodeIdentity identity,
      EngineDisk disk,
      NodeRuntimes runtimes,
      Uplink link,
      StreamConnector streams,
      Executor executor,
      Runnable wake,
      String boot,
      ClockReading now)
      throws IOException {
    this.runtimes = runtimes;
    this.wake = wake;
    this.executor = executor;
    this.reportDelay = new ReportDelay(now.millis());

    Ledger last = disk.ledger().orElse(new Ledger(0, boot, PlanPosition.NONE, null));
    assignments = new LocalAssignments(identity, disk, !last.boot().equals(boot), now.millis());
    // Using the clock keeps the run number rising even if these files were restored.
    Ledger ledger =
        new Ledger(
            Math.max(last.run() + 1, now.wall().toEpochMilli()),
            boot,
            last.position(),
            last.stockFor());
    disk.save(ledger);

    ports = new FrontedPortManager(runtimes, disk.portAllocator(), executor, wake);
    data = new DataLossGuard(disk, runtimes, assignments::ordersOf, boot, wake);
    data.setTime(now.wall());
    assignments.inOrder().forEach(each -> data.track(each.owner(), each.memory().data()));
    dataPoller = new DataLossPoller(data, executor, wake);
    DataRequestHandler dataRequests =
        new DataRequestHandler(
            data,
            runtimes,
            assignments::ordersOf,
            this::repair,
            owner -> {
              dataDeleted.add(owner);
              wake.run();
            },
            (owner, items) -> dataGivenUp.add(Map.entry(owner, items)));
    usage = new UsageRecorder(runtimes, executor, now.millis());
    calls =
        new RequestReplyCalls(
            (_, message) -> link.send(message),
            new RequestServer(
                identity.opener(),
                streams,
                runtimes,
                ports,
                assignments::ordersOf,
                data,
                dataRequests,
                usage,
                this::prepare));

    controller = new ControllerClient(calls, streams, identity.opener());
    preparer = new WorkloadPreparer(runtimes, controller, ports, data);
    runtimes.dataTools().connect(controller::open);
    dataJobs =
        new DataJobRunner(
            disk,
            new DataJobWorker(runtimes.dataTools(), data, assignments::ordersOf, preparer::fetch),
            executor,
            wake);
    actions = new ActionRunner(runtimes, preparer, data, executor, wake);
    scheduled =
        new JobRunner(disk, new RunActions(runtimes, data, preparer::repair, executor, wake));
    prober = new Prober(runtimes, executor, wake);
    jobs = new ImageJobRunner(runtimes.images(), controller, executor, wake);
    written = new AppliedValueStore(disk);
    tasks = new ModuleTaskRunner(disk, written, runtimes, assignments::ordersOf, executor, wake);
    demands = new ConsumerDemandStore(disk);
    restoreInventory = new RestoreInventory(demands, written, runtimes);
    commands = new ProviderApplyAndQueryRunner(runtimes, executor, wake);
    plans =
        new PlanReceiver(
            identity,
            disk,
            ledger,
            assignments,
            new PlanReceiver.Takers(
                runtimes.network(),
                demands,
                scheduled,
                dataJobs,
                jobs,
                tasks,
                this::forgetRemoved));
    reporter = new NodeReporter(link, ledger.run());
    meterTools = new TrafficMeter.Tools(runtimes.front(), disk, link, usage::count, executor, wake);
  }

  public ControllerClient controller() {
    return controller;
  }

  /** Takes a message from the link. It never blocks. */
  public void receive(Message message) {
    if (message instanceof Message.Frame frame) {
      calls.accept(ControllerClient.CONTROLLER, frame);
    } else {
      inbox.add(message);
      wake.run();
    }
  }

  public long step(ClockReading now) {
    data.setTime(now.wall());
    usage.step(now.millis());
    for (var lost = dataGivenUp.poll(); lost != null; lost = dataGivenUp.poll()) {
      assignments.rerunJobs(lost.getKey(), lost.getValue(), now.millis());
    }
    for (Message message = inbox.poll(); message != null; message = inbox.poll()) {
      switch (message) {
        case Message.Plan plan -> {
          plans.take(plan);
          reporter.requestReport();
        }
        case Message.Poll poll -> answer(poll);
        case Message.RunsStored stored -> scheduled.confirm(stored.receipts(), stored.missing());
        case Message.Prefetch(Bytes sealed) ->
            executor.execute(() -> preparer.prefetch(plans.open(sealed, ModuleWorkload.class)));
        default ->
            LOG.warn("dropped a {}, which is not for engines", message.getClass().getSimpleName());
      }
    }
    // Results are collected first, so that the snapshot is never older than a result.
    List<AssignmentRuntimeState> held = assignments.inOrder();
    held.forEach(AssignmentRuntimeState::collectResults);
    scheduled.collectResults();
    RuntimeSnapshot snapshot = RuntimeSnapshot.at(runtimes);

    long due = Math.min(calls.step(now), tasks.step(snapshot, now.millis()));
    List<ReconcileResult> decisions = new ArrayList<>();
    prober.beginPass();
    commands.beginPass();
    ports.beginPass(!snapshot.blind().containsKey(RuntimeKind.DOCKER));
    List<Rejection> rejections = new ArrayList<>(plans.rejected());
    for (AssignmentRuntimeState assignment : held) {
      try {
        ReconcileResult decision = reconcile(assignment, snapshot, now.millis());
        due = Math.min(due, maintain(assignment, decision, now.millis()));
        decisions.add(decision);
      } catch (RuntimeException e) {
        rejections.add(
            plans.reject(
                assignment.owner(), assignment.orders().current().generation(), "carry out", e));
      }
    }
    tellUpkeep(held);
    due = Math.min(due, Math.min(prober.endPass(), commands.endPass()));

    due =
        Math.min(
            due,
            dataJobs.step(
                snapshot,
                owner -> decisions.stream().anyMatch(each -> each.isSettled(owner)),
                now));
    due =
        Math.min(
            due,
            scheduled.step(
                snapshot,
                owner -> assignments.ordersOf(owner).map(OrderWithEarlierPlans::current),
                decisions,
                now));
    long silentUntil = reportDelay.dueAt(held, decisions, now.millis());
    if (now.millis() < silentUntil) {
      return Math.min(due, silentUntil);
    }

    Bytes forRestore = restoreInventory.sealedFor(plans.ledger().stockFor(), held, snapshot);
    List<TaskResult> results =
        Stream.concat(tasks.results().stream(), commands.results().stream()).toList();
    NodeReporter.Inventory inventory =
        new NodeReporter.Inventory(
            plans.ledger().position(),
            plans.trouble(),
            rejections,
            decisions.stream()
                .map(ReconcileResult::progress)
                .map(each ->
                    each.withDataReport(
                        dataJobs.withRestoreFixes(each.owner(), data.report(each.owner()))))
                .toList(),
            assignments.missingFor(snapshot),
            jobs.reports(),
            results,
            forRestore,
            runtimes.capacity(snapshot.blind().keySet()),
            runtimes.network().report(),
            dataJobs.report(),
            scheduled.report(held.stream().map(each -> each.orders().current()).toList()));
    return Math.min(
        due,
        reporter.step(inventory, decisions.stream().map(ReconcileResult::health).toList(), now));
  }

  private long maintain(AssignmentRuntimeState assignment, ReconcileResult decision, long now) {
    long due =
        Math.min(
            decision.wakeAt(),
            meterOf(assignment.owner(), now)
                .step(assignment.orders().current(), decision.doors(), now));

    if (decision.health().unknown() == null) {
      due =
          Math.min(
              due, dataPoller.step(assignment.orders().current(), decision.memory().data(), now));
    }
    return Math.min(due, ports.keep(assignment.owner(), decision.doors(), decision.ingress(), now));
  }

  /** Comparing whole orders in each pass would be slow, so their generations stand for them. */
  private void tellUpkeep(List<AssignmentRuntimeState> held) {
    List<Object> state =
        held.stream()
            .<Object>map(each ->
                List.of(each.owner(), each.orders().current().generation(), each.hasPassed()))
            .toList();
    if (!state.equals(toldUpkeep)) {
      toldUpkeep = state;
      runtimes
          .upkeep()
          .follow(
              held.stream()
                  .collect(
                      Collectors.toMap(
                          each -> each.orders().current().workload(),
                          AssignmentRuntimeState::hasPassed)));
    }
  }

  private TrafficMeter meterOf(ResourceOwner owner, long now) {
    return meters.computeIfAbsent(owner, _ -> new TrafficMeter(owner, meterTools, now));
  }

  private void answer(Message.Poll poll) {
    MessageSequenceStamp received = poll.heard();
    if (received != null && reporter.isBehind(received)) {
      LOG.warn("this node's files are older than its last report to the controller");
      plans.beginRun(received.run() + 1);
      reporter.beginRun(plans.ledger().run());
    }
    reporter.requestReport();
  }

  private ServicePlan prepare(NodeCallRequest.RunOnce run) {
    return preparer.prepare(run);
  }

  private void repair(ModuleWorkload workload) {
    preparer.repair(workload);
  }

  private ReconcileResult reconcile(
      AssignmentRuntimeState assignment, RuntimeSnapshot snapshot, long now) {
    ResourceOwner owner = assignment.owner();
    data.track(owner, assignment.memory().data());
    if (dataDeleted.remove(owner)) {
      assignment.track(actions.start(new Action.ListData(owner, assignment.memory().runtimes())));
    }
    ObservedState observed =
        assignment
            .observe(snapshot, runtimes, scheduled.busy(owner, snapshot))
            .withErrors(meterOf(owner, now).failures(assignment.orders().current(), now));
    AssignmentPortsState traffic =
        ports.traffic(
            owner,
            demands.of(owner).openings(),
            commands.unbriefed(demands.of(owner), observed, now),
            now);
    ReconcileResult decision =
        assignment.decide(observed, traffic, prober, runtimes.dataTools()::wasJustFrozen, now);
    commands.step(demands.of(owner), assignment.orders(), decision.memory(), observed, now);
    assignments.saveMemory(assignment);
    Optional.ofNullable(decision.targets())
        .ifPresent(targets -> runtimes.network().keep(owner, targets));
    decision
        .actions()
        .forEach(action -> assignment.track(actions.start(scheduled.sparingRuns(action))));
    return decision;
  }

  /** Drops only finished removals. Any other assignment that the plan lacks keeps running. */
  private void forgetRemoved(Set<ResourceOwner> planned) throws IOException {
    for (AssignmentRuntimeState assignment : assignments.inOrder()) {
      ResourceOwner owner = assignment.owner();
      if (!planned.contains(owner)
          && assignment.hasLeftNothing()
          && data.report(owner).copies().isEmpty()
          && runtimes.front().listeners(owner).isEmpty()
          && runtimes.firewall().kept(owner).isEmpty()) {
        ports.forget(owner);
        meters.remove(owner);
        written.forget(owner);
        assignments.forget(owner);
        data.untrack(owner);
        dataPoller.forget(owner);
      }
    }
  }
}
