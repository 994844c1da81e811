package dev.muster.controller.data;

import static dev.muster.model.ProblemCode.CONSUMER_RUNNING;
import static dev.muster.model.ProblemCode.MODULE_DOWN;
import static dev.muster.model.ProblemCode.NO_SUCH_DATA;
import static dev.muster.model.ProblemCode.OUTCOME_UNKNOWN;
import static java.util.Objects.requireNonNull;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.CachingOtherModulesLookup;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.data.DataDocuments;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.DataRun;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.data.Snapshot;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.ModuleState;
import dev.muster.model.wiring.Grant;
import dev.muster.planner.data.ModuleData;
import dev.muster.planner.data.SnapshotChoice;
import dev.muster.planner.wiring.links.LastDeployedProvision;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.support.Randoms;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Starts the work on data that needs no deployment, and says how it has gone. */
public record DataRuns(
    Store store,
    NodeRegistry registry,
    ChangeSignal signal,
    RepositoryAdmin repositories,
    Supplier<ClockReading> clock) {
  private static final Duration LONG_POLL = Duration.ofSeconds(5);

  public DataDocuments.DataRunResult backUp(ModuleId module, DataDocuments.TakeSnapshot request) {
    return start(
        module,
        "the backup",
        request.dryRun(),
        (tx, state) -> {
          RepositoryAccess access =
              tx.data().access(RepositoryAdmin.forModule(tx, module, request.repository()), module);
          return new ModuleData(state, registry.fleet())
              .ordersOrRefuse().stream()
                  .map(order ->
                      new DataJob(
                          Randoms.id(),
                          order.owner(),
                          new DataJob.BackUp(access, Snapshot.Reason.REQUEST)))
                  .toList();
        });
  }

  public DataDocuments.DataRunResult verify(
      ModuleId module, DataDocuments.VerifySnapshots request) {
    DataDocuments.Snapshots all = repositories.snapshots(module, request.repository());
    return start(
        module,
        "the verification",
        request.dryRun(),
        (tx, state) ->
            choose(tx, state, all, request.snapshots(), SnapshotChoice.Purpose.VERIFY).stream()
                .map(each -> job(tx, state, all, each, DataJob.Verify::new))
                .toList());
  }

  /** Gives one consumer the database that it had, and leaves the provider's other data alone. */
  public DataDocuments.DataRunResult restoreConsumer(
      ModuleId provider, DataDocuments.RestoreConsumer request) {
    DataDocuments.Snapshots all = repositories.snapshots(provider, request.repository());
    ModuleId consumer = new ModuleId(provider.org(), request.consumer());
    return start(
        provider,
        "the restore of " + consumer.name() + "'s data",
        request.dryRun(),
        (tx, state) -> {
          ModuleState user = StoredModuleFinder.load(tx, consumer);
          if (!request.dryRun()
              && user.running().stream()
                  .anyMatch(each ->
                      !each.passed()
                          || each.order().services().values().stream()
                              .anyMatch(ServicePlan::runs))) {
            throw Problem.of(
                    CONSUMER_RUNNING,
                    consumer + " runs, and would write to data that is being replaced")
                .withFixes(consumer.command("stop"))
                .exception();
          }
          List<DataJob> jobs = new ArrayList<>();
          List<SnapshotChoice.Chosen> chosen =
              choose(tx, state, all, request.snapshots(), SnapshotChoice.Purpose.RESTORE);
          for (Grant grant : tx.wiring().grantsOf(consumer)) {
            LastDeployedProvision provided =
                new LastDeployedProvision(
                    grant.provider(),
                    grant.provision(),
                    new CachingOtherModulesLookup(tx, registry.fleet()));
            if (grant.provider().module().equals(provider)
                && !grant.purge()
                && provided.restoresGrants()) {
              String service = requireNonNull(provided.expected().service());
              chosen.stream()
                  .filter(each ->
                      grant.provider().node().equals(each.node())
                          && each.services().contains(service))
                  .forEach(each ->
                      jobs.add(
                          job(
                              tx,
                              state,
                              all,
                              each,
                              (from, updates) ->
                                  new DataJob.RestoreGrant(from, updates, service, grant.name()))));
            }
          }
          if (jobs.isEmpty()) {
            throw Problem.of(
                    NO_SUCH_DATA,
                    provider + " has nothing of " + consumer + " that it can restore alone")
                .withHint(
                    "That needs a grant, and `grants: true` in the provider's `x-muster.backup`.")
                .exception();
          }
          return jobs;
        });
  }

  /** It waits briefly for a run that has not ended. */
  public DataDocuments.DataRunResult result(ModuleId module, String id) {
    long cursor = signal.cursor();
    if (!find(module, id).open().isEmpty()) {
      signal.await(cursor, LONG_POLL);
    }
    return view(find(module, id));
  }

  private DataRun find(ModuleId module, String id) {
    return store.query(tx -> tx.data().runs()).stream()
        .filter(run -> run.id().equals(id) && run.module().equals(module))
        .findFirst()
        .orElseThrow(() ->
            Problem.of(OUTCOME_UNKNOWN, "the controller no longer knows of that work on " + module)
                .withFixes(module.command("data snapshots"))
                .exception());
  }

  private List<SnapshotChoice.Chosen> choose(
      Tx tx,
      ModuleState state,
      DataDocuments.Snapshots all,
      List<String> ids,
      SnapshotChoice.Purpose purpose) {
    List<SnapshotChoice.Chosen> chosen =
        new SnapshotChoice(state, specOf(tx, state), all.snapshots()).choose(ids, purpose);
    if (chosen.stream()
        .anyMatch(each -> each.node() == null || !state.assignments().containsKey(each.node()))) {
      throw Problem.of(
              MODULE_DOWN, "the services of that snapshot run on no node, where it could be opened")
          .withFixes(state.id().command("data restore"))
          .exception();
    }
    return chosen;
  }

  private DataJob job(
      Tx tx,
      ModuleState state,
      DataDocuments.Snapshots all,
      SnapshotChoice.Chosen chosen,
      BiFunction<DataJob.Stored, List<DataJob.SecretUpdate>, DataJob.Work> work) {
    Order order = requireNonNull(state.assignments().get(requireNonNull(chosen.node()))).order();
    SortedMap<String, Snapshot.Service> here = new TreeMap<>(chosen.snapshot().services());
    here.keySet().retainAll(chosen.services());
    RepositoryAccess access =
        tx.data()
            .access(
                StoredModuleFinder.repository(tx, state.id().org(), all.repository()), state.id());
    return new DataJob(
        Randoms.id(),
        order.owner(),
        work.apply(
            new DataJob.Stored(access, chosen.snapshot().withServices(here)),
            RestoreHookFinder.of(
                tx, specOf(tx, state), order.workload(), chosen.snapshot().secrets())));
  }

  private ModuleSpec specOf(Tx tx, ModuleState state) {
    return ModuleContextFactory.of(tx, state.installation(), registry.fleet())
        .renderer()
        .spec(state.installation().inputs());
  }

  private DataDocuments.DataRunResult start(
      ModuleId module,
      String what,
      boolean dryRun,
      BiFunction<Tx, ModuleState, List<DataJob>> plan) {
    DataRun run =
        store.write(tx -> {
          ModuleState state = StoredModuleFinder.load(tx, module);
          ProblemException.throwIfAny(state.busyWithData().stream().toList());
          List<DataJob> jobs = plan.apply(tx, state);
          jobs.forEach(job -> ModuleData.requireAble(registry.fleet().node(job.owner().node())));
          DataRun planned =
              new DataRun(Randoms.id(), module, what, jobs, List.of(), clock.get().wall());
          if (!dryRun) {
            tx.data().save(planned);
          }
          return planned;
        });
    signal.changedAndWake();
    DataDocuments.DataRunResult result = view(run);
    return dryRun
        ? new DataDocuments.DataRunResult(
            ChangeOutcome.PLANNED, run.id(), List.of(), result.read(), List.of())
        : result;
  }

  private static DataDocuments.DataRunResult view(DataRun run) {
    return new DataDocuments.DataRunResult(
        run.outcome(),
        run.id(),
        run.results().stream().flatMap(each -> Stream.ofNullable(each.snapshot())).toList(),
        run.jobs().stream()
            .flatMap(job ->
                switch (job.work()) {
                  case DataJob.Verify verify -> Stream.of(verify.from().snapshot());
                  case DataJob.RestoreGrant grant -> Stream.of(grant.from().snapshot());
                  default -> Stream.<Snapshot>empty();
                })
            .toList(),
        run.problems());
  }
}
