package dev.muster.sim.invariant;

import dev.muster.model.ModuleId;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.ModuleState;
import dev.muster.model.view.ModuleOperation;
import dev.muster.sim.operator.Kind;
import dev.muster.sim.rig.Ask;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A migration that the controller has seen complete runs again, on any node, only after a command.
 */
public final class OneShotRunsOnce implements Witness {
  private final Rig rig;
  private final Set<String> completed = new HashSet<>();

  public OneShotRunsOnce(Rig rig) {
    this.rig = rig;
  }

  /** A rebalance is a move like any other. */
  @Override
  public void asked(Ask ask) {
    if (ask.module().equals(Kind.SHOP.id())
        && !(ask.request() instanceof ModuleOperation.Rebalance)) {
      forget();
    }
  }

  @Override
  public void restored(Records backup) {
    forget();
  }

  @Override
  public void rewound(String node) {
    forget();
  }

  @Override
  public void damaged(ModuleId module) {
    forget();
  }

  @Override
  public void stored(Records before, Records after) {
    ModuleState state = after.modules().get(Kind.SHOP.id());
    if (state != null && state.isIdle() && state.installation().hold() == null) {
      state.running().stream()
          .filter(Assignment::passed)
          .flatMap(each -> Stream.ofNullable(each.order().services().get("migrate")))
          .filter(ServicePlan::runs)
          .forEach(plan -> completed.add(plan.run()));
    }
  }

  @Override
  public void started(Run run) {
    if (run.service().equals("migrate")) {
      if (completed.contains(run.launch.service().run())) {
        throw new Violation(
            "a one-shot runs once", run + " has run again, and nobody asked for that");
      }
      rig.trace.count("checked a single run");
    }
  }

  private void forget() {
    completed.clear();
  }
}
