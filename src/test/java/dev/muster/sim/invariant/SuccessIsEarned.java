package dev.muster.sim.invariant;

import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.plan.SlotDnsAndVolumeNames;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentStage;
import dev.muster.sim.rig.Captions;
import dev.muster.sim.rig.Incarnation;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** No deployment is called a success unless its replicas were healthy for {@code monitor}. */
public final class SuccessIsEarned implements Witness {
  private final Rig rig;
  private final Site site;
  private final Map<ResourceOwner, Long> issuedAt = new HashMap<>();

  public SuccessIsEarned(Rig rig, Site site) {
    this.rig = rig;
    this.site = site;
  }

  /** What passed before the backup was taken was judged then. */
  @Override
  public void restored(Records backup) {
    issuedAt.clear();
  }

  @Override
  public void stored(Records before, Records after) {
    after.issuedSince(before).forEach(order -> issuedAt.put(order.owner(), rig.time.now()));
    after.movedSince(
        before,
        (module, deployment) -> {
          // A stop of a paused module succeeds in stopping it, and claims nothing of its version.
          if ((deployment.stage() == DeploymentStage.DONE
                  || deployment.stage() == DeploymentStage.UNCHANGED)
              && module.installation().hold() == null) {
            for (String node : deployment.started().inputs().nodes()) {
              ResourceOwner owner =
                  new ResourceOwner(site.mesh(), node, module.id(), module.installation().id());
              // The next deployment may have begun in the same transaction.
              Order order =
                  (module.isIdle() && deployment.number() == module.installation().deployments()
                          ? after
                          : before)
                      .orderOf(owner)
                      .orElse(null);
              // A node that is away is not awaited for replicas that only leave it.
              if (order != null && !order.services().isEmpty() && !order.onlyClears()) {
                check(order, after.orderOf(owner).filter(order::equals).isPresent(), deployment);
              }
            }
          }
        });
  }

  private void check(Order order, boolean current, Deployment deployment) {
    long since = current ? issuedAt.getOrDefault(order.owner(), 0L) : 0;
    for (ServicePlan plan : order.services().values()) {
      long needed =
          plan.spec().update().monitor().toMillis() * 1_000 / (1_000 + Incarnation.MOST_DRIFT) - 1;
      for (SlotDnsAndVolumeNames slot :
          plan.stopped() || order.awaits(plan.name())
              ? List.<SlotDnsAndVolumeNames>of()
              : plan.replicas()) {
        long longest =
            site.host(order.owner().node()).containers.runs().stream()
                .filter(run ->
                    run.owner().equals(order.owner())
                        && run.isOf(plan)
                        && run.launch.slot().number() == slot.number())
                .mapToLong(run -> run.longestHealth(since))
                .max()
                .orElse(-1);
        if (longest < needed) {
          throw new Violation(
              "success is earned",
              "deployment %d is %s, but slot %d of %s was healthy for %d ms"
                  .formatted(
                      deployment.number(),
                      deployment.stage(),
                      slot.number(),
                      Captions.of(order),
                      longest));
        }
        rig.trace.count("checked a success");
      }
    }
  }
}
