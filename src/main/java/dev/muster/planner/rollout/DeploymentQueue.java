package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.SUPERSEDED;

import dev.muster.model.Problem;
import dev.muster.model.state.ChangePlanningRule;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.RequestedChange;
import java.util.List;
import java.util.stream.Stream;

/**
 * Puts a change into a module's queue. A change that chooses the version gets its own deployment,
 * so that its verdict is about that version. Other changes share one.
 */
final class DeploymentQueue {
  private DeploymentQueue() {}

  static void add(MutableRolloutState rollout, RequestedChange change) {
    List<Deployment> queue = rollout.state().queue();
    Deployment last = queue.isEmpty() ? null : queue.getLast();
    if (last != null && joins(change, last)) {
      rollout.put(last.gathering(change));
      return;
    }
    List<Deployment> overtaken =
        queue.stream()
            .filter(
                queued -> change.has(ChangePlanningRule.CHOOSES_VERSION) && queued.choosesVersion())
            .toList();
    // --adopt is given only once, so a later up inherits it.
    Stream<RequestedChange> adoptions =
        overtaken.stream()
            .flatMap(queued -> queued.changes().stream())
            .filter(old -> old instanceof RequestedChange.Up up && up.adoption() != null)
            .filter(_ -> change instanceof RequestedChange.Up);
    Deployment next = rollout.enqueue(Stream.concat(adoptions, Stream.of(change)).toList());
    Problem why =
        Problem.of(
                SUPERSEDED,
                "this version of %s never ran: deployment %d (%s) overtook it in the queue"
                    .formatted(rollout.module(), next.number(), change.verb()))
            .withHint("To see how that one ends:")
            .withFixes(rollout.module().command("wait"));
    overtaken.forEach(
        queued -> rollout.move(queued.withProblems(List.of(why)), DeploymentStage.SUPERSEDED));
  }

  private static boolean joins(RequestedChange change, Deployment queued) {
    if (change instanceof RequestedChange.Up up) {
      return queued.changes().getLast() instanceof RequestedChange.Up other
          && other.version() == up.version()
          && other.nodes().equals(up.nodes())
          && other.secrets().equals(up.secrets())
          && other.binds().equals(up.binds());
    }
    return !change.has(ChangePlanningRule.CHOOSES_VERSION)
        && !queued.choosesVersion()
        && queued.transfer().isEmpty();
  }
}
