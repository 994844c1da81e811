package dev.muster.controller.rollout;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.BACKUP_FAILED;
import static dev.muster.model.ProblemCode.BUNDLE_MISSING;
import static dev.muster.model.ProblemCode.MODULE_NOT_STORED;
import static dev.muster.model.ProblemCode.NO_CANARY;
import static dev.muster.model.ProblemCode.NO_SUCH_MODULE;
import static java.util.Objects.requireNonNullElse;

import dev.muster.controller.secrets.RotateHookPreview;
import dev.muster.controller.secrets.SecretVersionSelector;
import dev.muster.controller.state.BundleRetention;
import dev.muster.controller.state.ChangedFiles;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.controller.state.ModuleWriter;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.controller.state.WiringUpdater;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Suggestions;
import dev.muster.model.plan.ImageRequest;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.source.SettingValues;
import dev.muster.model.spec.SecretSpec;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.ModuleVersion;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentDetail;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.UpRequest;
import dev.muster.planner.admission.Admission;
import dev.muster.planner.admission.InputsDiff;
import dev.muster.planner.admission.OperationPlanner;
import dev.muster.planner.admission.PlacementWarnings;
import dev.muster.planner.admission.PlannedChange;
import dev.muster.planner.admission.ReusableImageFinder;
import dev.muster.planner.admission.UpPlanner;
import dev.muster.planner.adoption.AdoptionPlanner;
import dev.muster.planner.adoption.ComposeProjectCheck;
import dev.muster.planner.health.AssignmentViews;
import dev.muster.planner.jobs.NextRuns;
import dev.muster.planner.limits.OrgRestrictions;
import dev.muster.planner.placement.ResourceReservations;
import dev.muster.planner.placement.SpreadScheduler;
import dev.muster.planner.rollout.ModuleStateTransition;
import dev.muster.planner.rollout.Rollout;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.store.Tx;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Plans and stores one change to one module, within one transaction. */
public final class ChangeSubmission {
  private final Tx tx;
  private final ModuleState state;
  private final ModuleId module;
  private final ModulePlanningContext context;
  private final DryRunAndOverrides consent;
  private final Instant now;

  public ChangeSubmission(
      Tx tx, ModuleState state, NodeStatesSnapshot fleet, DryRunAndOverrides consent, Instant now) {
    this.tx = tx;
    this.state = state;
    this.module = state.id();
    this.context = ModuleContextFactory.of(tx, state.installation(), fleet);
    this.consent = consent;
    this.now = now;
  }

  /** Stores the version and the secrets of an {@code up}. An equal value adds no version. */
  public RequestedChange upload(
      UpRequest request,
      NodePreflightFindings survey,
      Consumer<SortedMap<String, SecretSpec>> beforeSecrets) {
    for (String hash : request.template().bundles().values()) {
      if (!consent.dryRun() && tx.bundles().find(module.org(), hash).isEmpty()) {
        throw Problem.of(BUNDLE_MISSING, "bundle " + hash + " has not been uploaded")
            .withHint("Try again.")
            .exception();
      }
    }

    // The folder's path cannot be verified, so an org without host access gets copies.
    String origin = context.meshView().org(module.org()).allowHost() ? request.origin() : null;
    int version =
        tx.versions().add(module, new ModuleVersion(request.template(), request.logins(), origin));
    RequestedChange.Up up =
        new UpPlanner(
                state,
                context,
                request,
                () -> context.meshView().occupancy(module).objecting(survey.unfit()))
            .change(
                version,
                specs -> {
                  beforeSecrets.accept(specs);
                  return new SecretVersionSelector(tx, module, context.fleet(), consent, now)
                      .versions(specs, request.secrets());
                },
                survey.images(),
                survey.stale());
    return new AdoptionPlanner(state, context).adopting(up, request.adopt(), survey.projects());
  }

  public RequestedChange operation(ModuleOperation operation) {
    return new OperationPlanner(state, context)
        .change(operation, () -> tx.deployments().history(module));
  }

  /** Settings for a module that has not been stored yet wait for its first {@code up}. */
  public ChangeResult storeEarlySettings(ModuleOperation operation, List<String> stored) {
    Optional<String> meant = Suggestions.nearest(module.name(), stored);
    if (meant.isPresent()
        && !consent.forces(NO_SUCH_MODULE)
        && state.installation().inputs().settings().equals(SettingValues.NONE)) {
      String hint =
          "Did you mean " + meant.get() + "? To keep values for a module that is yet to come:";
      Problem unknown = Suggestions.unknown(NO_SUCH_MODULE, module.name(), stored).withHint(hint);
      throw consent.offer(unknown).exception();
    }
    Installation installation = state.installation();
    tx.modules()
        .save(
            installation.passing(InputsUpdater.apply(installation.inputs(), operation(operation))));
    String message = "there is no module " + module + " yet, so this waits for its first `up`";
    return ChangeResult.of(
            consent.dryRun() ? ChangeOutcome.PLANNED : ChangeOutcome.DONE, module, null)
        .plusWarnings(List.of(Problem.of(MODULE_NOT_STORED, message)));
  }

