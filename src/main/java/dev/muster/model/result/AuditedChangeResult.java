package dev.muster.model.result;

import java.util.List;

/** The response to a change. The audit log records its outcome. */
public interface AuditedChangeResult {
  ChangeOutcome outcome();

  /** What still has to end before the change has a verdict. */
  default List<BegunWork> begun() {
    return List.of();
  }
}
