package dev.muster.model.state;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ModuleId;
import dev.muster.model.wiring.ResolvedWiring;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A module from its first {@code up} to its purge.
 *
 * @param id see {@link dev.muster.model.ResourceOwner}
 * @param generation of the newest order
 * @param deployments how many it has had
 * @param inputs those in force: the last deployment's, unless that was undone
 * @param passed those that last passed the gate
 * @param lastNodes where it runs or, once it is down, where it ran
 * @param hold {@link DeploymentStage#PAUSED} or {@link DeploymentStage#FAILED} while it waits for
 *     the operator
 * @param established whether it has ever passed on a node, which ends its first install
 * @param behind the nodes that a deferred deployment has not reached, with the links that they
 *     still use
 * @param failed the inputs as they were when the hold began; null without one
 * @param lastFailure null once a later deployment has made up for it
 */
@GenerateWithMethods
public record Installation(
    ModuleId module,
    String id,
    long generation,
    int deployments,
    DeploymentInputs inputs,
    DeploymentInputs passed,
    SortedSet<String> lastNodes,
    @Nullable DeploymentStage hold,
    boolean established,
    ResolvedWiring behind,
    @Nullable DeploymentInputs failed,
    @Nullable FailedDeployment lastFailure)
    implements InstallationBuilder.With {

  public Installation {
    lastNodes = inputs.placement().isNowhere() ? lastNodes : inputs.placement().nodes();
    established = established || !passed.placement().isNowhere();
    failed = hold == null ? null : requireNonNullElse(failed, inputs);
  }

  public static Installation empty(ModuleId module, String id, int deployments) {
    return new Installation(
        module,
        id,
        0,
        deployments,
        DeploymentInputs.NONE,
        DeploymentInputs.NONE,
        new TreeSet<>(),
        null,
        false,
        ResolvedWiring.NONE,
        null,
        null);
  }

  public Installation nextGeneration() {
    return withGeneration(generation + 1);
  }

  public Installation nextDeployment() {
    return withDeployments(deployments + 1);
  }

  public Installation passing(DeploymentInputs next) {
    return with().inputs(next).passed(next).hold(null).build();
  }

  public Installation holding(
      DeploymentInputs next, DeploymentInputs lastPassed, DeploymentStage reason) {
    return with().inputs(next).passed(lastPassed).hold(reason).failed(next).build();
  }
}
