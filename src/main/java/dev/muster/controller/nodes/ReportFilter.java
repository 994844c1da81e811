package dev.muster.controller.nodes;

import dev.muster.model.ResourceOwner;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.NodeReport;
import dev.muster.model.state.LastReport;
import dev.muster.model.traffic.AssignmentTraffic;
import dev.muster.model.traffic.TrafficWindow;
import java.util.function.Predicate;

/** Drops the parts of a report that its node may not send. */
final class ReportFilter {
  private ReportFilter() {}

  static boolean isUsable(HealthStatement statement) {
    return statement.contract() >= 1;
  }

  static boolean isUsable(String mesh, String node, AssignmentTraffic traffic) {
    return traffic.owner().node().equals(node)
        && traffic.owner().mesh().equals(mesh)
        && traffic.services().stream()
            .allMatch(each -> each.windows().size() == TrafficWindow.LENGTHS.size());
  }

  /** Keeps only what concerns the sender itself. */
  static LastReport onlyOwnNode(String mesh, String node, LastReport last) {
    Predicate<ResourceOwner> own = owner -> owner.node().equals(node) && owner.mesh().equals(mesh);
    NodeReport report = last.report();
    HealthStatement statement = last.statement();
    return new LastReport(
        report == null
            ? null
            : new NodeReport(
                report.stamp(),
                report.position(),
                report.trouble(),
                report.assignments().stream().filter(each -> own.test(each.owner())).toList(),
                report.jobs(),
                report.tasks(),
                report.stock(),
                null,
                report.capacity(),
                report.rejections().stream().filter(each -> own.test(each.owner())).toList(),
                report.withoutOrders().stream().filter(own).toList(),
                report.network(),
                report.data(),
                report.schedules()),
        statement == null
            ? null
            : new HealthStatement(
                statement.contract(),
                statement.stamp(),
                statement.assignments().stream().filter(each -> own.test(each.owner())).toList()));
  }
}
