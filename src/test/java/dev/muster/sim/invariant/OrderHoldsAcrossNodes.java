package dev.muster.sim.invariant;

import dev.muster.sim.operator.Kind;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.List;

/**
 * No service of the spread module starts before what it depends on has been ready, on some node.
 */
public final class OrderHoldsAcrossNodes implements Witness {
  private final Rig rig;
  private final Site site;

  public OrderHoldsAcrossNodes(Rig rig, Site site) {
    this.rig = rig;
    this.site = site;
  }

  @Override
  public void started(Run run) {
    if (!run.owner().module().equals(Kind.SHOP.id())) {
      return;
    }
    List<Run> earlier =
        site.hosts().stream()
            .flatMap(host -> host.containers.runs().stream())
            .filter(other -> other.owner().installation().equals(run.owner().installation()))
            .toList();
    boolean holds =
        switch (run.service()) {
          case "migrate" -> earlier.stream().anyMatch(other -> other.service().equals("db"));
          case "shop" ->
              earlier.stream()
                  .anyMatch(other ->
                      other.hasCompleted()
                          && other.variable("SCHEMA").equals(run.variable("SCHEMA")));
          default -> true;
        };
    if (!holds) {
      throw new Violation("order holds across nodes", run + " started before what it depends on");
    }
    rig.trace.count("checked an order across nodes");
  }
}
