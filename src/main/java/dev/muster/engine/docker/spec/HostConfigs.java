package dev.muster.engine.docker.spec;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.docker.wire.ContainerResources;
import dev.muster.engine.docker.wire.HostConfig;
import dev.muster.engine.docker.wire.PortBinding;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.ContainerResourceLimits;
import dev.muster.model.spec.Devices;
import dev.muster.model.spec.HostnameAndDnsOptions;
import dev.muster.model.spec.Namespaces;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.Privileges;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Builds the {@code HostConfig} part of the request that creates a container. */
final class HostConfigs {
  private static final Map<String, String> LOG_BOUNDS = Map.of("max-size", "10m", "max-file", "3");

  private HostConfigs() {}

  static HostConfig of(ContainerInputs plan) {
    ContainerOptions options = plan.options();
    Namespaces shared = options.namespaces();
    HostnameAndDnsOptions addressing = options.addressing();
    Privileges privileges = options.privileges();
    ServiceReferenceResolver peers = plan.peers();
    ContainerMounts mounts = new ContainerMounts(plan);
    return new HostConfig(
        new HostConfig.Restart("no"),
        logging(plan),
        plan.isReplica() ? bindings(plan.shape().ports()) : Map.of(),
        mounts.shortForms(),
        mounts.longForms(),
        mounts.tmpfs(),
        peers.volumesFrom(),
        options.storageOpt(),
        networkMode(plan),
        peers.namespace(shared.pid()),
        peers.namespace(shared.ipc()),
        shared.uts(),
        shared.user(),
        shared.cgroup(),
        peers.bridgeLinks(),
        plan.names().resolvers(addressing.dns()),
        addressing.dnsOpt(),
        addressing.dnsSearch(),
        addressing.extraHosts(),
        privileges.groupAdd(),
        capabilities(privileges.capAdd()),
        capabilities(privileges.capDrop()),
        privileges.privileged(),
        privileges.readOnly(),
        privileges.securityOpt(),
        privileges.sysctls(),
        options.annotations(),
        options.init(),
        options.ociRuntime(),
        options.isolation(),
        resources(options.limits(), options.devices()));
  }

  /** In the form that Docker's own clients send. */
  private static List<String> capabilities(List<String> names) {
    return names.stream()
        .map(name -> name.toUpperCase(Locale.ROOT))
        .map(name -> name.equals("ALL") || name.startsWith("CAP_") ? name : "CAP_" + name)
        .distinct()
        .sorted()
        .toList();
  }

  private static String networkMode(ContainerInputs plan) {
    String mode = plan.peers().namespace(plan.options().namespaces().network());
    return mode != null
        ? mode
        : NetworkEndpointBuilder.atCreation(plan).stream()
            .findFirst()
            .map(NetworkEndpointBuilder.Join::network)
            .orElse("none");
  }

  /** Caps {@code json-file}, Docker's default and the only driver that can fill a disk. */
  private static HostConfig.@Nullable Logging logging(ContainerInputs plan) {
    ContainerOptions options = plan.options();
    if (options.logDriver() != null || !options.logOptions().isEmpty()) {
      return new HostConfig.Logging(options.logDriver(), options.logOptions());
    }
    String driver = plan.engine().info().loggingDriver();
    return driver.equals("json-file") ? new HostConfig.Logging(driver, LOG_BOUNDS) : null;
  }

  private static Map<String, List<PortBinding>> bindings(List<Port> ports) {
    Map<String, List<PortBinding>> bindings = new TreeMap<>();
    for (Port port : ports) {
      bindings
          .computeIfAbsent(port.target() + "/" + port.protocol(), _ -> new ArrayList<>())
          .add(
              new PortBinding(
                  requireNonNullElse(port.hostIp(), ""), requireNonNullElse(port.published(), "")));
    }
    return bindings;
  }

  private static ContainerResources resources(ContainerResourceLimits limits, Devices devices) {
    SortedMap<String, Long> none = new TreeMap<>();
    ContainerResourceLimits.BlockIo disks =
        requireNonNullElse(
            limits.blockIo(), new ContainerResourceLimits.BlockIo(0, none, none, none, none, none));
    return new ContainerResources(
        limits.nanoCpus(),
        limits.cpuShares(),
        limits.cpuPeriod(),
        limits.cpuQuota(),
        limits.cpuRtPeriod(),
        limits.cpuRtRuntime(),
        limits.cpuset(),
        limits.memory(),
        limits.memoryReservation(),
        limits.memorySwap(),
        limits.memorySwappiness(),
        limits.oomKillDisable(),
        limits.oomScoreAdj(),
        limits.pids() == 0 ? null : Long.valueOf(limits.pids()),
        limits.shmSize(),
        limits.cgroupParent(),
        limits.ulimits(),
        disks.weight(),
        byDevice(disks.weightDevice(), ContainerResources.Weight::new),
        byDevice(disks.readBps(), ContainerResources.Rate::new),
        byDevice(disks.readIops(), ContainerResources.Rate::new),
        byDevice(disks.writeBps(), ContainerResources.Rate::new),
        byDevice(disks.writeIops(), ContainerResources.Rate::new),
        devices.mappings().stream()
            .map(it -> new ContainerResources.Device(it.source(), it.target(), it.permissions()))
            .toList(),
        devices.cgroupRules(),
        devices.requests().stream().map(HostConfigs::request).toList());
  }

  private static ContainerResources.DeviceRequest request(Devices.Claim claim) {
    return new ContainerResources.DeviceRequest(
        claim.driver(),
        claim.count(),
        claim.ids(),
        claim.capabilities().isEmpty() ? List.of() : List.of(claim.capabilities()),
        claim.options());
  }

  private static <T> List<T> byDevice(Map<String, Long> values, BiFunction<String, Long, T> make) {
    return values.entrySet().stream().map(it -> make.apply(it.getKey(), it.getValue())).toList();
  }
}