  public Planned propose(RequestedChange change) {
    ProblemException.throwIfAny(StoredModuleFinder.withheldRefusal(tx, module).stream().toList());
    // A move takes its bindings along, and has already been checked for that.
    if (!(change instanceof RequestedChange.Move || change instanceof RequestedChange.Transfer)) {
      WiringUpdater.admit(
          tx,
          context,
          change,
          SpreadScheduler.following(
              state,
              context,
              InputsUpdater.apply(InputsUpdater.projected(state), change),
              List.of(change)),
          consent);
    }
    PlannedChange proposal =
        new Admission(state, context, tx.claims().ofOthersThan(module), consent).propose(change);
    OrgRestrictions.enforce(context, proposal.inputs(), List.of(change));
    if (change instanceof RequestedChange.Rollback
        || (change instanceof RequestedChange.Transfer transfer && transfer.code() != null)) {
      BundleRetention.requireFiles(tx, module, proposal.drafts());
    }
    return new Planned(proposal);
  }

  public ChangeResult cancel() {
    if (state.isIdle()) {
      return ChangeResult.of(ChangeOutcome.UNCHANGED, module, null);
    }
    ModuleWriter.save(tx, state, Rollout.cancel(state, context, now), context, now);
    return accepted(state.deployments().getFirst())
        .withCancels(state.deployments().stream().map(ChangeSubmission::cancellation).toList());
  }

  private static ChangeResult.Cancellation cancellation(Deployment open) {
    return new ChangeResult.Cancellation(
        open.number(),
        open.cause(),
        switch (open.stage()) {
          case QUEUED, PREPARING -> ChangeResult.Cancellation.Effect.DROPPED;
          case ROLLING_BACK -> ChangeResult.Cancellation.Effect.HALTED;
          default -> ChangeResult.Cancellation.Effect.UNDONE;
        });
  }

  /** Repeating it waits for the same deployment. */
  public ChangeResult promote() {
    Deployment active =
        state
            .active()
            .filter(each -> each.canary().isPresent())
            .orElseThrow(() ->
                Problem.of(NO_CANARY, module + " has no canary to promote")
                    .withHint("It may have ended already:")
                    .withFixes(module.command("history"))
                    .exception());
    state
        .canary()
        .ifPresent(canary ->
            ModuleWriter.save(
                tx,
                state,
                Rollout.withCanary(
                    state, canary.withStage(CanaryProgress.Stage.PROMOTING), context, now),
                context,
                now));
    return accepted(active).withPromotes(active.number());
  }

  private ChangeResult accepted(Deployment deployment) {
    return consent.dryRun()
        ? ChangeResult.of(ChangeOutcome.PLANNED, module, null)
        : ChangeResult.of(ChangeOutcome.ACCEPTED, module, deployment.number());
  }

  /** A change that the planner has admitted. */
  public final class Planned {
    private final PlannedChange proposal;

    private Planned(PlannedChange proposal) {
      this.proposal = proposal;
    }

    /** The draft that each ready node should check. */
    public SortedMap<String, NodeCallRequest.Survey> questions() {
      DeploymentInputs inputs = proposal.inputs();
      SortedMap<String, List<ImageRequest>> images =
          proposal.change() instanceof RequestedChange.Up up
              ? ReusableImageFinder.questions(
                  InputsUpdater.projected(state), inputs, up.pull(), context)
              : new TreeMap<>();
      SortedMap<String, NodeCallRequest.Survey> questions = new TreeMap<>();
      for (ModuleWorkload draft : proposal.drafts()) {
        String node = draft.owner().node();

        if (context.fleet().node(node).isReady()) {
          questions.put(
              node,
              new NodeCallRequest.Survey(
                  draft,
                  images.getOrDefault(node, List.of()),
                  ComposeProjectCheck.concerns(state, context, draft),
                  proposal.change() instanceof RequestedChange.Rollback));
        }
      }
      return questions;
    }

    /** The nodes that Muster has just chosen, and could replace with others. */
    public List<String> picked() {
      SortedSet<String> before = InputsUpdater.projected(state).placement().nodes();
      return proposal.inputs().placement().nodes().stream()
          .filter(
              node -> proposal.inputs().placement().isMovableFrom(node) && !before.contains(node))
          .toList();
    }

