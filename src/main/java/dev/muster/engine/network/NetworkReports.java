package dev.muster.engine.network;

import static java.util.function.Predicate.not;

import dev.muster.engine.host.HostRoutes;
import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NetworkReport;
import dev.muster.model.network.Subnet;
import dev.muster.support.Failures;
import dev.muster.support.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds out whether this machine can join, and builds its reports. */
final class NetworkReports {
  private static final int MOST_ROUTES = 256;

  private final String machine;
  private final NetworkTools tools;
  private final NodeKeys keys;
  private final WireGuardDevice device;
  private final PathMonitor monitor;

  NetworkReports(NetworkTools tools, NodeKeys keys, WireGuardDevice device, PathMonitor monitor)
      throws IOException {
    this.tools = tools;
    this.keys = keys;
    this.device = device;
    this.monitor = monitor;
    machine =
        Digests.ofParts(
                ProcessId.bootId(), Files.readSymbolicLink(Path.of("/proc/self/ns/net")).toString())
            .substring(0, 16);
  }

  /** Why it cannot join. A machine that can has its key afterwards. */
  @Nullable Problem obstacle(@Nullable NetworkPlan plan, boolean containersElsewhere) {
    try {
      Optional<Problem> obstacle =
          tools
              .obstacle()
              .or(() ->
                  containersElsewhere
                      ? NetworkTools.cannot(
                          "its Docker is rootless, or on another machine",
                          "Use a Docker that runs as root there.")
                      : Optional.empty());
      if (obstacle.isEmpty()) {
        keys.follow(plan);
      }
      return obstacle.orElse(null);
    } catch (IOException e) {
      return NetworkTools.cannot(Failures.reason(e), "See its log.").orElseThrow();
    }
  }

  NetworkReport of(
      @Nullable NetworkPlan plan,
      @Nullable NetworkPlan inForce,
      LinuxNetwork.@Nullable Applied applied,
      @Nullable Problem obstacle,
      @Nullable Problem trouble) {
    return new NetworkReport(
        machine,
        obstacle,
        device.port(),
        keys.publicKey(),
        keys.newestKey(),
        keys.newestGeneration(),
        obstacle == null ? otherRoutes() : List.of(),
        plan != null && !plan.isEmpty(),
        trouble,
        inForce == null ? Collections.emptySortedMap() : inForce.openFlows(),
        monitor.paths(),
        applied == null ? Collections.emptySortedMap() : applied.replicas(),
        applied == null
            ? List.of()
            : applied.modules().stream()
                .flatMap(module -> module.ownBridges().stream())
                .filter(not(ContainerNetworks.Bridge::named))
                .map(ContainerNetworks.Bridge::network)
                .sorted()
                .toList());
  }

  /**
   * Muster's bridges are left out, and so are Docker's others: each new one would make a report.
   */
  private static List<String> otherRoutes() {
    return HostRoutes.through(name -> !name.matches("m[uw]\\p{XDigit}{10,}|br-\\p{XDigit}{12}"))
        .stream()
        .map(Subnet::toString)
        .distinct()
        .sorted()
        .limit(MOST_ROUTES)
        .toList();
  }
}
