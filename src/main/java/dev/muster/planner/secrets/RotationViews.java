package dev.muster.planner.secrets;

import static dev.muster.model.ProblemCode.LOGIN_GAP;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.secrets.HookJournalEntry;
import dev.muster.model.secrets.Rotation;
import dev.muster.model.secrets.SecretChangeResult;
import dev.muster.model.secrets.SecretChangeResult.State;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentStage;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A rotation as its command shows it. */
public final class RotationViews {
  private RotationViews() {}

  /** {@code carriers} are, by module, the deployments that take the version to its users. */
  public static SecretChangeResult of(
      Rotation rotation, SortedMap<String, Deployment> carriers, long cursor) {
    List<SecretChangeResult.Carrier> deployments = new ArrayList<>();
    List<Problem> problems = new ArrayList<>(rotation.problems());
    List<Problem> warnings = new ArrayList<>(rotation.warnings());
    carriers.forEach((module, deployment) -> {
      deployments.add(
          new SecretChangeResult.Carrier(module, deployment.number(), outcome(deployment.stage())));
      deployment
          .problems()
          .forEach(problem -> problems.add(problem.withMessage(module + ": " + problem.message())));
      warnings.addAll(deployment.warnings());
    });
    return view(
        rotation,
        rotation.id(),
        outcome(rotation, deployments),
        deployments,
        problems,
        warnings,
        cursor);
  }

  /** The view of a rotation that was planned in a dry run. */
  public static SecretChangeResult preview(Rotation planned) {
    return view(
        planned,
        null,
        planned.problems().isEmpty() ? ChangeOutcome.PLANNED : ChangeOutcome.REFUSED,
        List.of(),
        planned.problems(),
        Stream.concat(planned.warnings().stream(), loginGap(planned).stream()).toList(),
        0);
  }

  /** A hook replaces the one password at once, and its users get the new one only afterwards. */
  private static Optional<Problem> loginGap(Rotation planned) {
    List<String> hooked =
        planned.steps().stream()
            .map(step -> step.site().owner().module().name() + "/" + step.site().service())
            .distinct()
            .toList();
    List<String> users =
        planned.uptakes().stream()
            .map(each -> each.module() + "/" + each.service())
            .filter(not(hooked::contains))
            .distinct()
            .toList();
    return hooked.isEmpty() || users.isEmpty()
        ? Optional.empty()
        : Optional.of(
            Problem.of(
                    LOGIN_GAP,
                    "once the hook of %s has run, %s will fail to log in with the old value until each replica has the new one"
                        .formatted(Words.some(hooked), Words.some(users)))
                .withHint(
                    "A grant gives each user two logins, so that `muster grant rotate` fails none: see the guide to wiring."));
  }

  private static SecretChangeResult view(
      Rotation rotation,
      @Nullable String id,
      ChangeOutcome outcome,
      List<SecretChangeResult.Carrier> deployments,
      List<Problem> problems,
      List<Problem> warnings,
      long cursor) {
    List<SecretChangeResult.HookView> hooks =
        rotation.steps().stream()
            .map(step ->
                new SecretChangeResult.HookView(
                    step.site().owner().module().name(),
                    step.site().service(),
                    step.slot() == 0 ? null : step.slot(),
                    step.site().node(),
                    state(step, rotation)))
            .toList();
    return new SecretChangeResult(
        rotation.secret().toString(),
        id,
        outcome,
        rotation.from().number(),
        rotation.to().number(),
        rotation.phase() == Rotation.Phase.TAKEN,
        null,
        hooks,
        rotation.uptakes(),
        deployments,
        problems,
        warnings,
        cursor);
  }

  private static ChangeOutcome outcome(
      Rotation rotation, List<SecretChangeResult.Carrier> deployments) {
    return switch (rotation.phase()) {
      case WAITING, APPLYING, UNDOING -> ChangeOutcome.ACCEPTED;
      case UNCHANGED -> ChangeOutcome.UNCHANGED;
      case REJECTED -> {
        if (rotation.steps().stream().noneMatch(step -> step.forth().mayHaveBegun())) {
          yield ChangeOutcome.REFUSED;
        }
        yield rotation.restores() || rotation.steps().stream().anyMatch(HookJournalEntry::isStuck)
            ? ChangeOutcome.FAILED
            : ChangeOutcome.ROLLED_BACK;
      }
      case TAKEN ->
          Stream.of(ChangeOutcome.ACCEPTED, ChangeOutcome.FAILED, ChangeOutcome.PAUSED)
              .filter(bad -> deployments.stream().anyMatch(each -> each.outcome() == bad))
              .findFirst()
              .orElse(ChangeOutcome.DONE);
    };
  }

  /** A rollback keeps the current secrets, so it counts as done: only other changes were undone. */
  private static ChangeOutcome outcome(DeploymentStage stage) {
    return switch (stage) {
      case QUEUED, PREPARING, ROLLING, HALTING, ROLLING_BACK -> ChangeOutcome.ACCEPTED;
      case DONE, UNCHANGED, ROLLED_BACK -> ChangeOutcome.DONE;
      case DEFERRED, PAUSED -> ChangeOutcome.PAUSED;
      case FAILED, CANCELLED, SUPERSEDED -> ChangeOutcome.FAILED;
    };
  }

  private static State state(HookJournalEntry step, Rotation rotation) {
    if (step.back() != HookJournalEntry.Run.UNSENT && step.forth() != HookJournalEntry.Run.FAILED) {
      return switch (step.back()) {
        case SENT -> State.UNDOING;
        case SUCCEEDED ->
            step.forth() == HookJournalEntry.Run.SUCCEEDED ? State.UNDONE : State.FAILED;
        default -> State.NOT_UNDONE;
      };
    }
    return switch (step.forth()) {
      case UNSENT -> rotation.phase() == Rotation.Phase.APPLYING ? State.WAITING : State.SKIPPED;
      case SENT -> State.RUNNING;
      case SUCCEEDED -> State.DONE;
      case NOT_RUN -> State.SKIPPED;
      case FAILED, UNKNOWN, LOST -> State.FAILED;
    };
  }
}
