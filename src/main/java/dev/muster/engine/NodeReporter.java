package dev.muster.engine;

import dev.muster.link.Message;
import dev.muster.link.Uplink;
import dev.muster.model.Bytes;
import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.NodeDataReport;
import dev.muster.model.jobs.NodeJobReport;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.plan.PlanPosition;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.ImageJobProgress;
import dev.muster.model.report.MessageSequenceStamp;
import dev.muster.model.report.NodeCapabilities;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.TaskResult;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to send reports, health statements and heartbeats. Health is sent in every report,
 * on each change, again 5 s after it turns bad, and then every minute while it stays bad.
 */
final class NodeReporter {
  private static final long REPEAT_MILLIS = 5_000;
  private static final long REMINDER_MILLIS = 60_000;

  /** All that a report holds apart from health. Any change in it makes a new report. */
  record Inventory(
      PlanPosition position,
      @Nullable Problem trouble,
      List<NodeReport.Rejection> rejections,
      List<OrderProgress> progress,
      List<ResourceOwner> withoutOrders,
      List<ImageJobProgress> jobs,
      List<TaskResult> tasks,
      @Nullable Bytes stock,
      NodeCapabilities capacity,
      NetworkReport network,
      NodeDataReport data,
      NodeJobReport schedules) {
    private NodeReport reportWith(HealthStatement health) {
      return new NodeReport(
          health.stamp(),
          position,
          trouble,
          progress,
          jobs,
          tasks,
          stock,
          health,
          capacity,
          rejections,
          withoutOrders,
          network,
          data,
          schedules);
    }
  }

  private final Uplink link;
  private long run;
  private long sequence;
  private MessageSequenceStamp lastReport = MessageSequenceStamp.NONE;
  private @Nullable Inventory reported;
  private List<AssignmentHealth> stated = List.of();
  private long restateAt = ClockReading.NEVER;
  private long heartbeatAt;

  NodeReporter(Uplink link, long run) {
    this.link = link;
    this.run = run;
  }

  /** Whether the controller has a later stamp than any sent, as after a restore of the node. */
  boolean isBehind(MessageSequenceStamp received) {
    return received.isAfter(new MessageSequenceStamp(run, sequence));
  }

  void beginRun(long next) {
    run = next;
  }

  void requestReport() {
    reported = null;
  }

  long step(Inventory inventory, List<AssignmentHealth> health, ClockReading now) {
    List<AssignmentHealth> timeless = health.stream().map(AssignmentHealth::timeless).toList();
    boolean reminder = now.millis() >= restateAt;

    if (!inventory.equals(reported)) {
      HealthStatement statement = next(health);
      lastReport = statement.stamp();
      reported = inventory;
      link.send(new Message.Report(inventory.reportWith(statement)));
    } else if (reminder || !timeless.equals(stated)) {
      link.send(new Message.Stated(next(health)));
    }

    Set<ResourceOwner> unhealthy = unhealthy(timeless);
    if (unhealthy.isEmpty()) {
      restateAt = ClockReading.NEVER;
    } else if (!unhealthy(stated).containsAll(unhealthy)) {
      restateAt = Math.min(reminder ? ClockReading.NEVER : restateAt, now.millis() + REPEAT_MILLIS);
    } else if (reminder) {
      restateAt = now.millis() + REMINDER_MILLIS;
    }
    stated = timeless;

    if (now.millis() >= heartbeatAt) {
      heartbeatAt = now.millis() + Message.Heartbeat.INTERVAL.toMillis();
      link.send(new Message.Heartbeat(lastReport, new MessageSequenceStamp(run, sequence)));
    }
    return Math.min(restateAt, heartbeatAt);
  }

  private HealthStatement next(List<AssignmentHealth> health) {
    return new HealthStatement(
        HealthStatement.CONTRACT, new MessageSequenceStamp(run, ++sequence), health);
  }

  private static Set<ResourceOwner> unhealthy(List<AssignmentHealth> health) {
    return health.stream()
        .filter(each -> each.saysUnhealthy() || each.unknown() != null)
        .map(AssignmentHealth::owner)
        .collect(Collectors.toSet());
  }
}
