package dev.muster.model.state;

import static java.util.Objects.requireNonNull;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import dev.muster.model.data.UpdateBackup;
import dev.muster.model.result.Author;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One change to a module, or several merged into one, and its progress.
 *
 * @param attempt null until it starts
 * @param problems why it did not pass
 * @param checksImageVolumes whether it fails if an image, once resolved, leaves data behind
 * @param skipsBackup whether the operator has waived the snapshots before a risky update
 * @param author null for one that the controller began
 */
@GenerateWithMethods
public record Deployment(
    int number,
    List<RequestedChange> changes,
    DeploymentStage stage,
    @Nullable DeploymentProgressState attempt,
    List<Problem> problems,
    List<Problem> warnings,
    Instant createdAt,
    @Nullable Instant endedAt,
    boolean checksImageVolumes,
    boolean skipsBackup,
    List<UpdateBackup> backups,
    @Nullable Author author)
    implements DeploymentBuilder.With {

  public static Deployment queued(int number, List<RequestedChange> changes, Instant now) {
    return new Deployment(
        number,
        changes,
        DeploymentStage.QUEUED,
        null,
        List.of(),
        List.of(),
        now,
        null,
        false,
        false,
        List.of(),
        null);
  }

  /** Its attempt. Call this only if the stage shows that it has started. */
  public DeploymentProgressState started() {
    return requireNonNull(attempt, "the deployment has not started");
  }

  public String cause() {
    return changes.stream().map(RequestedChange::verb).distinct().collect(Collectors.joining(", "));
  }

  public boolean has(Class<? extends RequestedChange> kind) {
    return changes.stream().anyMatch(kind::isInstance);
  }

  public boolean choosesVersion() {
    return ChangePlanningRule.CHOOSES_VERSION.isOnAny(changes);
  }

  /** Whether it starts the service's replicas that were stopped from outside. */
  public boolean revives(String service) {
    return changes.stream()
        .anyMatch(change ->
            change instanceof RequestedChange.Up
                || (change instanceof RequestedChange.Start start
                    && start.services().contains(service)));
  }

  public Optional<RequestedChange.Transfer> transfer() {
    return changes.stream()
        .filter(RequestedChange.Transfer.class::isInstance)
        .map(RequestedChange.Transfer.class::cast)
        .findFirst();
  }

  public Optional<TransferProgress.Step> transferStep() {
    return Optional.ofNullable(attempt)
        .map(DeploymentProgressState::transfer)
        .map(TransferProgress::step);
  }

  /** Empty once it has stopped rolling. */
  public Optional<CanaryProgress> canary() {
    return Optional.ofNullable(attempt)
        .filter(_ -> stage == DeploymentStage.ROLLING || stage == DeploymentStage.DEFERRED)
        .map(DeploymentProgressState::canary);
  }

  public boolean onlyMoves() {
    return changes.stream().allMatch(RequestedChange.Move.class::isInstance);
  }

  /** The nodes that its moves go to. */
  public List<String> destinations() {
    return changes.stream()
        .flatMap(change ->
            change instanceof RequestedChange.Move move ? move.to().stream() : Stream.empty())
        .toList();
  }

  public boolean purges() {
    return changes.stream().anyMatch(RequestedChange::purges);
  }

  public Deployment gathering(RequestedChange change) {
    return withChanges(Stream.concat(changes.stream(), Stream.of(change)).toList());
  }

  public Deployment at(DeploymentStage next, Instant now) {
    return withStage(next).withEndedAt(next.isOpen() ? null : now);
  }

  public Deployment plusProblems(List<Problem> more) {
    return withProblems(Stream.concat(problems.stream(), more.stream()).distinct().toList());
  }

  public Deployment plusWarning(Problem warning) {
    return withWarnings(Stream.concat(warnings.stream(), Stream.of(warning)).distinct().toList());
  }
}