    public ChangeResult submit(NodePreflightFindings survey) {
      ComposeProjectCheck review =
          new ComposeProjectCheck(
              state, context, proposal, requireNonNullElse(survey.projects(), new TreeMap<>()));
      // Reported first: a duplicate Compose project would also cause port and name conflicts.
      ProblemException.throwIfAny(review.refusals(consent));
      ProblemException.throwIfAny(context.renderer().located(proposal.inputs(), survey.problems()));
      List<Problem> placing =
          PlacementWarnings.of(
              state, proposal, context.fleet(), () -> tx.placement().loadOfOthersThan(module));
      List<DeploymentDetail.Difference> differences = differences();
      ChangeResult stored =
          store()
              .withDifferences(differences)
              .withPlan(
                  Stream.concat(
                          review.steps().stream(),
                          proposal.change() instanceof RequestedChange.Up
                              ? NextRuns.of(proposal.drafts(), now)
                              : Stream.empty())
                      .toList());
      if ((proposal.change() instanceof RequestedChange.Transfer transfer
              ? transfer.code()
              : proposal.change())
          instanceof RequestedChange.Rollback(DeploymentInputs to, Integer deployment)) {
        stored = stored.withRollbackTo(new ChangeResult.RollbackTarget(to.version(), deployment));
      }
      return RotateHookPreview.of(tx, module, proposal.inputs(), context.fleet())
          .addTo(stored)
          .plusWarnings(placing)
          .plusWarnings(review.warnings())
          .plusWarnings(proposal.warnings())
          .plusWarnings(context.renderer().located(proposal.inputs(), survey.warnings(consent)));
    }

    /** A damaged version is replaced all the same, with nothing to compare it with. */
    private List<DeploymentDetail.Difference> differences() {
      try {
        return proposal.changesSomething()
            ? InputsDiff.of(
                context,
                InputsUpdater.projected(state),
                proposal.inputs(),
                new ChangedFiles(tx, module.org()))
            : List.of();
      } catch (ProblemException e) {
        return List.of();
      }
    }

    private ChangeResult store() {
      if (!proposal.changesSomething()) {
        // The files may differ but mean the same. Later changes build on the new ones.
        // An `up` of what runs also says that the operator has given up what failed.
        Installation installation = state.installation();
        Installation settled =
            proposal.change() instanceof RequestedChange.Up
                ? installation.withLastFailure(null)
                : installation;
        if (installation.hold() == null && !proposal.inputs().equals(installation.inputs())) {
          ModuleState same =
              new ModuleState(
                  settled.passing(proposal.inputs()), state.assignments(), List.of(), null);
          ModuleWriter.save(tx, state, new ModuleStateTransition(same, List.of()), context, now);
        } else if (!settled.equals(installation)) {
          tx.modules().save(settled);
        }
        return ChangeResult.of(ChangeOutcome.UNCHANGED, module, null)
            .withAddresses(AssignmentViews.addresses(state, context.fleet()));
      }
      if (!state.isIdle() && isRepeatOf(state.deployments().getLast())) {
        return accepted(state.deployments().getLast());
      }
      tx.claims().add(proposal.claims());
      tx.placement().raise(module, ResourceReservations.byNode(proposal.drafts()));
      ModuleStateTransition transition =
          Rollout.submit(state, proposal.change(), consent.allows(BACKUP_FAILED), context, now);
      if (!consent.leavesDataBehind()
          && proposal.change().has(ChangePlanningRule.EDITS_MOUNTS)
          && proposal.drafts().stream()
              .flatMap(draft -> draft.services().values().stream())
              .anyMatch(ServicePlan::awaitsImage)) {
        transition =
            transition.replacing(
                transition.deploymentOf(proposal.change()).withChecksImageVolumes(true));
      }
      if (transition.deploymentOf(proposal.change()).author() == null) {
        transition =
            transition.replacing(
                transition.deploymentOf(proposal.change()).withAuthor(consent.author()));
      }
      ModuleWriter.save(tx, state, transition, context, now);
      return accepted(transition.deploymentOf(proposal.change()));
    }

    /** Repeating a change that is under way waits for it, and does not start another. */
    private boolean isRepeatOf(Deployment last) {
      return switch (proposal.change()) {
        case RequestedChange.Up up -> UpPlanner.isUnderWay(up, last);
        case RequestedChange.Resume _ -> last.stage().compareTo(DeploymentStage.DEFERRED) <= 0;
        case RequestedChange.Down down -> last.changes().equals(List.of(down));
        default -> false;
      };
    }
  }
}
