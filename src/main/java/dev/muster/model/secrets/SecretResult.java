package dev.muster.model.secrets;

import dev.muster.model.Problem;
import dev.muster.model.result.AuditedChangeResult;
import dev.muster.model.result.BegunWork;
import dev.muster.model.result.ChangeOutcome;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a command that changes secrets prints.
 *
 * @param rollbackTo the version whose value a rollback brings back
 * @param planId of a rollback's dry run; see {@link dev.muster.model.result.DryRunAndOverrides}
 */
public record SecretResult(
    ChangeOutcome outcome,
    List<SecretChangeResult> secrets,
    List<Problem> problems,
    List<Problem> warnings,
    @Nullable Integer rollbackTo,
    @Nullable String planId)
    implements AuditedChangeResult {
  public SecretResult(
      ChangeOutcome outcome,
      List<SecretChangeResult> secrets,
      List<Problem> problems,
      List<Problem> warnings) {
    this(outcome, secrets, problems, warnings, null, null);
  }

  public static SecretResult of(ChangeOutcome outcome) {
    return new SecretResult(outcome, List.of(), List.of(), List.of());
  }

  /** Takes the worst of the secrets' outcomes. */
  public static SecretResult of(List<SecretChangeResult> secrets) {
    List<ChangeOutcome> order =
        List.of(
            ChangeOutcome.UNCHANGED,
            ChangeOutcome.DONE,
            ChangeOutcome.PLANNED,
            ChangeOutcome.ACCEPTED,
            ChangeOutcome.REFUSED,
            ChangeOutcome.ROLLED_BACK,
            ChangeOutcome.PAUSED,
            ChangeOutcome.FAILED);
    return new SecretResult(
        secrets.stream()
            .map(SecretChangeResult::outcome)
            .max(Comparator.comparingInt(order::indexOf))
            .orElse(ChangeOutcome.UNCHANGED),
        secrets,
        secrets.stream().flatMap(each -> each.problems().stream()).distinct().toList(),
        secrets.stream().flatMap(each -> each.warnings().stream()).distinct().toList());
  }

  public SecretResult rollingBackTo(int version, @Nullable String plan) {
    return new SecretResult(outcome, secrets, problems, warnings, version, plan);
  }

  @Override
  public List<BegunWork> begun() {
    return secrets.stream()
        .filter(each -> each.outcome() == ChangeOutcome.ACCEPTED)
        .flatMap(each -> Stream.ofNullable(each.rotation()))
        .<BegunWork>map(BegunWork.OfRotation::new)
        .toList();
  }
}
