package dev.muster.model.report;

import dev.muster.model.Bytes;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.NodeDataReport;
import dev.muster.model.jobs.NodeJobReport;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.plan.PlanPosition;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node's report of its progress with its orders, jobs and tasks.
 *
 * @param position of the newest plan that it has accepted
 * @param trouble why it cannot accept a newer one
 * @param stock its encrypted {@code NodeInventory}, sent only while its plan asks for it
 * @param health null from an engine that has no health contract
 * @param capacity null from an engine that states none
 * @param rejections the orders that it could not read, store or carry out
 * @param withoutOrders the owners of running replicas for which it has no order
 * @param network null from an engine that cannot join the private network at all
 * @param data null from an engine that cannot back up or move data
 * @param schedules null from an engine that cannot run scheduled jobs
 */
@GenerateWithMethods
public record NodeReport(
    MessageSequenceStamp stamp,
    PlanPosition position,
    @Nullable Problem trouble,
    List<OrderProgress> assignments,
    List<ImageJobProgress> jobs,
    List<TaskResult> tasks,
    @Nullable Bytes stock,
    @Nullable HealthStatement health,
    @Nullable NodeCapabilities capacity,
    List<Rejection> rejections,
    List<ResourceOwner> withoutOrders,
    @Nullable NetworkReport network,
    @Nullable NodeDataReport data,
    @Nullable NodeJobReport schedules)
    implements NodeReportBuilder.With {

  /** An order that the node rejected. Its other orders are not affected. */
  public record Rejection(ResourceOwner owner, long generation, Problem why) {}

  public Optional<Problem> rejectionOf(ResourceOwner owner, long generation) {
    return rejections.stream()
        .filter(each -> each.owner().equals(owner) && each.generation() == generation)
        .map(Rejection::why)
        .findFirst();
  }

  public Optional<OrderProgress> progressOf(ResourceOwner owner) {
    return assignments.stream().filter(each -> each.owner().equals(owner)).findFirst();
  }
}
