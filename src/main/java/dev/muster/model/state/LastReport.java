package dev.muster.model.state;

import dev.muster.model.ResourceOwner;
import dev.muster.model.data.NodeDataReport;
import dev.muster.model.jobs.NodeJobReport;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.DataItemStatus;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.NodeCapabilities;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.TaskResult;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The latest report and health statement from a node.
 *
 * @param report without its health statement, since a newer one may have arrived
 * @param statement null from an engine that has no health contract
 */
public record LastReport(@Nullable NodeReport report, @Nullable HealthStatement statement) {
  public static final LastReport NOTHING = new LastReport(null, null);

  public Optional<OrderProgress> progressOf(ResourceOwner owner) {
    return report == null ? Optional.empty() : report.progressOf(owner);
  }

  public Optional<NodeCapabilities> capacity() {
    return Optional.ofNullable(report).map(NodeReport::capacity);
  }

  public Optional<NetworkReport> network() {
    return Optional.ofNullable(report).map(NodeReport::network);
  }

  public Optional<NodeDataReport> dataWork() {
    return Optional.ofNullable(report).map(NodeReport::data);
  }

  public Optional<NodeJobReport> jobs() {
    return Optional.ofNullable(report).map(NodeReport::schedules);
  }

  public Optional<AssignmentHealth> healthOf(ResourceOwner owner) {
    return statement == null ? Optional.empty() : statement.healthOf(owner);
  }

  /** A task's result, once it has ended. */
  public Optional<TaskResult> resultOf(String task) {
    return Optional.ofNullable(report).stream()
        .flatMap(each -> each.tasks().stream())
        .filter(result -> result.id().equals(task) && result.state() != TaskResult.State.PENDING)
        .findFirst();
  }

  /** The slot of the replica in which the task has begun, if it has. */
  public Optional<Integer> slotOf(String task) {
    return Optional.ofNullable(report).stream()
        .flatMap(each -> each.tasks().stream())
        .filter(result -> result.id().equals(task))
        .findFirst()
        .map(TaskResult::slot);
  }

  public List<DataItemStatus> dataOf(ResourceOwner owner) {
    return progressOf(owner).map(OrderProgress::copies).orElse(List.of());
  }
}
