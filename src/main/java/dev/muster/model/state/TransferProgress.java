package dev.muster.model.state;

import dev.muster.model.GenerateWithMethods;

/**
 * How far a move or a restore of data has come.
 *
 * @param other before {@link Step#START}, the inputs that it leads to; from then on, those that it
 *     came from
 */
@GenerateWithMethods
public record TransferProgress(Step step, DeploymentInputs other)
    implements TransferProgressBuilder.With {
  /** Its steps. Until the last, the module counts as being where it was. */
  public enum Step {
    COPY,
    STOP,
    SWAP,
    START
  }
}
