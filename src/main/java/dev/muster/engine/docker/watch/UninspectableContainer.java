package dev.muster.engine.docker.watch;

import dev.muster.engine.docker.wire.ContainerDetails;
import dev.muster.engine.docker.wire.ContainerSummary;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Describes a container that cannot be inspected, from its entry in the list. It would seem gone if
 * it were left out, so it gets a failing check that gives the reason.
 */
final class UninspectableContainer {
  private static final Pattern EXIT_CODE = Pattern.compile("Exited \\((\\d{1,3})\\)");
  private static final int UNKNOWN_EXIT_CODE = 255;
  private static final Instant UNKNOWN_START = Instant.EPOCH.plusSeconds(1);

  private UninspectableContainer() {}

  /** {@code last} is its last inspection, which has what the list lacks. */
  static ContainerDetails of(
      ContainerSummary listed, @Nullable ContainerDetails last, String reason) {
    boolean running = List.of("running", "paused", "restarting").contains(listed.state());
    boolean sameRun =
        last != null && last.state().started().isPresent() && (last.state().running() || !running);
    Instant otherStart = listed.state().equals("created") ? Instant.EPOCH : UNKNOWN_START;
    Matcher exit = EXIT_CODE.matcher(listed.status());
    ContainerDetails.Attempt failure =
        new ContainerDetails.Attempt(1, "Docker cannot describe the container: " + reason);
    return new ContainerDetails(
        listed.id(),
        "/" + listed.name(),
        new ContainerDetails.State(
            listed.state(),
            running,
            listed.state().equals("paused"),
            false,
            exit.lookingAt() ? Integer.parseInt(exit.group(1)) : UNKNOWN_EXIT_CODE,
            0,
            last != null && sameRun ? last.state().startedAt() : otherStart.toString(),
            new ContainerDetails.Health("unhealthy", List.of(failure))),
        new ContainerDetails.Config(listed.labels(), last != null && last.config().tty()),
        listed.hostConfig(),
        last != null && sameRun
            ? last.networkSettings()
            : new ContainerDetails.NetworkSettings(Map.of(), listed.networks()),
        List.of());
  }
}
