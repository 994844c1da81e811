package dev.muster.planner.admission;

import static dev.muster.model.ProblemCode.*;
import static java.util.Objects.requireNonNull;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.spec.ShippedBind;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.RequestedChange;
import dev.muster.model.wiring.ResolvedWiring;
import dev.muster.planner.workload.InputsUpdater;
import dev.muster.planner.workload.ModuleHoldRules;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Chooses what {@code rollback} goes back to. */
public final class RollbackTargets {
  private final ModuleState state;
  private final ModulePlanningContext context;
  private final DeploymentInputs inputs;
  private final List<Deployment> history;

  /** {@code history} is newest first. */
  RollbackTargets(ModuleState state, ModulePlanningContext context, List<Deployment> history) {
    this.state = state;
    this.context = context;
    this.inputs = InputsUpdater.projected(state);
    this.history = history;
  }

  RequestedChange.Rollback to(int number) {
    return passed()
        .filter(each -> each.number() == number)
        .findFirst()
        .map(this::backTo)
        .orElseThrow(() ->
            nothing("deployment " + number + " of " + state.id() + " is not one that passed"));
  }

  /** The newest other version that has passed, and has not failed since. */
  RequestedChange.Rollback toPrevious() {
    Installation installation = state.installation();
    DeploymentInputs last = installation.passed();
    boolean unsettled =
        (installation.hold() != null || !state.isIdle()) && !last.placement().isNowhere();
    Optional<RequestedChange.Rollback> other =
        proven(history).map(this::backTo).filter(back -> runsOtherCode(back.to())).findFirst();
    SortedSet<String> settings =
        !unsettled
            ? settingsChangedLast()
            : ModuleHoldRules.isSameVersion(last, inputs)
                ? last.settings().differingFrom(inputs.settings())
                : new TreeSet<>();
    if (!settings.isEmpty()) {
      throw settingWasLast(settings, other);
    }
    if (unsettled) {
      return new RequestedChange.Rollback(
          last,
          passed()
              .filter(each -> ModuleHoldRules.isSameVersion(each.started().inputs(), last))
              .findFirst()
              .map(Deployment::number)
              .orElse(null));
    }
    return other.orElseThrow(() -> nothing("no other version of " + state.id() + " has passed"));
  }

  /** The deployments whose version has passed, and has not failed a probation since. */
  public static Stream<Deployment> proven(List<Deployment> history) {
    return passed(history).filter(each -> !hasFailedSince(each, history));
  }

  private Stream<Deployment> passed() {
    return passed(history);
  }

  private static Stream<Deployment> passed(List<Deployment> history) {
    return history.stream()
        .filter(each ->
            each.stage() == DeploymentStage.DONE || each.stage() == DeploymentStage.UNCHANGED)
        .filter(each -> !each.started().inputs().placement().isNowhere())
        // A stop or a new value during a hold does not prove the version.
        .filter(each ->
            !each.started().afterHold()
                || each.started().phase() != DeploymentProgressState.Phase.SENDING
                || each.stage() == DeploymentStage.UNCHANGED);
  }

  /** For example, a {@code scale} passed while its version was on a probation that then failed. */
  private static boolean hasFailedSince(Deployment passed, List<Deployment> history) {
    DeploymentInputs own = passed.started().inputs();
    return history.stream()
        .filter(each ->
            each.attempt() != null
                && each.number() <= passed.number()
                && each.problems().stream().anyMatch(why -> why.is(PROBATION_FAILED)))
        .filter(each ->
            each.endedAt() == null || !each.endedAt().isBefore(requireNonNull(passed.endedAt())))
        .map(Deployment::started)
        .anyMatch(
            failed -> isSameCode(failed.inputs(), own) && !isSameCode(failed.fallback(), own));
  }

  private static boolean isSameCode(DeploymentInputs one, DeploymentInputs other) {
    return ModuleHoldRules.isSameVersion(one.placedAs(other), other);
  }

