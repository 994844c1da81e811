package dev.muster.planner.admission;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.IMAGE_DIFFERS_BY_NODE;
import static dev.muster.model.ProblemCode.MODULE_BUSY;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.PortFrontingStatus;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.state.PortOrNameClaim;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.view.PlanStep;
import dev.muster.planner.data.TransferText;
import dev.muster.planner.placement.PortAndNameClaims;
import dev.muster.planner.placement.SpreadScheduler;
import dev.muster.planner.rollout.CanaryEvents;
import dev.muster.planner.rollout.CanaryPlanner;
import dev.muster.planner.rollout.PendingOrders;
import dev.muster.planner.settings.SettingOperationPlanner;
import dev.muster.planner.wiring.demands.TrafficCheck;
import dev.muster.planner.wiring.demands.WithValuesValidator;
import dev.muster.planner.wiring.links.BindingLinkBuilder;
import dev.muster.planner.wiring.links.FactChangeImpactCheck;
import dev.muster.planner.workload.AssignmentReportLookup;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModuleHoldRules;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Plans one change. The preview and the apply both come from here. */
public record Admission(
    ModuleState state,
    ModulePlanningContext context,
    List<PortOrNameClaim> othersClaims,
    DryRunAndOverrides consent) {
  public static final int MOST_REPLICAS = 1_000;

  /** Throws all the reasons together if the change is refused. */
  public PlannedChange propose(RequestedChange change) {
    List<RequestedChange> changes = List.of(change);
    if (change instanceof RequestedChange.Start start && start.services().isEmpty()) {
      return new PlannedChange(
          change, state.installation().inputs(), List.of(), List.of(), List.of(), List.of(), false);
    }
    requireAllowedNow(change);
    DeploymentInputs before = InputsUpdater.projected(state);
    BindingLinkBuilder.Linked linked =
        BindingLinkBuilder.link(
            context,
            state.installation().inputs().wired(),
            SpreadScheduler.following(state, context, InputsUpdater.apply(before, change), changes),
            changes,
            BindingLinkBuilder.NO_DEPLOYMENT);
    ProblemException.throwIfAny(context.renderer().located(linked.inputs(), linked.failures()));
    DeploymentInputs after =
        InputsUpdater.sparingWhatRuns(
            context.renderer().withCurrentImages(linked.inputs()), state, context);
    List<ModuleWorkload> drafts =
        after.placement().nodes().stream()
            .map(node -> context.renderer().workload(after, node))
            .toList();
    List<PortOrNameClaim> claims = PortAndNameClaims.of(drafts, after.layout());

    List<Problem> problems = refusals(change, after, drafts, claims);
    AddedNodeDataCheck copies =
        new AddedNodeDataCheck(
            state, context.fleet(), consent, before, after.layout() == null ? drafts : List.of());
    if (!(change instanceof RequestedChange.Down || change instanceof RequestedChange.Transfer)) {
      problems.addAll(
          new DataLeftBehindCheck(state, context.fleet(), consent)
              .check(change, before, drafts, after.layout() != null));
      problems.addAll(copies.refusals(change instanceof RequestedChange.Up up && up.any() == null));
    }
    ProblemException.throwIfAny(
        context.renderer().located(after, problems.stream().distinct().toList()));

    PendingOrders targets = PendingOrders.of(state, after, changes, context);
    boolean unresolved =
        drafts.stream()
            .flatMap(draft -> draft.services().values().stream())
            .anyMatch(ServicePlan::awaitsImage);

    boolean changesSomething =
        !targets.isEmpty()
            || unresolved
            || change.purges()
            || change instanceof RequestedChange.Transfer
            || !state.isIdle()
            || !linked.waits().isEmpty()
            || context.renderer().differ(before, after)
            || (state.installation().hold() != null
                && !ModuleHoldRules.staysHeld(state.installation(), after, changes))
            || (drafts.isEmpty() && after.version() != before.version());
    List<PlanStep> steps =
        new ArrayList<>(
            FactChangeImpactCheck.steps(state.id().org(), state.installation().inputs(), after));
    steps.addAll(
        PlanSteps.of(
            state, drafts, targets, context.fleet(), context.template(after), after.layout()));
    // Behind a canary, the revision that is being tried would be taken for this change's.
    if (state.canary().isEmpty() || CanaryEvents.isEndedBy(change)) {
      new CanaryPlanner(state, context, after, changes)
          .plan()
          .ifPresent(canary -> steps.addAll(CanaryEvents.steps(canary, after)));
    }
    List<Problem> warnings =
        new ArrayList<>(
            new PlanWarnings(state, context).of(change, after, drafts, changesSomething));
    if (change instanceof RequestedChange.Transfer transfer) {
      steps.addAll(0, TransferText.steps(transfer, drafts));
      warnings.addAll(
          TransferText.warnings(transfer, drafts, context.version(after.version()).origin()));
    } else {
      copies.warning().ifPresent(warnings::add);
    }
    if (change instanceof RequestedChange.Up && changesSomething) {
      warnings.addAll(SpreadWarnings.of(context, before, after));
    }
    warnings.addAll(valueWarnings(change, after));
    warnings.addAll(canaryWarning(change).stream().toList());
    return new PlannedChange(
        change,
        after,
        drafts,
        claims,
        steps,
        context.renderer().located(after, warnings),
        changesSomething);
  }

  private List<Problem> refusals(
      RequestedChange change,
      DeploymentInputs after,
      List<ModuleWorkload> drafts,
      List<PortOrNameClaim> claims) {
    List<Problem> problems = new ArrayList<>(PortAndNameClaims.clashes(claims, othersClaims));
    for (ModuleWorkload draft : drafts) {
      draft.services().values().forEach(plan -> crowding(draft, plan).ifPresent(problems::add));
    }
    problems.addAll(imagesThatDiffer(after));
    drafts.forEach(draft -> outdatedEngine(draft).ifPresent(problems::add));
    drafts.forEach(draft -> withoutSchedules(draft).ifPresent(problems::add));
    if (change.has(ChangePlanningRule.RELINKS)) {
      problems.addAll(WithValuesValidator.problems(context, after));
      problems.addAll(TrafficCheck.refusals(context, after));
    }
    if (change.has(ChangePlanningRule.RELINKS) && !(change instanceof RequestedChange.Rewire)) {
      problems.addAll(FactChangeImpactCheck.droppedFacts(context, after, consent));
    }
    return problems;
  }

  private void requireAllowedNow(RequestedChange change) {
    if (!(change instanceof RequestedChange.Secret) && !change.has(ChangePlanningRule.FOLLOWS_UP)) {
      ProblemException.throwIfAny(state.busyWithData().stream().toList());
    }
    if (state.isIdle()
        && state.installation().hold() != null
        && !ModuleHoldRules.allowedDuringHold(List.of(change))) {
      throw ProblemException.of(ModuleHoldRules.problem(state.installation()));
    }
    if (!(change instanceof RequestedChange.Down)
        && state.active().filter(Deployment::purges).isPresent()) {
      throw Problem.of(MODULE_BUSY, state.id() + " is being purged")
          .withHint("Run `muster up` on its folder to install it anew.")
          .exception();
    }
  }

  private Optional<Problem> canaryWarning(RequestedChange change) {
    boolean repeats =
        change instanceof RequestedChange.Up up
            && !state.isIdle()
            && UpPlanner.isUnderWay(up, state.deployments().getLast());
    return state
        .canary()
        .filter(_ ->
            !repeats
                && !(change instanceof RequestedChange.Secret
                    || change instanceof RequestedChange.Down))
        .map(canary -> CanaryEvents.warning(state.id(), canary, change));
  }

  private List<Problem> valueWarnings(RequestedChange change, DeploymentInputs after) {
    List<Problem> warnings = new ArrayList<>();
    if (change.has(ChangePlanningRule.SETS_VALUE)
        && state.isIdle()
        && consent.dryRun()
        && ModuleHoldRules.staysHeld(state.installation(), after, List.of(change))) {
      warnings.add(ModuleHoldRules.settingWaits(state.installation()));
    }
    warnings.addAll(
        SettingOperationPlanner.warnings(state.id(), change, context.template(after), after));
    if (change instanceof RequestedChange.Up) {
      warnings.addAll(FactChangeImpactCheck.warnings(context, after));
      warnings.addAll(WithValuesValidator.warnings(context, after));
    }
    return warnings;
  }

  /** A node that does not have the module yet reports its proxy support in the survey. */
  private Optional<Problem> crowding(ModuleWorkload draft, ServicePlan plan) {

    return PortFrontingRules.refusal(
        plan,
        AssignmentReportLookup.progress(context.fleet(), draft.owner())
            .map(OrderProgress::ports)
            .map(PortFrontingStatus::frontage)
            .orElse(HaProxyAvailability.ABLE));
  }

  /** An image is resolved once for each platform, so its source cannot depend on the node. */
  private List<Problem> imagesThatDiffer(DeploymentInputs inputs) {
    Map<String, Optional<ImageSource>> sources = new HashMap<>();
    return inputs.placement().nodes().stream()
        .flatMap(node -> context.renderer().spec(inputs, node).services().values().stream())
        .filter(service -> {
          Optional<ImageSource> source = Optional.ofNullable(service.image());
          return !sources.computeIfAbsent(service.name(), _ -> source).equals(source);
        })
        .map(service ->
            Problem.of(
                    IMAGE_DIFFERS_BY_NODE,
                    "the image of " + service.name() + " is not the same on every node")
                .withHint("Keep values that differ by node out of `image` and `build`.")
                .withKey("services." + service.name()))
        .toList();
  }

  /** Files and built images reach a node only over a stream. */
  private Optional<Problem> outdatedEngine(ModuleWorkload draft) {
    String node = draft.owner().node();
    ModuleWorkload held =
        Optional.ofNullable(state.assignments().get(node))
            .map(each -> each.order().workload())
            .orElse(new ModuleWorkload(draft.owner(), new TreeMap<>()));
    return context
        .fleet()
        .node(node)
        .streamsObstacle("new files and built images")
        .filter(_ ->
            !held.bundles().toList().containsAll(draft.bundles().toList())
                || draft.services().values().stream().anyMatch(plan -> needsNewBuild(plan, held)));
  }

  /** An engine that knows no schedules would start the job at once, and keep it running. */
  private Optional<Problem> withoutSchedules(ModuleWorkload draft) {
    String node = draft.owner().node();
    return Optional.ofNullable(context.fleet().node(node).lastReport().report())
        .filter(report ->
            report.schedules() == null
                && draft.services().values().stream().anyMatch(ServicePlan::isScheduled))
        .map(_ -> NodeState.tooOld(node, "scheduled jobs"));
  }

  private boolean needsNewBuild(ServicePlan plan, ModuleWorkload held) {
    ImageSource source = plan.spec().image();
    return source != null
        && source.build() != null
        && !(held.services().containsKey(plan.name())
            && source.equals(state.installation().inputs().images().sources().get(plan.name())));
  }
}
