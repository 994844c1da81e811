package dev.muster.planner.workload;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.plan.PortFrontingRules;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Port;
import dev.muster.model.spec.ReplicaSpec;
import dev.muster.model.spec.RuntimeKind.Ability;
import dev.muster.model.spec.ServiceSpec;
import java.util.List;

/** How the services of a spread module reach each other, and how others reach them. */
public final class SpreadNetworks {
  private SpreadNetworks() {}

  /** Whether the two share a network on which they find each other on any node. */
  public static boolean connect(ServiceSpec one, ServiceSpec other, ModuleSpec spec) {
    return one.shape().networks().keySet().stream()
        .anyMatch(key ->
            other.shape().networks().containsKey(key)
                && requireNonNull(spec.networks().get(key)).spread().mayHaveServedNames());
  }

  /** The published ports that go on answering on a node when the replicas have left it. */
  public static List<Port> forwardedPorts(ServiceSpec service) {
    ReplicaSpec shape = service.shape();
    return service.rules().isGlobal()
            || !shape.has(Ability.PUBLISHES_PORTS)
            || !PortFrontingRules.hasOwnPorts(shape)
        ? List.of()
        : shape.ports().stream()
            .filter(port ->
                port.fixed().isPresent()
                    && requireNonNullElse(port.hostIp(), "").matches("|0\\.0\\.0\\.0"))
            .toList();
  }
}