  private SortedSet<String> settingsChangedLast() {
    return passed()
        .filter(each ->
            each.choosesVersion()
                || each.changes().stream().anyMatch(ChangePlanningRule.SETS_VALUE::isOn))
        .findFirst()
        .filter(
            each -> !each.choosesVersion() && each.started().inputs().version() == inputs.version())
        .map(each ->
            each.started().fallback().settings().differingFrom(each.started().inputs().settings()))
        .orElseGet(TreeSet::new);
  }

  private ProblemException settingWasLast(
      SortedSet<String> names, Optional<RequestedChange.Rollback> other) {
    Stream<String> unset =
        names.stream()
            .filter(inputs.settings().chosen()::containsKey)
            .map(name -> state.id().command("unset", name));
    Stream<String> explicit =
        other
            .map(back -> state.id().command("rollback", "--to", String.valueOf(back.deployment())))
            .stream();
    return Problem.of(
            SETTING_CHANGED_LAST,
            "the last change to %s was to %s, and a rollback keeps settings"
                .formatted(state.id(), Words.some(names)))
        .withHint(
            "Undo that with `unset`, or `set` the earlier value."
                + (other.isPresent()
                    ? " To run the version before with today's settings, name its deployment."
                    : ""))
        .withFixes(Stream.concat(unset, explicit).toList())
        .exception();
  }

  private RequestedChange.Rollback backTo(Deployment passed) {
    return new RequestedChange.Rollback(withFiles(passed), passed.number());
  }

  /**
   * A deployment's inputs, or those of a later {@code up} that changed nothing and recorded their
   * binds.
   */
  private DeploymentInputs withFiles(Deployment passed) {
    DeploymentInputs own = passed.started().inputs();
    return history.stream()
        .filter(next -> next.number() == passed.number() + 1)
        .flatMap(next -> Stream.ofNullable(next.attempt()))
        .map(DeploymentProgressState::fallback)
        .filter(same ->
            same.binds().baseline().keySet().stream()
                .anyMatch(source -> BindFingerprinter.isUnrecorded(context, own, source)))
        .findFirst()
        .orElse(own);
  }

  private boolean runsOtherCode(DeploymentInputs other) {
    DeploymentInputs back =
        context
            .renderer()
            .withCurrentImages(
                InputsUpdater.apply(inputs, new RequestedChange.Rollback(other, null)));
    DeploymentInputs now = inputs.withWired(ResolvedWiring.NONE);
    String node = inputs.placement().firstNode();
    return !context.renderer().spec(back).equals(context.renderer().spec(now))
        || BindFingerprinter.differ(context, back, now)
        || !shipments(back).equals(shipments(now))
        || !context.renderer().terms(back, node).equals(context.renderer().terms(now, node))
        || !inputs.placement().nodes().stream()
            .allMatch(each ->
                inputs.images().on(each).entrySet().containsAll(back.images().on(each).entrySet()));
  }

  /** The bundles shipped to nodes that lack the folder, except seeds, which are copied once. */
  private List<String> shipments(DeploymentInputs of) {
    String origin = context.version(of.version()).origin();
    return of.placement().nodes().stream()
        .filter(node -> !node.equals(origin))
        .limit(1)
        .flatMap(node -> {
          try {
            return context.renderer().shipped(of, node).services().values().stream();
          } catch (ProblemException filesNotSent) {
            return Stream.empty();
          }
        })
        .flatMap(service -> service.shape().binds().stream())
        .flatMap(bind -> Stream.ofNullable(bind.shipment()))
        .filter(shipment -> !shipment.seed())
        .map(ShippedBind::bundle)
        .toList();
  }

  private ProblemException nothing(String message) {
    return Problem.of(NOTHING_TO_ROLL_BACK_TO, message)
        .withFixes(state.id().command("history"))
        .exception();
  }
}
