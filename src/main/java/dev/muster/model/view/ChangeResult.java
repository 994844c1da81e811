package dev.muster.model.view;

import static java.util.Objects.requireNonNull;

import dev.muster.model.Digests;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.result.AuditedChangeResult;
import dev.muster.model.result.BegunWork;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a command that changes something prints.
 *
 * @param related the changes that it caused in other modules
 * @param rollbackTo null unless it is a rollback
 * @param cancels what a cancellation does; empty for any other change
 * @param promotes the deployment whose canary a promotion is for
 * @param planId of a dry run; see {@link DryRunAndOverrides#planId}
 */
@GenerateWithMethods
public record ChangeResult(
    ChangeOutcome outcome,
    @Nullable String org,
    @Nullable String module,
    @Nullable Integer deployment,
    List<PlanStep> plan,
    List<Problem> problems,
    List<Problem> warnings,
    List<ServiceAddress> addresses,
    List<ChangeResult> related,
    @Nullable RollbackTarget rollbackTo,
    List<DeploymentDetail.Difference> differences,
    List<Cancellation> cancels,
    @Nullable Integer promotes,
    @Nullable String planId)
    implements AuditedChangeResult, ChangeResultBuilder.With {

  /**
   * What a rollback goes back to.
   *
   * @param deployment the last that ran it; null if the history no longer has one
   */
  public record RollbackTarget(int version, @Nullable Integer deployment) {}

  /** What {@code cancel} does to one deployment. */
  public record Cancellation(int deployment, String cause, Effect effect) {
    /** It depends on how far the deployment has come. */
    public enum Effect {
      /** It has touched no replica. */
      DROPPED,
      /** It is treated as if it had failed. */
      UNDONE,
      /** Its rollback is stopped where it is. */
      HALTED
    }
  }

  public static ChangeResult of(ChangeOutcome outcome, List<Problem> problems) {
    return new ChangeResult(
        outcome, null, null, null, List.of(), problems, List.of(), List.of(), List.of(), null,
        List.of(), List.of(), null, null);
  }

  public static ChangeResult of(
      ChangeOutcome outcome, ModuleId module, @Nullable Integer deployment) {
    return new ChangeResult(
        outcome,
        module.org(),
        module.name(),
        deployment,
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        List.of(),
        null,
        List.of(),
        List.of(),
        null,
        null);
  }

  /** For the result of one module. */
  public ModuleId moduleId() {
    return new ModuleId(requireNonNull(org), requireNonNull(module));
  }

  /** Identifies its deployment uniquely. */
  public String subject() {
    return moduleId() + "#" + deployment;
  }

  /**
   * Adds the results of the changes that it caused. It succeeds only if they do. Its own problems
   * come first, then those of the others that failed.
   */
  public ChangeResult including(List<ChangeResult> others) {
    List<ChangeResult> failed = others.stream().filter(each -> !each.outcome.isSuccess()).toList();
    ChangeOutcome verdict = outcome;
    if (outcome.isSuccess()
        && others.stream().anyMatch(each -> each.outcome == ChangeOutcome.ACCEPTED)) {
      verdict = ChangeOutcome.ACCEPTED;
    } else if (outcome.isSuccess() && !failed.isEmpty()) {
      verdict =
          failed.getFirst().outcome == ChangeOutcome.PAUSED
              ? ChangeOutcome.PAUSED
              : ChangeOutcome.FAILED;
    }
    return ended(
            verdict,
            Stream.concat(Stream.of(this), failed.stream())
                .flatMap(each -> each.problems.stream())
                .distinct()
                .toList())
        .withRelated(others);
  }

  public ChangeResult plusWarnings(List<Problem> more) {
    return withWarnings(Stream.concat(warnings.stream(), more.stream()).distinct().toList());
  }

  public ChangeResult ended(ChangeOutcome verdict, List<Problem> causes) {
    return withOutcome(verdict).withProblems(causes);
  }

  /** Gives a dry run its plan's id, and refuses a change that confirms another plan. */
  public ChangeResult checkedAgainst(DryRunAndOverrides consent) {
    if (consent.dryRun()) {
      return withPlanId(planDigest());
    }
    if (outcome != ChangeOutcome.UNCHANGED) {
      consent.requirePlan(planDigest());
    }
    return this;
  }

  @Override
  public List<BegunWork> begun() {
    Stream<BegunWork> own =
        outcome == ChangeOutcome.ACCEPTED && deployment != null
            ? Stream.of(new BegunWork.OfDeployment(moduleId(), deployment, !cancels.isEmpty()))
            : Stream.empty();
    return Stream.concat(own, related.stream().flatMap(each -> each.begun().stream())).toList();
  }

  /** A job's next run is left out, since it changes with the time alone. */
  private String planDigest() {
    return Digests.ofParts(
        String.valueOf(module),
        plan.stream().filter(step -> step.action() != PlanStep.Action.SCHEDULE).toList().toString(),
        String.valueOf(rollbackTo),
        differences.toString(),
        cancels.toString(),
        String.valueOf(promotes),
        related.stream().map(ChangeResult::planDigest).toList().toString());
  }
}
