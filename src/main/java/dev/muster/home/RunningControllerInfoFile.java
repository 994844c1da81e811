package dev.muster.home;

import dev.muster.support.ProcessId;
import dev.muster.support.ThisBuild;
import java.io.IOException;
import java.net.URI;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How to reach a home's running controller.
 *
 * @param build the build that it runs, which a command compares with its own
 * @param dockerHost the {@code DOCKER_HOST} that its engine uses; empty for the default, and null
 *     if it has no engine
 * @param served whether it is {@code muster serve}, which only the operator restarts
 */
public record RunningControllerInfoFile(
    long pid, URI url, String token, String build, @Nullable String dockerHost, boolean served) {

  public static String thisBuild() {
    return ThisBuild.id();
  }

  public static RunningControllerInfoFile ofThisProcess(
      URI url, String token, @Nullable String dockerHost, boolean served) {
    return new RunningControllerInfoFile(
        ProcessHandle.current().pid(), url, token, thisBuild(), dockerHost, served);
  }

  public void save(Home home) throws IOException {
    Home.write(home.controllerFile(), this);
  }

  /** Ignores a file left by a killed controller, since another program may have its port now. */
  public static Optional<RunningControllerInfoFile> ofRunning(Home home) {
    return Locks.isHeld(home.controllerLock())
        ? Home.read(home.controllerFile(), RunningControllerInfoFile.class)
            .filter(file -> !ProcessId.wasKilled(file.pid()))
        : Optional.empty();
  }
}
