package dev.muster.model.view;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a deployment changes, and how far it has spread.
 *
 * @param base the deployment that it is compared with; null for what ran before it
 * @param untouched how many of the module's nodes have been sent nothing
 */
public record DeploymentDetail(
    int number,
    @Nullable Integer base,
    List<Difference> differences,
    List<Wave> waves,
    int untouched) {

  /**
   * For those who may not know secrets, since no mask finds each one that is written into a
   * command.
   */
  public DeploymentDetail withoutCommands() {
    return new DeploymentDetail(
        number,
        base,
        differences.stream()
            .map(each ->
                each.subject().matches("command|entrypoint")
                    ? new Difference(each.service(), each.subject(), each.kind(), null, null)
                    : each)
            .toList(),
        waves,
        untouched);
  }

  /**
   * One thing that differs. The two values are left out wherever they could hold a secret, a
   * setting or a variable of the environment.
   *
   * @param service null for what belongs to the whole module
   */
  public record Difference(
      @Nullable String service,
      String subject,
      Kind kind,
      @Nullable String before,
      @Nullable String after) {}

  /** How it differs. */
  public enum Kind {
    ADDED,
    REMOVED,
    CHANGED
  }

  /**
   * Nodes that are sent the deployment together.
   *
   * @param passed those that have passed the gate; known only while the deployment is open
   */
  public record Wave(List<String> nodes, List<String> passed) {}
}
