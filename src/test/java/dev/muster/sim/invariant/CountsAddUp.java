package dev.muster.sim.invariant;

import dev.muster.model.state.ModuleState;
import dev.muster.model.state.ServiceOverrides;
import dev.muster.model.view.NodeView;
import dev.muster.model.view.Status;
import dev.muster.sim.operator.Kind;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * At rest the spread module has as many replicas in the whole fleet as were asked for, or says why
 * not.
 */
public final class CountsAddUp implements Witness {
  private final Rig rig;
  private final Site site;

  public CountsAddUp(Rig rig, Site site) {
    this.rig = rig;
    this.site = site;
  }

  @Override
  public void atRest(Records records, Status status) {
    ModuleState state = records.modules().get(Kind.SHOP.id());
    if (state == null
        || state.running().isEmpty()
        || records.hasCondition(
            state.id(),
            ".paused",
            ".failed",
            ".restored",
            ".damaged",
            ".unplanned",
            ".unhealthy",
            ".short")) {
      return;
    }
    ServiceOverrides controls = state.installation().inputs().controls();
    Map<String, List<Run>> runs =
        site.running().stream()
            .filter(run -> run.owner().module().equals(state.id()))
            .collect(Collectors.groupingBy(Run::service));
    Map<String, String> variables =
        state.running().stream()
            .flatMap(each -> Stream.ofNullable(each.order().services().get("shop")))
            .findFirst()
            .orElseThrow()
            .shape()
            .environment();
    int undrained =
        (int) status.nodes().stream().filter(node -> node.state() == NodeView.State.READY).count();
    Map<String, Integer> wanted =
        Map.of(
            "db",
            1,
            "shop",
            controls.scale().getOrDefault("shop", Integer.parseInt(variables.get("REPLICAS"))),
            "agent",
            undrained);
    wanted.forEach((service, count) -> {
      int found = runs.getOrDefault(service, List.of()).size();
      boolean waits =
          service.equals("agent")
              && records.hasCondition(state.id(), ".not-moved")
              && found > count;
      if (found != (controls.isStopped(service) ? 0 : count) && !waits) {
        throw new Violation(
            "counts add up", service + " has " + found + " replicas, and should have " + count);
      }
    });
    rig.trace.count("checked the counts of a spread module");
  }
}
