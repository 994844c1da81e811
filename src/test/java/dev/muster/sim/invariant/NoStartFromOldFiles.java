package dev.muster.sim.invariant;

import dev.muster.link.Message;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.Order;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A node whose files were put back starts nothing from an order that it had left, beside a newer
 * replica of the service, until it hears from the controller.
 */
public final class NoStartFromOldFiles implements Witness {
  private final Rig rig;
  private final Site site;
  private final Map<ResourceOwner, Order> newest = new HashMap<>();

  /**
   * For the assignments that ran just their newest order when the files were put back, those
   * replicas.
   */
  private final Map<ResourceOwner, List<Run>> unheard = new HashMap<>();

  public NoStartFromOldFiles(Rig rig, Site site) {
    this.rig = rig;
    this.site = site;
  }

  @Override
  public void engineSaved(Order order) {
    newest.put(order.owner(), order);
    unheard.remove(order.owner());
  }

  @Override
  public void rewound(String node) {
    site.host(node).containers.alive().stream()
        .collect(Collectors.groupingBy(Run::owner))
        .forEach((owner, runs) -> {
          if (runs.stream().allMatch(this::isOfNewestOrder)) {
            unheard.put(owner, runs);
          }
        });
    rig.trace.count("node files put back", node);
  }

  @Override
  public void planArrived(String node, Message.Plan plan) {
    unheard.keySet().removeIf(owner -> owner.node().equals(node));
  }

  @Override
  public void started(Run run) {
    List<Run> running =
        unheard.getOrDefault(run.owner(), List.of()).stream()
            .filter(other ->
                other.isRunning()
                    && other.service().equals(run.service())
                    && isUnknownToOldFiles(other))
            .toList();
    if (!running.isEmpty() && !isOfNewestOrder(run) && !newest.get(run.owner()).isFrozen()) {
      throw new Violation("no start from old files", run + " was started beside " + running);
    }
  }

  /**
   * Files from the middle of an update list both replicas, so an engine cannot tell that they are
   * old.
   */
  private boolean isUnknownToOldFiles(Run run) {
    return site.host(run.owner().node()).containers.runs().stream()
            .filter(other -> other.id.equals(run.id))
            .count()
        == 1;
  }

  private boolean isOfNewestOrder(Run run) {
    return newest.containsKey(run.owner())
        && newest.get(run.owner()).services().values().stream().anyMatch(run::isOf);
  }
}
