package dev.muster.world.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.WiringChoice;
import dev.muster.world.wiring.WiringScenario;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** A change that confirms a plan is made only if that is still its plan. */
class ConfirmedPlanTest extends WiringScenario {
  private static final DryRunAndOverrides DRY = DryRunAndOverrides.plain(true);

  @Test
  void everyOperationConfirmsItsOwnPlanAfterTimeHasPassed() {
    install("app", stateful("app", "V: 1, W: '${W:-0}'"), "core");
    install("app", stateful("app", "V: 2, W: '${W:-0}'"));

    for (ModuleOperation operation :
        List.of(
            new ModuleOperation.Rollback(null),
            new ModuleOperation.Set(null, new TreeMap<>(Map.of("W", "1"))),
            new ModuleOperation.Unset(null, List.of("W"), false),
            new ModuleOperation.Restart(List.of()),
            new ModuleOperation.Stop(List.of()),
            new ModuleOperation.Start(List.of(), false),
            new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 0))))) {
      String plan = operate("app", operation, DRY).planId();
      world.pass(seconds(20));

      assertThat(plan).isNotNull();
      assertThat(world.verdict(operate("app", operation, ASKED.confirming(plan))).state())
          .isEqualTo(DeploymentStage.DONE);
    }
  }

  @Test
  void aCancelDoesNotReachTheNextDeployment() {
    install("app", web("V: 1"), "core");
    ChangeResult second = submit("app", web("V: 2"), ASKED);
    String plan = operate("app", new ModuleOperation.Cancel(), DRY).planId();
    passes(second);
    ChangeResult third = submit("app", web("V: 3"), ASKED);

    assertThat(
            refusal(() -> operate("app", new ModuleOperation.Cancel(), ASKED.confirming(plan)))
                .code())
        .isEqualTo("plan-changed");
    passes(third);
  }

  @Test
  void aPinDoesNotReachAModuleThatItsPlanDidNotName() {
    install("one", ca("one"), "core");
    install("proxy", proxy(), "core");
    install("two", ca("two"), "edge");
    WiringChoice pin = new WiringChoice.Pin("core", "acme-ca", "edge", "two", null);
    String plan = choose(pin, DRY).planId();
    install("other", proxy(), "core");

    assertThat(refusal(() -> choose(pin, ASKED.confirming(plan))).code()).isEqualTo("plan-changed");
    assertThat(binding("proxy", "core")).startsWith("core/one");

    passes(choose(pin, ASKED.confirming(choose(pin, DRY).planId())));
    assertThat(binding("other", "core")).isEqualTo("edge/two pin");
  }
}
