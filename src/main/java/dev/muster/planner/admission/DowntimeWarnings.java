package dev.muster.planner.admission;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.UPDATE_GAP;

import dev.muster.model.Problem;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.plan.OfferedPort;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SingleReplicaConstraints;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.PortFrontingStatus;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.planner.workload.SpreadNetworks;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Warns when a change leaves a port unanswered for a while. */
final class DowntimeWarnings {
  private final ServicePlan old;
  private final ServicePlan next;
  private final boolean wasFronted;
  private final boolean fronted;
  private final boolean replaced;
  private final boolean stateful;
  private final Optional<Problem> obstacle;

  /** {@code progress} is the node's last report on the assignment. */
  DowntimeWarnings(ServicePlan old, ServicePlan next, Optional<OrderProgress> progress) {
    this.old = old;
    this.next = next;
    Optional<PortFrontingStatus> ports = progress.map(OrderProgress::ports);
    obstacle =
        PortFrontingRules.obstacle(
            next, ports.map(PortFrontingStatus::frontage).orElse(HaProxyAvailability.ABLE));
    wasFronted = ports.filter(state -> state.fronted().contains(old.name())).isPresent();
    replaced =
        !old.revision().equals(next.revision())
            && (next.image() != null || !RevisionDiff.between(old, next).isEmpty());
    boolean mayMove = replaced || next.replicas().size() > 1;
    fronted =
        (wasFronted && !replaced)
            || (mayMove && PortFrontingRules.asksForFront(next) && obstacle.isEmpty());
    stateful =
        next.mountsData()
            || progress.stream()
                .flatMap(each -> each.data().stream())
                .anyMatch(item -> item.isFolderOf(next.name()));
  }

  Optional<Problem> warning() {
    boolean disturbed =
        replaced || !old.restartToken().equals(next.restartToken()) || fronted != wasFronted;
    if (!disturbed || !runs(old) || !runs(next)) {
      return Optional.empty();
    }
    Optional<String> held = SingleReplicaConstraints.ofOneSlot(launched());
    if (replaced && next.spec().update().asksToStartFirst() && held.isPresent()) {
      return Optional.of(
          Problem.of(
                  UPDATE_GAP,
                  next.name()
                      + " cannot start first, because only one replica can have "
                      + held.get())
              .withHint(
                  "The old replica stops first, so there is a gap."
                      + lackingFront().map(why -> " " + why).orElse("")));
    }
    return Stream.concat(
            next.shape().ports().stream()
                .filter(this::isInterrupted)
                .map(port -> "port " + port.published()),
            next.offered().stream()
                .filter(this::isInterrupted)
                .map(port -> "port " + port.target()))
        .findFirst()
        .map(port ->
            Problem.of(
                    UPDATE_GAP,
                    "%s does not answer while %s%s"
                        .formatted(port, next.name(), replaced ? " is replaced" : " is restarted"))
                .withHint(advice()));
  }

  private boolean isInterrupted(Port port) {
    if (next.hasReplicasElsewhere()
        && next.spec().update().parallelism() > 0
        && wasFronted == fronted
        && old.shape().ports().contains(port)
        && SpreadNetworks.forwardedPorts(next.spec()).contains(port)) {
      return false;
    }
    return old.shape().ports().stream()
        .filter(port::clashesWith)
        .anyMatch(was ->
            !isSeamless()
                || !PortFrontingRules.frontable(next.shape()).contains(port)
                || was.isHttp() != port.isHttp()
                || !Objects.equals(was.hostIp(), port.hostIp()));
  }

  private boolean isInterrupted(OfferedPort port) {
    return old.offered().stream()
        .anyMatch(
            was -> was.target() == port.target() && (!isSeamless() || was.http() != port.http()));
  }

  private boolean isSeamless() {
    return wasFronted && fronted && keepsOneUp();
  }

  private boolean keepsOneUp() {
    int parallelism = next.spec().update().parallelism();
    int batch =
        parallelism == 0 ? old.replicas().size() : Math.min(parallelism, old.replicas().size());
    return batch < next.replicas().size()
        || (replaced && PortFrontingRules.startsFirst(next, launched(), fronted, stateful));
  }

  private String advice() {
    if (!fronted) {
      return lackingFront()
          .orElse(
              "HAProxy can hold a TCP port through updates: say `app_protocol: http` on it, or `order: start-first`.");
    }
    if (next.hasReplicasElsewhere() && wasFronted && !keepsOneUp()) {
      return "That is on one node at a time. The others go on answering.";
    }
    if (!wasFronted) {
      return "HAProxy takes the port over, and holds it from then on.";
    }
    return keepsOneUp()
        ? "HAProxy cannot hold this port through the change."
        : "One replica has to stay up meanwhile: use several replicas, or for an update `order: start-first`.";
  }

  private Optional<String> lackingFront() {
    return obstacle
        .filter(_ -> PortFrontingRules.asksForFront(next))
        .map(why -> "Its ports are published directly: " + why.message() + ". " + why.hint());
  }

  private ReplicaSpec launched() {
    return fronted ? PortFrontingRules.behindFront(next) : next.shape();
  }

  private static boolean runs(ServicePlan plan) {
    return !plan.stopped() && !plan.replicas().isEmpty();
  }
}
