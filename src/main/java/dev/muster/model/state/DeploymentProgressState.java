package dev.muster.model.state;

import dev.muster.model.GenerateWithMethods;
import java.time.Instant;
import java.util.Collection;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The working state of a deployment that has started.
 *
 * @param fallback the inputs that last passed before it
 * @param afterHold whether the module was paused or failed when it started
 * @param undoing whether it has begun to roll back
 * @param touched the nodes that it has sent an order
 * @param waitingSince since when it has been waiting only for a closed provided port
 * @param transfer null unless it has begun to move or restore data, and has not gone back
 */
@GenerateWithMethods
public record DeploymentProgressState(
    DeploymentInputs inputs,
    DeploymentInputs fallback,
    boolean afterHold,
    boolean undoing,
    SortedSet<String> touched,
    Phase phase,
    @Nullable Instant waitingSince,
    @Nullable TransferProgress transfer,
    @Nullable CanaryProgress canary)
    implements DeploymentProgressStateBuilder.With {
  /** How far its waves have come. */
  public enum Phase {
    SENDING,
    /** Every node that is to run it has passed, so consumers may rely on it. */
    PROVEN,
    /** The nodes that it leaves have been cleared too. */
    CLEARED
  }

  public static DeploymentProgressState of(
      DeploymentInputs inputs, DeploymentInputs fallback, boolean afterHold) {
    return new DeploymentProgressState(
        inputs, fallback, afterHold, false, new TreeSet<>(), Phase.SENDING, null, null, null);
  }

  public DeploymentProgressState touching(Collection<String> nodes) {
    SortedSet<String> all = new TreeSet<>(touched);
    all.addAll(nodes);
    return withTouched(all);
  }

  /** The inputs that it leads to, also while data is still on its way. */
  public DeploymentInputs goal() {
    return transfer == null || transfer.step() == TransferProgress.Step.START
        ? inputs
        : transfer.other();
  }

  public DeploymentProgressState undone() {
    return withUndoing(true);
  }
}
