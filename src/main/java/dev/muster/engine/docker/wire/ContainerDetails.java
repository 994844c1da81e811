package dev.muster.engine.docker.wire;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A container, inspected. Its environment is never read. */
public record ContainerDetails(
    String id,
    String name,
    State state,
    Config config,
    Host hostConfig,
    NetworkSettings networkSettings,
    List<MountPoint> mounts) {

  /** The state of its last run. */
  public record State(
      String status,
      boolean running,
      boolean paused,
      boolean oomKilled,
      int exitCode,
      long pid,
      String startedAt,
      @Nullable Health health) {

    /** Empty for a container that never ran. */
    public Optional<Instant> started() {
      return Optional.of(Instant.parse(startedAt)).filter(Instant.EPOCH::isBefore);
    }
  }

  /** Docker's own check, with its last attempts, oldest first. */
  public record Health(String status, List<Attempt> log) {}

  /** One run of a health check. */
  public record Attempt(int exitCode, String output) {}

  /** What it was made with. */
  public record Config(Map<String, String> labels, boolean tty) {}

  /** The part of its host configuration that Muster reads. */
  public record Host(String networkMode, List<String> extraHosts) {}

  /** Its ports, keyed as {@code 80/tcp}, and its networks by name. */
  public record NetworkSettings(
      Map<String, @Nullable List<PortBinding>> ports, Map<String, Joined> networks) {}

  /** Its addresses on one network; they are empty while it does not run. */
  public record Joined(
      String networkId,
      String ipAddress,
      @Nullable String globalIpv6Address,
      @Nullable String macAddress,
      List<String> aliases,
      int gwPriority) {}

  /** A volume, which has a name, or a folder of the host. */
  public record MountPoint(
      @Nullable String source, String destination, @Nullable String name, boolean rw) {}
}
