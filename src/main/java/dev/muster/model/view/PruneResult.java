package dev.muster.model.view;

import dev.muster.model.ExternalName;
import dev.muster.model.Problem;
import dev.muster.model.report.PrunedItem;
import dev.muster.model.result.AuditedChangeResult;
import dev.muster.model.result.ChangeOutcome;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code prune}. {@code problems} name the nodes that could not. */
public record PruneResult(ChangeOutcome outcome, List<PrunedItem> removed, List<Problem> problems)
    implements AuditedChangeResult {

  /** With no {@code node}, on all. */
  @ExternalName("PruneRequest")
  public record Request(@Nullable String node, boolean dryRun) {}
}
