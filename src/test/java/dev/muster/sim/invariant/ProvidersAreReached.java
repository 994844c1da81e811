package dev.muster.sim.invariant;

import dev.muster.model.ResourceOwner;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.PlannedFlow;
import dev.muster.model.view.Status;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * At rest, an app's address for its database leads to that database, whose node lets the app in. No
 * two networks anywhere have one subnet.
 */
public record ProvidersAreReached(Rig rig, Site site) implements Witness {
  private static final String NAME = "providers are reached";

  @Override
  public void atRest(Records records, Status status) {
    List<String> subnets =
        site.hosts().stream()
            .flatMap(host -> Stream.ofNullable(host.network.plan))
            .flatMap(plan -> plan.modules().stream())
            .flatMap(module -> module.ranges().stream())
            .toList();
    if (Set.copyOf(subnets).size() < subnets.size()) {
      throw new Violation(NAME, "some of these are used twice: " + subnets);
    }
    for (Run run : site.running()) {
      ResourceOwner owner = run.owner();
      Login login = Login.of(run).filter(each -> each.host().startsWith("10.")).orElse(null);
      if (login != null
          && records.orderOf(owner).isPresent()
          && !records.hasCondition(owner.module(), ".paused", ".failed", ".restored", ".damaged")) {
        check(run, login);
      }
    }
  }

  private void check(Run run, Login login) {
    ResourceOwner owner = run.owner();
    NetworkPlan own = site.host(owner.node()).network.plan;
    PlannedFlow dialled =
        own.flows().stream()
            .filter(each ->
                each.flow().from().equals(owner.node())
                    && each.flow().caller().equals(owner.module())
                    && each.address().equals(login.host()))
            .min(Comparator.comparing(PlannedFlow::state))
            .filter(each ->
                each.flow().to().equals(login.node()) && each.state() != PlannedFlow.State.CLOSING)
            .orElseThrow(() ->
                new Violation(
                    NAME, run + " has no way to " + login.node() + " among " + own.flows()));
    if (!site.host(login.node()).network.plan.flows().contains(dialled)
        || !dialled.sources().containsAll(own.of(owner).orElseThrow().ranges())) {
      throw new Violation(NAME, login.node() + " does not let " + run + " in");
    }
    rig.trace.count("checked a flow");
  }
}
