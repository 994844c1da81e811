package dev.muster.cli.change;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.CANARY_RUNNING;
import static dev.muster.model.ProblemCode.TIMEOUT;
import static java.util.Objects.requireNonNullElse;

import dev.muster.api.ApiPaths;
import dev.muster.cli.output.ChangeText;
import dev.muster.cli.output.ProblemText;
import dev.muster.cli.output.ProgressText;
import dev.muster.cli.session.CallerInterruptAndTerminal;
import dev.muster.cli.session.ExitCode;
import dev.muster.cli.session.Session;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.support.Failures;
import dev.muster.support.Sleep;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/** Follows a deployment to its verdict, through restarts of the controller. */
public final class DeploymentFollower {
  public static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(10);

  private static final long TICK_MILLIS = 200;

  /** The shortest pause between polls, so that many replicas do not flood the output. */
  private static final Duration POLL_PAUSE = Duration.ofMillis(40);

  private final Session session;
  private final Duration timeout;
  private volatile long deadline;

  public DeploymentFollower(Session session, Duration timeout) {
    this.session = session;
    this.timeout = timeout;
    this.deadline = System.nanoTime() + timeout.toNanos();
  }

  /** The deployment as last seen: with no outcome, if the time ran out. */
  public DeploymentView follow(ChangeResult accepted) {
    ModuleId module = accepted.moduleId();
    String path = ApiPaths.module(module) + "/deployments/" + accepted.deployment();
    ProgressText progress =
        new ProgressText(
            session.err(),
            accepted.plan().stream().flatMap(step -> step.nodes().stream()).distinct().count() > 1);
    CallerInterruptAndTerminal.Registration onInterrupt =
        session
            .env()
            .caller()
            .onInterrupt(() ->
                session
                    .err()
                    .line("The deployment goes on. `" + module.command("cancel") + "` ends it."));
    try {
      DeploymentView view = fetch(path);
      progress.show(view);
      while (view.outcome() == null && !isLate()) {
        // A canary's steps take the time that the file gives them.
        if (timeout.equals(DEFAULT_TIMEOUT)
            && !view.problems().isEmpty()
            && view.problems().stream().allMatch(wait -> wait.is(CANARY_RUNNING))) {
          deadline = System.nanoTime() + timeout.toNanos();
        }
        String next = path + "?cursor=" + view.cursor();
        Sleep.pause(POLL_PAUSE);
        view =
            await(
                    CompletableFuture.supplyAsync(() -> fetch(next), Thread::startVirtualThread),
                    progress)
                .orElse(view);
        progress.show(view);
      }
      return view;
    } finally {
      onInterrupt.close();
    }
  }

  public ChangeResult verdict(ChangeResult accepted) {
    return result(accepted, follow(accepted));
  }

  public boolean isLate() {
    return System.nanoTime() - deadline >= 0;
  }

  /** A result with no outcome yet becomes a failure in {@link #printVerdict}. */
  static ChangeResult result(ChangeResult accepted, DeploymentView view) {
    return accepted
        .ended(
            requireNonNullElse(view.outcome(), ChangeOutcome.FAILED),
            view.outcome() == null ? List.of() : view.problems())
        .plusWarnings(view.warnings())
        .withAddresses(view.addresses());
  }

  /** Prints the result, and returns the exit code. */
  public int printVerdict(ChangeResult result, String done) {
    ModuleId module = result.moduleId();
    if (isUndecided(result)) {
      session.report(explainTimeout(result));
      return ExitCode.FAILURE;
    }
    session.show(
        result,
        (out, _) -> {
          ProblemText.errors(session.err(), result.problems());
          ChangeText.verdict(out, result, module, done);
        });
    return result.outcome().isSuccess() ? ExitCode.SUCCESS : ExitCode.FAILURE;
  }

  /** Adds a timeout problem to a result that has no verdict. */
  public ChangeResult explainTimeout(ChangeResult result) {
    if (!isUndecided(result)) {
      return result;
    }
    ModuleId module = result.moduleId();
    Problem late =
        Problem.of(
                TIMEOUT,
                "there is no verdict after " + Words.duration(timeout) + "; the deployment goes on")
            .withFixes(module.command("wait"), module.command("cancel"));
    return result.ended(ChangeOutcome.FAILED, List.of(late));
  }

  static boolean isUndecided(ChangeResult result) {
    return result.outcome() == ChangeOutcome.FAILED && result.problems().isEmpty();
  }

  private Optional<DeploymentView> await(
      CompletableFuture<DeploymentView> answer, ProgressText progress) {
    while (!isLate()) {
      try {
        return Optional.of(answer.get(TICK_MILLIS, TimeUnit.MILLISECONDS));
      } catch (TimeoutException e) {
        progress.tick();
      } catch (ExecutionException | InterruptedException e) {
        throw Failures.cannot("follow the deployment", requireNonNullElse(e.getCause(), e));
      }
    }
    return Optional.empty();
  }

  private DeploymentView fetch(String path) {
    return withRetries(() -> session.api().get(path, DeploymentView.class));
  }

  /** Retries an idempotent call while the controller is unreachable, until the timeout. */
  public <T> T withRetries(Supplier<T> call) {
    return session.withRetries(call, this::isLate);
  }
}
