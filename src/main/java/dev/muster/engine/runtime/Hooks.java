package dev.muster.engine.runtime;

import static dev.muster.model.ProblemCode.HOOK_FAILED;

import dev.muster.model.Bytes;
import dev.muster.model.Problem;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.spec.Hook;
import dev.muster.support.Failures;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Runs {@code post_start} and {@code pre_stop} commands, on any runtime. */
public final class Hooks {
  public static final Duration TIMEOUT = Duration.ofMinutes(2);

  private static final int KEPT_BYTES = 8_192;
  private static final int KEPT_LINES = 20;

  /** Runs one command within {@link #TIMEOUT}, and returns its exit code. */
  public interface Runner<E extends Exception> {
    int run(ExecOrRunCommand command, boolean privileged, Stdio output)
        throws E, ExecutionException, TimeoutException;
  }

  private Hooks() {}

  /** Runs them in order, and returns the failure of the first that fails. */
  public static <E extends Exception> Optional<Problem> run(
      String service, String key, List<Hook> hooks, Runner<E> runner) throws E {
    for (Hook hook : hooks) {
      CapturedStdio output = new CapturedStdio(Bytes.EMPTY, KEPT_BYTES);
      Optional<String> failure = attempt(hook, runner, output);
      if (failure.isPresent()) {
        return Optional.of(
            Problem.of(HOOK_FAILED, "a " + key + " hook of " + service + " " + failure.get())
                .withKey("services." + service + "." + key)
                .withLogs(output.lastLines(KEPT_LINES)));
      }
    }
    return Optional.empty();
  }

  private static <E extends Exception> Optional<String> attempt(
      Hook hook, Runner<E> runner, Stdio output) throws E {
    ExecOrRunCommand command =
        new ExecOrRunCommand(
            hook.command(), null, hook.environment(), hook.user(), hook.workingDir(), false, null);
    try {
      int code = runner.run(command, hook.privileged(), output);
      return code == 0 ? Optional.empty() : Optional.of("exited with code " + code);
    } catch (TimeoutException e) {
      return Optional.of("did not end within " + TIMEOUT.toMinutes() + " minutes");
    } catch (ExecutionException e) {
      return Optional.of("could not run: " + Failures.reason(e));
    }
  }
}
