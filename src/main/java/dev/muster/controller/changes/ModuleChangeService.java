package dev.muster.controller.changes;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.MODULE_BUSY;
import static dev.muster.model.ProblemCode.SETTING_PENDING;

import dev.muster.controller.core.ChangeSignal;
import dev.muster.controller.nodes.NodeCalls;
import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.restore.WithheldModuleReleaser;
import dev.muster.controller.rollout.ChangeSubmission;
import dev.muster.controller.rollout.NodePreflightFindings;
import dev.muster.controller.secrets.SecretPoller;
import dev.muster.controller.state.ModuleWriter;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OperationRequest;
import dev.muster.model.view.UpRequest;
import dev.muster.store.Store;
import dev.muster.store.Tx;
import dev.muster.support.Randoms;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Applies operators' changes to modules. Each is planned twice by the same code: as a dry run whose
 * drafts the nodes check, and again in the transaction that stores it.
 */
public final class ModuleChangeService {
  /** If this many choices of nodes all object, the fault is in the module. */
  private static final int MAX_ROUNDS = 8;

  /** Plans the change in a transaction, given what the nodes have found. */
  private interface Planning
      extends BiFunction<Tx, NodePreflightFindings, ChangeSubmission.Planned> {}

  private final Store store;
  private final NodeRegistry registry;
  private final NodeCalls calls;
  private final ChangeSignal signal;
  private final Supplier<ClockReading> clock;
  private final SecretPoller poller;

  public ModuleChangeService(
      Store store,
      NodeRegistry registry,
      NodeCalls calls,
      ChangeSignal signal,
      Supplier<ClockReading> clock,
      SecretPoller poller) {
    this.poller = poller;
    this.store = store;
    this.registry = registry;
    this.calls = calls;
    this.signal = signal;
    this.clock = clock;
  }

  public ChangeResult up(String org, UpRequest request) {
    return poller.supplying(org, request, supplied -> upload(org, supplied));
  }

  private ChangeResult upload(String org, UpRequest request) {
    ModuleId module = new ModuleId(org, request.template().name());
    String installation = Randoms.id();
    DryRunAndOverrides consent = request.consent();
    Planning plan =
        (tx, survey) -> {
          Optional<WithheldModuleReleaser> release = release(tx, module, consent);
          ModuleState state = installed(tx, module, installation);
          ChangeSubmission submission = submission(tx, state, consent);
          try {
            return submission.propose(
                submission.upload(
                    request, survey, specs -> release.ifPresent(each -> each.keepSecrets(specs))));
          } catch (ProblemException e) {
            throw ProblemException.of(
                e.problems().stream()
                    .map(each ->
                        each.is(SETTING_PENDING)
                            ? each.withFixes(consent.retry("--converge"))
                            : each)
                    .toList());
          }
        };
    // Adopted projects change the drafts, so the nodes check those in a second round.
    NodePreflightFindings known =
        request.adopt() == null
            ? NodePreflightFindings.NONE
            : survey(plan, NodePreflightFindings.NONE);
    return submit(module, true, consent, plan, survey(plan, known));
  }

