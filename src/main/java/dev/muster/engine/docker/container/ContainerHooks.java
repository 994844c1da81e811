package dev.muster.engine.docker.container;

import static dev.muster.model.ProblemCode.*;

import dev.muster.engine.docker.api.DockerError;
import dev.muster.engine.docker.api.IoTimeout;
import dev.muster.engine.runtime.Hooks;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.spec.Hook;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Runs {@code post_start} and {@code pre_stop} commands. */
record ContainerHooks(ContainerExec execs) {
  /** Runs them in order, up to the first that fails, and says why that one did. */
  Optional<Problem> run(String container, String service, String key, List<Hook> hooks) {
    return Hooks.<RuntimeException>run(
        service,
        key,
        hooks,
        (command, privileged, output) -> {
          try {
            return IoTimeout.within(
                Hooks.TIMEOUT, () -> execs.run(container, command, privileged, output));
          } catch (DockerError | IOException e) {
            throw new ExecutionException(e);
          } catch (ProblemException e) {
            if (e.is(DOCKER_TIMEOUT)) {
              throw new TimeoutException();
            }
            throw e;
          }
        });
  }
}
