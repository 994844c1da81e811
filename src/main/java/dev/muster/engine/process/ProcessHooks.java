package dev.muster.engine.process;

import dev.muster.engine.runtime.Hooks;
import dev.muster.model.Problem;
import dev.muster.model.spec.Hook;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** Runs {@code post_start} and {@code pre_stop} commands in a replica's environment. */
final class ProcessHooks {
  private ProcessHooks() {}

  /** Runs them in order, and returns the failure of the first that fails. */
  static Optional<Problem> run(String service, String kind, List<Hook> hooks, ProcessRun run)
      throws InterruptedException {
    return Hooks.<InterruptedException>run(
        service,
        kind,
        hooks,
        (command, _, output) -> {
          FutureTask<Integer> task =
              new FutureTask<>(() -> BlockingCommandRunner.exec(run, command, output));
          Thread.startVirtualThread(task);
          try {
            return task.get(Hooks.TIMEOUT.toSeconds(), TimeUnit.SECONDS);
          } finally {
            task.cancel(true);
          }
        });
  }
}
