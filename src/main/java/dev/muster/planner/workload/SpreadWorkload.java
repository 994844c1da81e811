package dev.muster.planner.workload;

import static java.util.Objects.requireNonNull;

import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SpreadRole;
import dev.muster.model.spec.Dependency;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.RuntimeKind.Ability;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.spec.UpdatePolicy;
import dev.muster.model.state.Layout;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Cuts the plans of a whole module down to what its layout gives one node. */
final class SpreadWorkload {
  private final Layout layout;
  private final ModuleSpec spec;
  private final Map<String, SpreadRole> roles = new HashMap<>();

  SpreadWorkload(Layout layout, ModuleSpec spec) {
    this.layout = layout;
    this.spec = spec;
    for (ServiceSpec service : spec.services().values()) {
      String name = service.name();
      int total = layout.total(name);
      boolean awaited =
          spec.services().values().stream()
              .flatMap(other -> Stream.ofNullable(other.dependsOn().get(name)))
              .anyMatch(wait -> wait.until() == Dependency.Until.COMPLETED);
      roles.put(
          name,
          new SpreadRole(
              total > 1 && !service.rules().isGlobal(),
              awaited,
              service.update().tolerated(total),
              false));
    }
  }

  boolean isOf(Layout other, ModuleSpec its) {
    return layout.equals(other) && spec.equals(its);
  }

  ModuleWorkload cut(ModuleWorkload whole) {
    SortedMap<String, ServicePlan> services = new TreeMap<>(whole.services());
    services.keySet().removeIf(name -> !layout.of(name).containsKey(whole.owner().node()));
    services.replaceAll((_, plan) -> withRole(plan));
    return new ModuleWorkload(whole.owner(), services);
  }

  private ServicePlan withRole(ServicePlan whole) {
    SpreadRole role =
        requireNonNull(roles.get(whole.name()))
            .withCompleted(whole.run().equals(layout.completed().get(whole.name())));
    ServicePlan plan = whole.withRole(role);
    UpdatePolicy update = plan.spec().update();
    // Its replicas run side by side anyway, and callers on this node then never wait for one.
    boolean overlaps =
        role.several()
            && update.startFirst() == null
            && !plan.mountsData()
            && !role.awaited()
            && plan.shape().has(Ability.PUBLISHES_PORTS);
    return overlaps ? plan.withSpec(plan.spec().withUpdate(update.startingFirst())) : plan;
  }
}