  public ChangeResult operate(ModuleId module, OperationRequest request) {
    ModuleOperation operation = request.operation();
    DryRunAndOverrides consent = request.consent();
    if (operation instanceof ModuleOperation.Cancel) {
      return finish(
          consent, tx -> submission(tx, StoredModuleFinder.load(tx, module), consent).cancel());
    }
    if (operation instanceof ModuleOperation.Promote) {
      return finish(
          consent, tx -> submission(tx, StoredModuleFinder.load(tx, module), consent).promote());
    }
    if (operation instanceof ModuleOperation.Down(boolean purge)
        && store.read(tx -> tx.restore().isWithheld(module) && isAbsent(tx, module))) {
      return finish(
          consent,
          tx ->
              release(tx, module, consent)
                  .orElseThrow(() -> StoredModuleFinder.unknown(tx, module))
                  .remove(purge, consent));
    }
    boolean sets =
        operation instanceof ModuleOperation.Set || operation instanceof ModuleOperation.Unset;
    if (sets && store.read(tx -> isAbsent(tx, module))) {
      return finish(
          consent,
          tx -> {
            if (!isAbsent(tx, module)) {
              throw Problem.of(MODULE_BUSY, module + " has just been stored")
                  .withHint("Try again.")
                  .exception();
            }
            List<String> stored =
                StoredModuleFinder.stored(tx, module.org()).stream()
                    .map(each -> each.module().name())
                    .toList();
            return submission(tx, installed(tx, module, Randoms.id()), consent)
                .storeEarlySettings(operation, stored);
          });
    }
    Planning plan =
        (tx, _) -> {
          release(tx, module, consent);
          ChangeSubmission submission =
              submission(tx, StoredModuleFinder.load(tx, module), consent);
          return submission.propose(submission.operation(operation));
        };
    // A change that only removes asks no node. One that may need something new is checked there.
    return switch (operation) {
      case ModuleOperation.Stop _,
          ModuleOperation.Down _,
          ModuleOperation.Unassign _,
          ModuleOperation.Promote _,
          ModuleOperation.Cancel _ ->
          finish(
              consent,
              tx -> plan.apply(tx, NodePreflightFindings.NONE).submit(NodePreflightFindings.NONE));
      case ModuleOperation.Start _,
          ModuleOperation.Restart _,
          ModuleOperation.Resume _,
          ModuleOperation.RotateGrant _ ->
          submit(module, false, consent, plan, NodePreflightFindings.NONE);
      case ModuleOperation.Assign _,
          ModuleOperation.Scale _,
          ModuleOperation.Rebalance _,
          ModuleOperation.Converge _,
          ModuleOperation.Rollback _,
          ModuleOperation.Set _,
          ModuleOperation.Unset _ ->
          submit(module, false, consent, plan, survey(plan, NodePreflightFindings.NONE));
    };
  }

  /** Stores a move or a restore. Data that is missing does not refuse it. */
  public ChangeResult transfer(
      ModuleId module,
      DryRunAndOverrides consent,
      BiFunction<Tx, ModuleState, RequestedChange.Transfer> change) {
    Planning plan =
        (tx, _) -> {
          release(tx, module, consent);
          ModuleState state = StoredModuleFinder.load(tx, module);
          RequestedChange.Transfer transfer = change.apply(tx, state);
          return submission(tx, state, consent).propose(transfer);
        };
    NodePreflightFindings survey =
        NodePreflightFindings.take(
            store.read(tx -> plan.apply(tx, NodePreflightFindings.NONE).questions()),
            calls,
            new TreeMap<>());
    return finish(consent, tx -> plan.apply(tx, survey).submit(survey));
  }

  private static boolean isAbsent(Tx tx, ModuleId module) {
    return tx.modules()
        .installation(module)
        .filter(each -> StoredModuleFinder.exists(tx, each))
        .isEmpty();
  }

  /** Has the nodes check the drafts. If a node that Muster chose objects, another is tried. */
  private NodePreflightFindings survey(Planning plan, NodePreflightFindings first) {
    record Round(SortedMap<String, NodeCallRequest.Survey> questions, List<String> picked) {}
    NodePreflightFindings survey = first;
    for (int left = MAX_ROUNDS; ; left--) {
      NodePreflightFindings known = survey;
      Round round =
          store.read(tx -> {
            ChangeSubmission.Planned planned = plan.apply(tx, known);
            return new Round(planned.questions(), planned.picked());
          });
      survey = NodePreflightFindings.take(round.questions(), calls, known.unfit());
      List<String> unfit =
          round.picked().stream().filter(survey.objections()::containsKey).toList();
      if (unfit.isEmpty() || left == 1) {
        return survey;
      }
      survey = survey.rulingOut(unfit);
    }
  }

