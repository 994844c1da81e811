package dev.muster.model.state;

import static dev.muster.model.ProblemCode.MODULE_BUSY;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The stored state of one module that deployments change.
 *
 * @param assignments by node
 * @param deployments the open ones, oldest first; after a decision, also those that it ended
 */
public record ModuleState(
    Installation installation,
    SortedMap<String, Assignment> assignments,
    List<Deployment> deployments,
    @Nullable PlacedImageJob job) {

  public static ModuleState of(Installation installation) {
    return new ModuleState(installation, new TreeMap<>(), List.of(), null);
  }

  public ModuleId id() {
    return installation.module();
  }

  /** The assignments that are not tombstones. */
  public List<Assignment> running() {
    return assignments.values().stream().filter(each -> !each.order().removes()).toList();
  }

  /** The open deployment that has started. */
  public Optional<Deployment> active() {
    return deployments.stream()
        .filter(each -> each.stage().isOpen() && each.stage() != DeploymentStage.QUEUED)
        .findFirst();
  }

  /** The deployments that have not started, in their order. */
  public List<Deployment> queue() {
    return deployments.stream().filter(each -> each.stage() == DeploymentStage.QUEUED).toList();
  }

  /** The next to start. */
  public Optional<Deployment> queued() {
    return queue().stream().findFirst();
  }

  /** The canaries that have yet to be promoted. */
  public Optional<CanaryProgress> canary() {
    return active().flatMap(Deployment::canary).filter(CanaryProgress::splitsTraffic);
  }

  public boolean isIdle() {
    return deployments.stream().noneMatch(each -> each.stage().isOpen());
  }

  /** The move or restore of data that is open. */
  public Optional<RequestedChange.Transfer> transfer() {
    return deployments.stream()
        .filter(each -> each.stage().isOpen())
        .flatMap(each -> each.transfer().stream())
        .findFirst();
  }

  /** The refusal of a change that cannot be made while data is on its way. */
  public Optional<Problem> busyWithData() {
    return transfer()
        .map(open ->
            Problem.of(
                    MODULE_BUSY,
                    "the data of " + id() + " is being " + (open.isMove() ? "moved" : "restored"))
                .withHint("Wait for that, or end it:")
                .withFixes(id().command("wait"), id().command("cancel")));
  }
}
