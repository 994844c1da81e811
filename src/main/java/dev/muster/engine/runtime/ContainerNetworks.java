package dev.muster.engine.runtime;

import dev.muster.model.ResourceOwner;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The bridges that one assignment's containers are on, and their addresses there. */
public record ContainerNetworks(List<Bridge> bridges, List<Container> containers) {
  public static final ContainerNetworks NONE = new ContainerNetworks(List.of(), List.of());

  /**
   * One of Docker's networks.
   *
   * @param own whether Muster made it for this assignment
   * @param named whether Muster serves its names, with addresses from the upper half of its subnet
   */
  public record Bridge(
      String network, String device, String subnet, boolean own, boolean named, boolean internal) {}

  /** A replica or a one-off copy. Its first endpoint is the one with its default route. */
  public record Container(String id, List<Endpoint> endpoints) {}

  /** A container's address on the bridge {@code device}. */
  public record Endpoint(String device, String address) {}

  /** What the private network asks of the container runtime. */
  public interface Source {
    /** Empty while the runtime does not answer. */
    Optional<Map<ResourceOwner, ContainerNetworks>> networks();

    /** Whether the runtime answers. It asks nothing itself. */
    boolean isUp();

    /** Whether its containers are known not to be on this machine's own bridges. */
    boolean areElsewhere();
  }

  public List<Endpoint> endpointsOf(String container) {
    return containers.stream()
        .filter(each -> each.id().equals(container))
        .flatMap(each -> each.endpoints().stream())
        .toList();
  }

  /** The containers' addresses on other bridges than these. */
  public List<Endpoint> endpointsOff(List<Bridge> these) {
    return containers.stream()
        .flatMap(each -> each.endpoints().stream())
        .filter(endpoint ->
            these.stream().noneMatch(bridge -> bridge.device().equals(endpoint.device())))
        .distinct()
        .toList();
  }
}
