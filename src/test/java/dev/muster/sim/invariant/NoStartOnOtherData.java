package dev.muster.sim.invariant;

import dev.muster.model.ModuleId;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.DataMount;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import dev.muster.world.fake.FakeRuntime;
import java.util.HashSet;
import java.util.Set;

/**
 * No replica starts on other data than it last had, unless the operator said {@code --leave-data}
 * while that was missing. Nor does one start beside the replica that it replaces, on the same data.
 */
public final class NoStartOnOtherData implements Witness {
  private static final String NAME = "no start on other data";

  private final Rig rig;
  private final Site site;
  private final Set<FakeRuntime.Volume> had = new HashSet<>();

  public NoStartOnOtherData(Rig rig, Site site) {
    this.rig = rig;
    this.site = site;
  }

  @Override
  public void typed(ModuleId module, DryRunAndOverrides consent) {
    if (consent.leaveData()
        && !consent.dryRun()
        && had.removeIf(volume ->
            volume.owner().module().equals(module)
                && !volume.equals(now(volume.owner(), volume.item().location())))) {
      rig.trace.count("missing data left");
    }
  }

  /** A move or a restore puts other data in the volume's place. */
  @Override
  public void stored(Records before, Records after) {
    after
        .modules()
        .values()
        .forEach(state ->
            state.transfer().stream()
                .flatMap(transfer -> transfer.parts().stream())
                .forEach(part ->
                    had.removeIf(volume ->
                        volume.owner().module().equals(state.id())
                            && volume.owner().node().equals(part.to())
                            && !volume.equals(now(volume.owner(), volume.item().location())))));
  }

  /** What the node remembered of its data may be lost with its files. */
  @Override
  public void rewound(String node) {
    had.removeIf(volume -> volume.owner().node().equals(node));
  }

  /** {@link DataIsKept} checks that the operator asked for it. */
  @Override
  public void volumeDeleted(ResourceOwner owner) {
    had.removeIf(volume -> volume.owner().equals(owner));
  }

  @Override
  public void started(Run run) {
    for (DataMount mount : DataMount.of(run.launch.service())) {
      if (mount.kind() == PersistentDataItem.Kind.VOLUME) {
        check(run, now(run.owner(), mount.source()));
      }
    }
  }

  private void check(Run run, FakeRuntime.Volume volume) {
    if (had.stream()
        .anyMatch(old ->
            old.owner().equals(run.owner())
                && old.item().equals(volume.item())
                && !old.equals(volume))) {
      throw new Violation(
          NAME, run + " has another volume than it last had, and nobody asked for that");
    }
    for (Run other : site.running()) {
      if (!other.id.equals(run.id)
          && other.owner().equals(run.owner())
          && other.service().equals(run.service())
          && other.launch.slot().equals(run.launch.slot())) {
        throw new Violation(NAME, run + " was started beside " + other + ", on the same volume");
      }
    }
    if (!had.add(volume)) {
      rig.trace.count("checked a start on the same data");
    }
  }

  private FakeRuntime.Volume now(ResourceOwner owner, String name) {
    return site.host(owner.node()).containers.volumesOf(owner).get(name);
  }
}
