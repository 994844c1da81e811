package dev.muster.model.view;

import dev.muster.model.ExternalName;
import dev.muster.model.Problem;
import dev.muster.model.result.AuditedChangeResult;
import dev.muster.model.result.BegunWork;
import dev.muster.model.result.ChangeOutcome;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code node upgrade}.
 *
 * @param version the controller's
 * @param nodes those that upgrade, or would
 * @param attempt what their {@code upgrade} in the list of nodes carries; null in a dry run
 * @param problems name the nodes that cannot
 */
public record NodeUpgradeResult(
    ChangeOutcome outcome,
    String version,
    List<String> nodes,
    @Nullable String attempt,
    List<Problem> problems)
    implements AuditedChangeResult {
  /** With no {@code nodes}, all of them. */
  @ExternalName("NodeUpgradeRequest")
  public record Request(List<String> nodes, boolean dryRun) {}

  @Override
  public List<BegunWork> begun() {
    if (outcome != ChangeOutcome.ACCEPTED || attempt == null) {
      return List.of();
    }
    return Stream.<BegunWork>concat(
            nodes.stream().map(node -> new BegunWork.OfUpgrade(node, attempt, version)),
            problems.stream().limit(1).map(_ -> new BegunWork.Failed(ChangeOutcome.FAILED)))
        .toList();
  }
}
