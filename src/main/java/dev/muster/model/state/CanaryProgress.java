package dev.muster.model.state;

import dev.muster.model.ExternalName;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.spec.CanaryPolicy;
import java.time.Duration;
import java.util.SortedMap;

/**
 * The canaries of a deployment.
 *
 * @param key the value of the header that leads to them
 * @param steps by service
 */
@GenerateWithMethods
public record CanaryProgress(Stage stage, String key, SortedMap<String, Step> steps)
    implements CanaryProgressBuilder.With {

  /** What the deployment does with them. */
  @ExternalName("CanaryStage")
  public enum Stage {
    /** Their replicas go through the gate. */
    STARTING,
    TRYING,
    /** They take all requests, and the old replicas go. */
    PROMOTING,
    /** The rest of the module is updated. */
    PROMOTED
  }

  /** Where a step stands. */
  public enum Outcome {
    OPEN,
    TOO_LITTLE_TRAFFIC,
    PASSED
  }

  /**
   * One service's current step. Only its last one stays passed.
   *
   * @param served how long it has been judged
   */
  @GenerateWithMethods
  @ExternalName("CanaryStep")
  public record Step(CanaryPolicy policy, int index, Duration served, Outcome outcome)
      implements CanaryProgressStepBuilder.With {
    public static Step first(CanaryPolicy policy) {
      return new Step(policy, 0, Duration.ZERO, Outcome.OPEN);
    }

    public int percent() {
      return policy.steps().get(index);
    }

    public Step passed() {
      return index + 1 == policy.steps().size()
          ? withOutcome(Outcome.PASSED)
          : new Step(policy, index + 1, Duration.ZERO, Outcome.OPEN);
    }
  }

  public boolean splitsTraffic() {
    return stage == Stage.STARTING || stage == Stage.TRYING;
  }

  public boolean promotesItself() {
    return steps.values().stream()
        .allMatch(step -> step.outcome() == Outcome.PASSED && !step.policy().manual());
  }
}