  /** Stores a change that may start replicas, after the nodes have checked their data. */
  private ChangeResult submit(
      ModuleId module,
      boolean up,
      DryRunAndOverrides consent,
      Planning plan,
      NodePreflightFindings survey) {
    Function<Tx, ChangeResult> work = tx -> plan.apply(tx, survey).submit(survey);
    if (!store.read(tx -> hasWatchedData(tx, module))) {
      return finish(consent, work);
    }
    List<ModuleWorkload> drafts =
        store.read(tx -> plan.apply(tx, survey).questions()).values().stream()
            .map(NodeCallRequest.Survey::draft)
            .toList();
    DataPreflight data = new DataPreflight(calls, registry.fleet(), drafts, up, consent);
    if (data.foundNothing()) {
      return finish(consent, work);
    }
    // Any other refusal comes first, so that no data is given up for a change that is not made.
    NodePreflightFindings full =
        survey.equals(NodePreflightFindings.NONE) ? survey(plan, survey) : survey;
    ChangeOutcome rehearsed =
        store.read(tx -> plan.apply(tx, full).submit(full).checkedAgainst(consent)).outcome();
    List<Problem> warnings = data.settle(rehearsed != ChangeOutcome.UNCHANGED);
    ChangeResult result = finish(consent, work);
    if (result.outcome() == ChangeOutcome.UNCHANGED && !data.affectedServices().isEmpty()) {
      // These services would now start by themselves, but no gate would check the result.
      result =
          operate(
              module,
              new OperationRequest(new ModuleOperation.Restart(data.affectedServices()), consent));
    }
    return result.plusWarnings(warnings);
  }

  private boolean hasWatchedData(Tx tx, ModuleId module) {
    NodeStatesSnapshot fleet = registry.fleet();
    return tx.modules().installation(module).stream()
        .flatMap(installation ->
            tx.assignments().marks(installation).stream()
                .map(mark ->
                    new ResourceOwner(tx.mesh().id(), mark.node(), module, installation.id())))
        .anyMatch(owner -> DataPreflight.canAnswer(fleet, owner));
  }

  private ChangeResult finish(DryRunAndOverrides consent, Function<Tx, ChangeResult> work) {
    Function<Tx, ChangeResult> checked = tx -> work.apply(tx).checkedAgainst(consent);
    if (consent.dryRun()) {
      return store.read(checked);
    }
    ChangeResult result = store.write(checked);
    signal.changedAndWake();
    return result;
  }

  /** Loads the module or starts a new installation. An unfinished purge keeps its tombstones. */
  private ModuleState installed(Tx tx, ModuleId module, String newId) {
    StoredModuleFinder.knownOrg(tx, module.org());
    Optional<ModuleState> known = tx.modules().installation(module).map(tx.modules()::load);
    Optional<Deployment> purge = known.flatMap(ModuleState::active).filter(Deployment::purges);
    if (known.isPresent() && purge.isEmpty()) {
      return known.get();
    }
    int deployments = 0;
    if (known.isPresent()) {
      Instant now = clock.get().wall();
      ModuleState old = known.get();
      List<Deployment> ended =
          old.deployments().stream().map(each -> each.at(DeploymentStage.SUPERSEDED, now)).toList();
      tx.modules().save(old, new ModuleState(old.installation(), old.assignments(), ended, null));
      deployments = ModuleWriter.forget(tx, old.installation(), now).deployments();
    }
    Installation fresh = Installation.empty(module, newId, deployments);
    tx.modules().save(fresh);
    return ModuleState.of(fresh);
  }

  private Optional<WithheldModuleReleaser> release(
      Tx tx, ModuleId module, DryRunAndOverrides consent) {
    return WithheldModuleReleaser.release(
        tx, module, consent, registry.fleet(), clock.get().wall());
  }

  private ChangeSubmission submission(Tx tx, ModuleState state, DryRunAndOverrides consent) {
    return new ChangeSubmission(tx, state, registry.fleet(), consent, clock.get().wall());
  }
}
