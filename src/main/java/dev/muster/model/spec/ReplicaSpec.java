package dev.muster.model.spec;

import dev.muster.model.GenerateWithMethods;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a service's definition that can change only by recreating its replicas.
 *
 * @param entrypoint null keeps the image's; empty clears it
 * @param command null keeps the image's
 * @param environment with the entries of {@code env_file}
 * @param unsetEnvironment names that are listed without a value, which hides the image's
 * @param healthCheck null keeps the image's
 * @param stopGrace null for the default of 10 seconds
 * @param files for a process, the bundle of the module's folder
 * @param container null for a process
 */
@GenerateWithMethods
public record ReplicaSpec(
    RuntimeKind runtime,
    @Nullable List<String> entrypoint,
    @Nullable List<String> command,
    SortedMap<String, String> environment,
    List<String> unsetEnvironment,
    @Nullable String workingDir,
    List<Port> ports,
    List<Mount> mounts,
    SortedMap<String, NetworkAttachment> networks,
    List<SecretOrConfigMount> secrets,
    List<SecretOrConfigMount> configs,
    @Nullable HealthCheck healthCheck,
    @Nullable String stopSignal,
    @Nullable Duration stopGrace,
    List<Hook> postStart,
    List<Hook> preStop,
    @Nullable String files,
    @Nullable ContainerOptions container)
    implements ReplicaSpecBuilder.With {

  public static final Duration DEFAULT_STOP_GRACE = Duration.ofSeconds(10);

  public @Nullable String containerName() {
    return container == null ? null : container.containerName();
  }

  public Duration stopGraceOrDefault() {
    return stopGrace == null ? DEFAULT_STOP_GRACE : stopGrace;
  }

  public List<Mount.Bind> binds() {
    return mounts.stream()
        .filter(Mount.Bind.class::isInstance)
        .map(Mount.Bind.class::cast)
        .toList();
  }

  /** The stored copies that replace the module's folder after a rollback. */
  public List<String> restoredBundles() {
    return binds().stream()
        .flatMap(bind -> Stream.ofNullable(bind.shipment()))
        .filter(ShippedBind::restored)
        .map(ShippedBind::bundle)
        .toList();
  }

  public ReplicaSpec withBinds(UnaryOperator<Mount.Bind> change) {
    return withMounts(
        mounts.stream()
            .map(mount -> mount instanceof Mount.Bind bind ? change.apply(bind) : mount)
            .toList());
  }

  public ReplicaSpec with(List<Port> otherPorts, List<Mount> otherMounts) {
    return withPorts(otherPorts).withMounts(otherMounts);
  }

  /** Whether a replica lives in a namespace of another service's container. */
  public boolean joins(String service) {
    if (container == null) {
      return false;
    }
    Namespaces shared = container.namespaces();
    return Stream.of(shared.network(), shared.pid(), shared.ipc())
        .anyMatch(("service:" + service)::equals);
  }

  /** Whether a replica refers to a specific container of another service. */
  public boolean isTiedTo(String service) {
    return joins(service)
        || (container != null
            && container.volumesFrom().stream()
                .anyMatch(from -> from.split(":", 2)[0].equals(service)));
  }

  public boolean has(RuntimeKind.Ability ability) {
    return runtime.has(ability);
  }
}
