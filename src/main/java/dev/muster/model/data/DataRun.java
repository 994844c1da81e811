package dev.muster.model.data;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.result.ChangeOutcome;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/**
 * Jobs that an operator has asked for, and that need no deployment.
 *
 * @param what such as {@code the backup}
 * @param results of the jobs that have ended
 */
@GenerateWithMethods
public record DataRun(
    String id,
    ModuleId module,
    String what,
    List<DataJob> jobs,
    List<NodeDataReport.Result> results,
    Instant createdAt)
    implements DataRunBuilder.With {
  public List<DataJob> open() {
    return jobs.stream()
        .filter(job -> results.stream().noneMatch(each -> each.job().equals(job.id())))
        .toList();
  }

  public List<Problem> problems() {
    return results.stream().flatMap(each -> Stream.ofNullable(each.problem())).toList();
  }

  public ChangeOutcome outcome() {
    if (!open().isEmpty()) {
      return ChangeOutcome.ACCEPTED;
    }
    return problems().isEmpty() ? ChangeOutcome.DONE : ChangeOutcome.FAILED;
  }
}
