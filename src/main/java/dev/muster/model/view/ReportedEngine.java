package dev.muster.model.view;

import dev.muster.model.report.NodeReport;
import dev.muster.model.state.NodeState;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the controller has heard from a node's engine. A new engine is judged by it.
 *
 * @param version null until the node is ready
 * @param troubles what the engine cannot do, in words that stay the same between versions
 */
public record ReportedEngine(@Nullable String version, List<String> troubles) {
  public static ReportedEngine of(NodeState node) {
    NodeReport report = node.lastReport().report();
    if (report == null || !node.isReady()) {
      return new ReportedEngine(null, List.of());
    }
    return new ReportedEngine(
        node.version(),
        Stream.of(
                Stream.ofNullable(report.trouble()).map(_ -> "take its plan"),
                report.rejections().stream().map(each -> "run " + each.owner().module()),
                report.withoutOrders().stream().map(each -> "read the order of " + each.module()),
                node.lastReport().capacity().stream()
                    .flatMap(capacity -> capacity.silent().stream())
                    .map(runtime -> "reach " + runtime))
            .flatMap(some -> some)
            .toList());
  }
}
