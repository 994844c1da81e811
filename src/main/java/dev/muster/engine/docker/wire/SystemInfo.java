package dev.muster.engine.docker.wire;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What an engine says about itself and its kernel. */
public record SystemInfo(
    String serverVersion,
    String operatingSystem,
    String architecture,
    List<List<String>> driverStatus,
    String systemTime,
    String loggingDriver,
    @Nullable String cgroupVersion,
    boolean memoryLimit,
    boolean swapLimit,
    boolean cpuCfsQuota,
    boolean cpuShares,
    boolean cpuSet,
    boolean pidsLimit,
    boolean oomKillDisable,
    Map<String, OciRuntime> runtimes,
    List<String> securityOptions,
    List<String> warnings,
    @Nullable String dockerRootDir) {

  /** An entry of {@code runtimes}. */
  public record OciRuntime(@Nullable String path) {}

  /** Whether a container may read only files that carry a container's SELinux label. */
  public boolean usesSelinux() {
    return securityOptions.contains("name=selinux");
  }

  /** Whether its images are in containerd's store, which gives them other ids than overlay2. */
  public boolean hasContainerdStore() {
    return driverStatus.stream().anyMatch(pair -> pair.contains("io.containerd.snapshotter.v1"));
  }

  /** Whether containers live in a network of the engine's own, from which ports are forwarded. */
  public boolean forwardsPorts() {
    return securityOptions.contains("name=rootless") || operatingSystem.contains("Docker Desktop");
  }
}
