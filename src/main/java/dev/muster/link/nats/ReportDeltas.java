package dev.muster.link.nats;

import static java.util.Objects.requireNonNull;

import dev.muster.link.Message;
import dev.muster.model.ResourceOwner;
import dev.muster.model.report.AssignmentHealth;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Leaves out of a report or a statement what an earlier report has said, and puts it back. */
final class ReportDeltas {
  private ReportDeltas() {}

  /** Returns the message itself if it is of another kind, or assignments have come or gone. */
  static Message shrink(NodeReport base, Message message) {
    HealthStatement before = base.health();
    HealthStatement health = healthIn(message);
    List<OrderProgress> progress =
        message instanceof Message.Report(NodeReport report)
            ? report.assignments()
            : base.assignments();
    if (before == null
        || health == null
        || !haveSameOwners(before.assignments(), health.assignments(), AssignmentHealth::owner)
        || !haveSameOwners(base.assignments(), progress, OrderProgress::owner)) {
      return message;
    }
    Duration elapsed = elapsed(before, health);
    return new Message.Delta(
        base.stamp(),
        elapsed,
        with(
            message,
            _ -> changed(base.assignments(), progress),
            changed(after(before, elapsed), health.assignments())));
  }

  /** Empty for a delta of another report than {@code base}. */
  static Optional<Message> expand(@Nullable NodeReport base, Message message) {
    if (!(message instanceof Message.Delta delta)) {
      return Optional.of(message);
    }
    HealthStatement before = base == null ? null : base.health();
    HealthStatement health = healthIn(delta.rest());
    if (base == null || before == null || health == null || !base.stamp().equals(delta.base())) {
      return Optional.empty();
    }
    return Optional.of(
        with(
            delta.rest(),
            changed -> replaced(base.assignments(), changed, OrderProgress::owner),
            replaced(
                after(before, delta.elapsed()), health.assignments(), AssignmentHealth::owner)));
  }

  private static @Nullable HealthStatement healthIn(Message message) {
    return switch (message) {
      case Message.Report(NodeReport report) -> report.health();
      case Message.Stated(HealthStatement statement) -> statement;
      default -> null;
    };
  }

  private static Message with(
      Message message, UnaryOperator<List<OrderProgress>> progress, List<AssignmentHealth> health) {
    HealthStatement old = requireNonNull(healthIn(message));
    HealthStatement statement = new HealthStatement(old.contract(), old.stamp(), health);
    return message instanceof Message.Report(NodeReport report)
        ? new Message.Report(
            report.withAssignments(progress.apply(report.assignments())).withHealth(statement))
        : new Message.Stated(statement);
  }

  /** Read off a replica that has stayed healthy. A wrong guess only makes the delta longer. */
  private static Duration elapsed(HealthStatement before, HealthStatement now) {
    for (int index = 0; index < now.assignments().size(); index++) {
      AssignmentHealth was = before.assignments().get(index);
      AssignmentHealth is = now.assignments().get(index);
      if (was.timeless().equals(is.timeless())) {
        for (int replica = 0; replica < is.replicas().size(); replica++) {
          Duration from = was.replicas().get(replica).healthyFor();
          Duration to = is.replicas().get(replica).healthyFor();
          if (from != null && to != null) {
            return to.minus(from);
          }
        }
      }
    }
    return Duration.ZERO;
  }

  private static List<AssignmentHealth> after(HealthStatement statement, Duration time) {
    return statement.assignments().stream().map(each -> each.after(time)).toList();
  }

  private static <T> boolean haveSameOwners(
      List<T> one, List<T> other, Function<T, ResourceOwner> owner) {
    return one.stream().map(owner).toList().equals(other.stream().map(owner).toList());
  }

  private static <T> List<T> changed(List<T> before, List<T> now) {
    return IntStream.range(0, now.size())
        .filter(index -> !now.get(index).equals(before.get(index)))
        .mapToObj(now::get)
        .toList();
  }

  private static <T> List<T> replaced(
      List<T> before, List<T> changed, Function<T, ResourceOwner> owner) {
    Map<ResourceOwner, T> byOwner = new HashMap<>();
    changed.forEach(each -> byOwner.put(owner.apply(each), each));
    return before.stream().map(each -> byOwner.getOrDefault(owner.apply(each), each)).toList();
  }
}
