package dev.muster.model.plan;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Bytes;
import dev.muster.model.Digests;
import dev.muster.model.GenerateWithMethods;
import dev.muster.model.adoption.Adoption;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.HealthCheck;
import dev.muster.model.spec.HealthCheckProbe;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.NetworkSpec;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.Schedule;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.ShippedBind;
import dev.muster.model.spec.VolumeSpec;
import java.util.List;
import java.util.SortedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A service with all that its replicas need, so that an old revision can keep running while a new
 * one is deployed.
 *
 * @param restartToken replicas that were started under another token are restarted
 * @param image null for a process, and in a draft whose image is still to be pulled or built
 * @param slots one for each replica, numbered from 1
 * @param networks those that it joins, by key
 * @param volumes the top-level volumes that it mounts, by key
 * @param secrets the values that it uses, by name
 * @param configs the contents that it uses, by name
 * @param adoption what its module has taken over on this node
 * @param role null unless its module is spread
 */
@GenerateWithMethods
public record ServicePlan(
    ServiceSpec spec,
    String revision,
    String restartToken,
    boolean stopped,
    @Nullable ResolvedImage image,
    List<SlotDnsAndVolumeNames> slots,
    SortedMap<String, ResourceWithNodeName<NetworkSpec>> networks,
    SortedMap<String, ResourceWithNodeName<VolumeSpec>> volumes,
    SortedMap<String, SecretValue> secrets,
    SortedMap<String, Bytes> configs,
    List<OfferedPort> offered,
    @Nullable Adoption adoption,
    @Nullable SpreadRole role)
    implements ServicePlanBuilder.With {

  public String name() {
    return spec.name();
  }

  public ReplicaSpec shape() {
    return spec.shape();
  }

  public boolean isScheduled() {
    return spec.schedule() != null;
  }

  /** Only for a scheduled job. */
  public Schedule schedule() {
    return requireNonNull(spec.schedule());
  }

  /** The slots that are to have a replica. A scheduled job's slot only names its data. */
  public List<SlotDnsAndVolumeNames> replicas() {
    return isScheduled() ? List.of() : slots;
  }

  /** Whether it is to have a running replica. */
  public boolean runs() {
    return isActive() && !isScheduled();
  }

  /** Whether it is to run, all the time or on a schedule. */
  public boolean isActive() {
    return !stopped && !slots.isEmpty();
  }

  /** Tells one run of a one-shot service from the next. */
  public String run() {
    return revision + "/" + restartToken;
  }

  /** Whether other replicas, perhaps on other nodes, can take its connections. */
  public boolean hasReplicasElsewhere() {
    return role != null && role.several();
  }

  public boolean isCompletedElsewhere() {
    return role != null && role.completed();
  }

  /** How many of its replicas on this node may fail. */
  public int tolerated() {
    return role == null ? spec.update().tolerated(slots.size()) : role.tolerated();
  }

  /** Hashes what decides how a replica treats its data: image, command and files. */
  public String code() {
    ReplicaSpec shape = shape();
    List<String> shipped =
        shape.binds().stream()
            .flatMap(bind -> Stream.ofNullable(bind.shipment()))
            .filter(shipment -> !shipment.seed())
            .map(ShippedBind::bundle)
            .toList();
    return Digests.ofParts(
            image == null ? "" : image.id(),
            words(shape.entrypoint()),
            words(shape.command()),
            requireNonNullElse(shape.files(), ""),
            words(shipped))
        .substring(0, 16);
  }

  /** Whether a replica can write to a volume or to a path of the host. */
  public boolean mountsData() {
    ContainerOptions container = shape().container();
    return shape().mounts().stream().anyMatch(m -> !(m instanceof Mount.Tmpfs) && !m.readOnly())
        || slots.stream().anyMatch(slot -> !slot.volumes().isEmpty())
        || (container != null
            && container.volumesFrom().stream().anyMatch(from -> !from.endsWith(":ro")));
  }

  public ServicePlan with(ReplicaSpec other) {
    return withSpec(spec.withShape(other));
  }

  public ServicePlan adopting(
      Adoption taken,
      List<SlotDnsAndVolumeNames> itsSlots,
      SortedMap<String, ResourceWithNodeName<NetworkSpec>> itsNetworks,
      SortedMap<String, ResourceWithNodeName<VolumeSpec>> itsVolumes) {
    return withSlots(itsSlots)
        .withNetworks(itsNetworks)
        .withVolumes(itsVolumes)
        .withAdoption(taken);
  }

  private static String words(@Nullable List<String> words) {
    return words == null ? "" : Digests.ofParts(words.toArray(String[]::new));
  }

  /** Whether its image has yet to be pulled or built. */
  public boolean awaitsImage() {
    return spec.image() != null && image == null;
  }

  public boolean hasHealthCheck() {
    HealthCheck check = shape().healthCheck();
    if (check != null && check.probe() != null) {
      return !(check.probe() instanceof HealthCheckProbe.Disabled);
    }
    return image != null && image.hasHealthCheck();
  }
}
