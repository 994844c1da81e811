package dev.muster.sim;

import dev.muster.engine.runtime.ReplicaStartRequest;
import dev.muster.link.Message;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.PlanPosition;
import dev.muster.sim.rig.Host;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import java.util.List;
import java.util.TreeMap;

/** Another mesh that shares the machines, and whose modules have the very same names. */
final class Strangers {
  private static final String MESH = "another mesh";

  private final Rig rig;

  Strangers(Rig rig) {
    this.rig = rig;
  }

  /** Starts a twin of each of the host's replicas, and sends its engine a plan that lists none. */
  void intrude(Host host) {
    if (host.containers.diskFull) {
      return;
    }
    for (Run run : host.containers.alive()) {
      ResourceOwner own = run.owner();
      ResourceOwner twin = new ResourceOwner(MESH, own.node(), own.module(), own.installation());
      host.containers.plant(
          new ReplicaStartRequest(twin, run.launch.service(), run.launch.slot(), new TreeMap<>()));
      rig.trace.count("foreign replica");
    }
    host.misdeliver(
        new Message.Plan(
            MESH,
            new PlanPosition(1_000, 1),
            List.of(),
            List.of(),
            List.of(),
            List.of(),
            null,
            null,
            null,
            null));
  }
}
