package dev.muster.engine.docker.spec;

import static java.util.Objects.requireNonNull;

import dev.muster.engine.docker.api.DockerEngineInfo;
import dev.muster.engine.docker.wire.MountSpec;
import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.model.plan.ExecOrRunCommand;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.ReplicaSpec;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that a container is made from.
 *
 * @param invocation what a one-off copy runs; null for a replica
 * @param networkIds by the network's name
 * @param files the mounts of its secrets and configs
 * @param borrowed the targets that {@code volumes_from} mounts
 */
public record ContainerInputs(
    DockerEngineInfo engine,
    ReplicaStartRequest launch,
    String imageId,
    @Nullable ExecOrRunCommand invocation,
    Map<String, String> networkIds,
    ServedNames names,
    List<MountSpec> files,
    Set<String> borrowed) {

  public static ContainerOptions optionsOf(ServicePlan service) {
    return requireNonNull(service.shape().container(), "a container's service has its options");
  }

  ServicePlan service() {
    return launch.service();
  }

  ReplicaSpec shape() {
    return service().shape();
  }

  ContainerOptions options() {
    return optionsOf(service());
  }

  ServiceReferenceResolver peers() {
    return new ServiceReferenceResolver(launch);
  }

  /** A one-off copy leaves the ports, addresses and anonymous volumes to the replicas. */
  boolean isReplica() {
    return invocation == null;
  }
}
