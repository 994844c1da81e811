package dev.muster.compose.render;

import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.NetworkAttachment;
import dev.muster.model.spec.NetworkSpec;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.VolumeSpec;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Sets a module that {@code data restore --as} has made apart from its original. It has no name,
 * port, route or data in common with that, provides nothing, and has its jobs paused.
 */
final class StagingCopy {
  private StagingCopy() {}

  static ModuleSpec of(ModuleSpec original) {
    SortedMap<String, ServiceSpec> services = new TreeMap<>(original.services());
    services.replaceAll((_, service) ->
        service
            .withShape(apart(service.shape()))
            .withSchedule(
                service.schedule() == null ? null : service.schedule().withStartsPaused(true)));
    SortedMap<String, NetworkSpec> networks = new TreeMap<>(original.networks());
    networks.replaceAll((_, network) ->
        new NetworkSpec(
            null,
            false,
            null,
            new TreeMap<>(),
            network.labels(),
            network.internal(),
            false,
            null,
            null,
            null,
            new TreeMap<>(),
            List.of()));
    SortedMap<String, VolumeSpec> volumes = new TreeMap<>(original.volumes());
    volumes.replaceAll(
        (_, volume) -> new VolumeSpec(null, false, null, new TreeMap<>(), volume.labels()));
    return new ModuleSpec(services, networks, volumes, original.secrets(), original.configs());
  }

  private static ReplicaSpec apart(ReplicaSpec shape) {
    SortedMap<String, NetworkAttachment> networks = new TreeMap<>(shape.networks());
    networks.replaceAll((_, joined) ->
        new NetworkAttachment(
            joined.aliases(),
            null,
            null,
            List.of(),
            null,
            null,
            new TreeMap<>(),
            joined.priority(),
            joined.gwPriority()));
    ContainerOptions container = shape.container();
    return shape
        .with(
            shape.ports().stream()
                .map(port ->
                    new Port(
                        port.target(),
                        null,
                        PortFrontingRules.LOOPBACK,
                        port.protocol(),
                        port.appProtocol()))
                .distinct()
                .toList(),
            shape.mounts().stream().map(StagingCopy::apart).toList())
        .withNetworks(networks)
        .withContainer(container == null ? null : container.nameless());
  }

  /** A host path that the original writes to becomes an empty volume. */
  private static Mount apart(Mount mount) {
    return mount instanceof Mount.Bind bind
            && bind.relative() == null
            && !bind.readOnly()
            && DataMount.holdsData(bind)
            && !bind.isMachineSetting()
        ? new Mount.Volume(null, bind.target(), false, false, null, new TreeMap<>())
        : mount;
  }
}
