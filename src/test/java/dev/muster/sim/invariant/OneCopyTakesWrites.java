package dev.muster.sim.invariant;

import dev.muster.link.Message;
import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.data.TransferPart;
import dev.muster.model.plan.DataMount;
import dev.muster.model.report.Health;
import dev.muster.model.report.HealthStatement;
import dev.muster.model.report.NodeReport;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.UpRequest;
import dev.muster.sim.rig.Ask;
import dev.muster.sim.rig.Containers;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Once data has been asked to go from one node to another, no replica starts on one copy while a
 * replica runs on the other. After a move, each that starts has every row that either took. A
 * replica takes rows from when its node has stated it healthy.
 *
 * <p>That holds until the operator says where the module is to run, or to go on without its data.
 */
public final class OneCopyTakesWrites implements Witness {
  private static final String NAME = "one copy takes writes";

  /** A module's latest transfer, and the last row written since it began. */
  private static final class Watch {
    String installation;
    TransferPart part;
    String lastRow;
  }

  private final Rig rig;
  private final Site site;
  private final Map<ModuleId, Watch> watches = new HashMap<>();
  private final Set<Run> serving = new LinkedHashSet<>();
  private int rows;

  public OneCopyTakesWrites(Rig rig, Site site) {
    this.rig = rig;
    this.site = site;
  }

  @Override
  public void asked(Ask ask) {
    if (ask.consent().leaveData()
        || ask.request() instanceof ModuleOperation.Assign
        || (ask.request() instanceof UpRequest up && (!up.on().isEmpty() || up.any() != null))) {
      watches.remove(ask.module());
    }
  }

  /**
   * A machine that is put back in time starts what it ran then, until it hears from the controller.
   */
  @Override
  public void rewound(String node) {
    watches.values().removeIf(watch -> watch.part.nodes().contains(node));
  }

  @Override
  public void stored(Records before, Records after) {
    after.movedSince(
        before,
        (module, deployment) ->
            deployment
                .transfer()
                .ifPresent(transfer -> {
                  if (before.stage(module.id(), deployment.number()).isEmpty()) {
                    Watch watch = new Watch();
                    watch.installation = module.installation().id();
                    watch.part = transfer.parts().getFirst();
                    watches.put(module.id(), watch);
                  }
                  rig.trace.count(transfer.verb() + " " + Words.of(deployment.stage()));
                }));
  }

  @Override
  public void nodeSaid(String node, Message message) {
    HealthStatement statement =
        switch (message) {
          case Message.Stated(HealthStatement stated) -> stated;
          case Message.Report(NodeReport report) -> report.health();
          default -> null;
        };
    for (Run run : statement == null ? List.<Run>of() : site.host(node).containers.alive()) {
      if (run.launch.service().mountsData()
          && run.isHealthy()
          && statement.healthOf(run.owner()).stream()
              .flatMap(health -> health.replicas().stream())
              .anyMatch(each ->
                  each.service().equals(run.service())
                      && each.revision().equals(run.launch.service().revision())
                      && each.health() == Health.HEALTHY)) {
        serving.add(run);
      }
    }
    write();
  }

  /** A replica writes until the very end. */
  @Override
  public void touched(String verb, ResourceOwner owner) {
    write();
  }

  @Override
  public void started(Run run) {
    Watch watch = watchOf(run);
    if (watch == null) {
      return;
    }
    for (Run other : site.running()) {
      if (watch.equals(watchOf(other)) && !other.owner().equals(run.owner())) {
        throw new Violation(NAME, run + " was started while " + other + " runs on the other copy");
      }
    }
    rig.trace.count("checked that one copy runs");
    if (watch.part.isMove() && watch.lastRow != null) {
      if (!rowsOf(run).contains(watch.lastRow)) {
        throw new Violation(NAME, run + " was started on a copy that lacks " + watch.lastRow);
      }
      rig.trace.count("checked the rows of a moved copy");
    }
  }

  private void write() {
    serving.removeIf(run -> !run.isRunning());
    for (Run run : serving) {
      String row = "row " + ++rows + " from " + run.owner().node();
      rowsOf(run).add(row);
      Optional.ofNullable(watchOf(run)).ifPresent(watch -> watch.lastRow = row);
    }
  }

  private Watch watchOf(Run run) {
    Watch watch = watches.get(run.owner().module());
    return watch != null
            && watch.installation.equals(run.owner().installation())
            && run.launch.service().mountsData()
            && watch.part.services().contains(run.service())
            && watch.part.nodes().contains(run.owner().node())
        ? watch
        : null;
  }

  private List<String> rowsOf(Run run) {
    Containers containers = site.host(run.owner().node()).containers;
    return containers.rowsIn(
        containers
            .volumesOf(run.owner())
            .get(DataMount.of(run.launch.service()).getFirst().source()));
  }
}
