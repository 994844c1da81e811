package dev.muster.planner.health;

import static dev.muster.model.ProblemCode.DEPLOYMENT_FAILED;
import static dev.muster.model.ProblemCode.DEPLOYMENT_PAUSED;
import static dev.muster.model.ProblemCode.MODULE_HELD;

import dev.muster.model.Problem;
import dev.muster.model.state.Deployment;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Keeps the history from giving advice that was for a state which the module has left. */
public final class PastDeployments {
  private PastDeployments() {}

  /** {@code held} is whether the module is paused or failed now. */
  public static Deployment shown(Deployment deployment, List<Deployment> history, boolean held) {
    Instant ended = deployment.endedAt();
    if (ended == null || deployment.problems().isEmpty()) {
      return deployment;
    }
    Stream<Deployment> later =
        history.stream()
            .filter(each -> each.number() != deployment.number())
            .filter(each -> each.endedAt() == null || each.endedAt().isAfter(ended));
    boolean past =
        (held && holds(deployment))
            ? later.anyMatch(PastDeployments::holds)
            : holds(deployment) || later.findAny().isPresent();
    return past
        ? deployment.withProblems(
            deployment.problems().stream().map(PastDeployments::withoutAdvice).toList())
        : deployment;
  }

  private static boolean holds(Deployment deployment) {
    return deployment.problems().stream()
        .anyMatch(problem -> problem.is(DEPLOYMENT_PAUSED, DEPLOYMENT_FAILED));
  }

  private static Problem withoutAdvice(Problem problem) {
    Problem bare = problem.fixes().isEmpty() ? problem : problem.withFixes().withHint(null);
    return problem.is(DEPLOYMENT_PAUSED, DEPLOYMENT_FAILED, MODULE_HELD)
        ? bare.withMessage(
            problem
                .message()
                .replaceFirst(" is paused: ", " was paused: ")
                .replaceFirst(" has failed: ", " failed: ")
                .replaceFirst(" waits for you: ", " was waiting for you: "))
        : bare;
  }
}
