package dev.muster.model.plan;

import static java.util.function.Predicate.not;

import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds what only one replica on a node can have, such as a container name or a fixed port. */
public final class SingleReplicaConstraints {
  private SingleReplicaConstraints() {}

  /** What keeps a service to one replica per node. */
  public static Optional<String> ofOneService(ReplicaSpec shape) {
    if (shape.containerName() != null) {
      return Optional.of("the container name " + shape.containerName());
    }
    Optional<String> address =
        shape.networks().values().stream()
            .flatMap(joined -> Stream.of(joined.ipv4Address(), joined.ipv6Address()))
            .filter(Objects::nonNull)
            .findFirst()
            .map(ip -> "the address " + ip);
    return address.or(() ->
        shape.ports().stream()
            .filter(port -> port.fixed().isPresent())
            .findFirst()
            .map(port -> "port " + port.published()));
  }

  /** The same, where HAProxy holds the ports that it can. */
  public static Optional<String> beside(ReplicaSpec shape) {
    List<Port> fronted = PortFrontingRules.frontable(shape);
    return ofOneService(
        shape.withPorts(shape.ports().stream().filter(not(fronted::contains)).toList()));
  }

  /** What keeps a slot's new replica from starting beside its old one. */
  public static Optional<String> ofOneSlot(ReplicaSpec shape) {
    ContainerOptions container = shape.container();
    boolean onHost =
        container == null
            ? shape.ports().stream().anyMatch(port -> port.published() != null)
            : "host".equals(container.namespaces().network());
    return ofOneService(shape)
        .or(() -> onHost ? Optional.of("its ports on the host") : Optional.empty());
  }
}
