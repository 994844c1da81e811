package dev.muster.model.state;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NODE_UNREACHABLE;
import static dev.muster.model.ProblemCode.VERSION_MISMATCH;

import dev.muster.model.Problem;
import dev.muster.model.plan.EngineUpgrade;
import dev.muster.model.report.NodeCapabilities;
import dev.muster.model.report.NodeReport;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A node as the controller knows it now. */
public record NodeState(Node node, Reach reach, LastReport lastReport) {

  /** Whether the controller can reach a node. */
  public enum Reach {
    /** It has a token, and has not used it. */
    JOINING,
    /** It has not reported, but the controller has not been listening long enough to judge. */
    AWAITED,
    READY,
    UNREACHABLE
  }

  public static Problem unreachable(String node) {
    return Problem.of(NODE_UNREACHABLE, "node " + node + " is unreachable");
  }

  /** Refuses {@code what} if the node's engine is from before streams had their own connections. */
  public Optional<Problem> streamsObstacle(String what) {
    return lastReport
        .capacity()
        .filter(capacity -> !capacity.streams())
        .map(_ -> tooOld(name(), what));
  }

  public static Problem tooOld(String node, String what) {
    return Problem.of(VERSION_MISMATCH, "the Muster on " + node + " is too old for " + what)
        .withHint("Upgrade Muster on that node. Its replicas keep running.");
  }

  /** Null if its engine is too old to say. */
  public @Nullable String version() {
    return lastReport.capacity().map(NodeCapabilities::version).orElse(null);
  }

  public @Nullable EngineUpgrade upgrade() {
    return lastReport.capacity().map(NodeCapabilities::upgrade).orElse(null);
  }

  public String name() {
    return node.name();
  }

  public boolean isReady() {
    return reach == Reach.READY;
  }

  /** Whether it is ready, and has said nothing against its last plan. */
  public boolean takesPlans() {
    NodeReport report = lastReport.report();
    return isReady() && (report == null || report.trouble() == null);
  }

  public boolean isAway() {
    return reach == Reach.JOINING || reach == Reach.UNREACHABLE;
  }
}
