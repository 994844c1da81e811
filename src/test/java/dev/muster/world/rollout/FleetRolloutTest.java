package dev.muster.world.rollout;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.link.Message;
import dev.muster.model.Problem;
import dev.muster.model.plan.PlanPosition;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentView;
import dev.muster.model.view.Listings;
import dev.muster.model.view.ModuleOperation;
import dev.muster.world.Scenario;
import dev.muster.world.World;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FleetRolloutTest extends Scenario {
  @Override
  protected String[] nodes() {
    return new String[] {"a", "b", "c", "d"};
  }

  private List<String> versions() {
    return Stream.of(nodes())
        .map(node -> String.join(",", world.node(node).runtime.running()))
        .toList();
  }

  @Test
  void oneNodeGoesFirstAndThenGrowingWaves() {
    world.install(web("V: 1"));
    world.submit(web("V: 2"));

    world.pass(seconds(5));
    assertThat(versions()).containsExactly("web.1=2", "web.1=1", "web.1=1", "web.1=1");
    world.pass(seconds(10));
    assertThat(versions()).containsExactly("web.1=2", "web.1=2", "web.1=2", "web.1=1");
  }

  @Test
  void aVersionThatCrashesOnTheFirstNodeReachesNoOther() {
    world.install(web("V: 1"));

    assertThat(world.up(web("V: 2, EXIT_AFTER: 3")).state()).isEqualTo(DeploymentStage.ROLLED_BACK);
    assertThat(world.node("b").runtime.journal).isEmpty();
  }

  @Test
  void aVersionThatCrashesOnlyOnTheLastNodeIsRolledBackOnAll() {
    world.install(web("V: 1"));

    DeploymentView failed = world.up(web("V: 2, EXIT_AFTER: 3, ONLY_ON: d"));

    assertThat(failed.problems().getFirst().message()).startsWith("on d, web.1 exited");
    assertThat(versions()).containsOnly("web.1=1");
  }

  @Test
  void anUnreachableNodeIsDeferredAndFinishesWhenItReturns() {
    world.install(web("V: 1"));
    world.node("a").linked = false;
    world.pass(seconds(20));

    ChangeResult accepted = world.submit(web("V: 2"));
    assertThat(world.verdict(accepted).outcome()).isEqualTo(ChangeOutcome.PAUSED);
    assertThat(versions()).containsExactly("web.1=1", "web.1=2", "web.1=2", "web.1=2");

    world.node("a").linked = true;
    world.pass(seconds(20));
    assertThat(world.deployment(accepted).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(versions()).containsOnly("web.1=2");
  }

  @Test
  void aTagIsResolvedOnceForEveryNode() {
    world.node("b").runtime.images.tags.put("app", "something else");
    world.install(web("V: 1"));

    assertThat(world.status().assignments())
        .extracting(each -> each.replicas().getFirst().revision())
        .containsOnly(world.assignment().replicas().getFirst().revision());
    world.verdict(world.submit(world.folder, List.of("b", "c"), DryRunAndOverrides.PLAIN));
    assertThat(world.submit(world.folder, List.of("b", "c"), DryRunAndOverrides.PLAIN).outcome())
        .isEqualTo(ChangeOutcome.UNCHANGED);
    assertThat(world.node("b").runtime.journal).isEmpty();
  }

  @Test
  void aNodeIsLeftOnlyOnceItsSuccessorHasPassed() {
    world.verdict(
        world.submit(world.folder.compose(web("V: 1")), List.of("a"), DryRunAndOverrides.PLAIN));

    world.verdict(
        world.submit(
            world.folder.compose(web("V: 1, EXIT_AFTER: 1")),
            List.of("b"),
            DryRunAndOverrides.PLAIN));

    assertThat(versions()).containsExactly("web.1=1", "", "", "");
    assertThat(docker.journal).containsExactly("start web.1");
  }

  @Test
  void aStatefulModuleDoesNotMoveWithoutLeaveData() {
    world.verdict(
        world.submit(
            world.folder.compose(stateful("db", "V: 1")), List.of("a"), DryRunAndOverrides.PLAIN));

    Problem refusal =
        refusal(() ->
            world.submit(
                world.folder,
                List.of("b"),
                new DryRunAndOverrides(false, false, false, false, "muster up . --on b")));

    assertThat(refusal.fixes())
        .containsExactly("muster data move app --from a --to b", "muster up . --on b --leave-data");
    assertThat(
            world
                .verdict(
                    world.submit(
                        world.folder,
                        List.of("b"),
                        new DryRunAndOverrides(false, false, true, false, null)))
                .state())
        .isEqualTo(DeploymentStage.DONE);
    assertThat(docker.journal).doesNotContain("purge data");
  }

  @Test
  void upAfterDownGoesBackToWhereTheModuleLastRanAndNotToDataLeftBefore() {
    world.verdict(
        world.submit(
            world.folder.compose(stateful("db", "V: 1")), List.of("a"), DryRunAndOverrides.PLAIN));
    world.verdict(
        world.submit(
            world.folder, List.of("b"), new DryRunAndOverrides(false, false, true, false, null)));
    world.run(new ModuleOperation.Down(false));

    assertThat(
            refusal(() -> world.submit(world.folder, List.of("c"), DryRunAndOverrides.PLAIN))
                .message())
        .contains("has data on b");
    world.verdict(world.submit(world.folder, List.of(), DryRunAndOverrides.PLAIN));
    assertThat(versions()).containsExactly("", "web.1=1", "", "");
  }

  @Test
  void aWritableRelativeBindIsRefusedForAnotherMachine() {
    world.folder.compose(web("V: 1", "volumes: [./data:/data]"));

    assertThat(
            refusal(() -> world.submit(world.folder, List.of("b"), DryRunAndOverrides.PLAIN))
                .code())
        .isEqualTo("bind-not-shippable");
    assertThat(
            world
                .submit(world.folder, List.of("a"), DryRunAndOverrides.PLAIN)
                .plan()
                .getFirst()
                .reasons())
        .containsExactly("./data mounted in place");
  }

  @Test
  void anEngineRefusesAnOlderPlanAndAnotherMeshes() {
    world.install(web("V: 1"));
    Message.Plan old = lastPlanWithAnOrder();
    world.install(web("V: 2"));
    Message.Plan.Entry entry = old.orders().getFirst();
    List<Message.Plan.Entry> newer =
        List.of(new Message.Plan.Entry(entry.owner(), 99, entry.hash(), entry.sealed()));

    world
        .node("a")
        .receive(
            new Message.Plan(
                old.mesh(),
                old.position(),
                newer,
                List.of(),
                List.of(),
                List.of(),
                null,
                null,
                null,
                null));
    world
        .node("a")
        .receive(
            new Message.Plan(
                "another",
                new PlanPosition(99, 99),
                newer,
                List.of(),
                List.of(),
                List.of(),
                null,
                null,
                null,
                null));
    world.pass(seconds(30));

    assertThat(docker.journal).isEmpty();
  }

  @Test
  void aPlanThatMerelyLacksAnAssignmentRemovesNothing() {
    world.install(web("V: 1"));
    Message.Plan last = lastPlanWithAnOrder();

    world
        .node("a")
        .receive(
            new Message.Plan(
                last.mesh(),
                new PlanPosition(last.position().epoch(), 99),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                null,
                null,
                null,
                null));
    world.pass(seconds(30));

    assertThat(docker.running()).containsExactly("web.1=1");
  }

  @Test
  void aLatePurgeCannotReachALaterInstall() {
    world.verdict(
        world.submit(
            world.folder.compose(stateful("db", "V: 1")), List.of("a"), DryRunAndOverrides.PLAIN));
    world.node("a").linked = false;
    assertThat(world.run(new ModuleOperation.Down(true)).state())
        .isEqualTo(DeploymentStage.DEFERRED);
    ChangeResult reinstall =
        world.submit(
            world.folder.compose(stateful("remote", "V: 2")),
            List.of("a", "b"),
            DryRunAndOverrides.PLAIN);
    world.verdict(reinstall);

    world.node("a").linked = true;
    world.pass(seconds(30));

    assertThat(world.deployment(reinstall).state()).isEqualTo(DeploymentStage.DONE);
    assertThat(docker.journal).containsOnlyOnce("purge data");
    assertThat(docker.running()).containsExactly("web.1=2");
    assertThat(world.controller().data().list(World.APP.org(), false).data())
        .extracting(Listings.DataRow::node)
        .containsExactly("a", "b");
  }

  private Message.Plan lastPlanWithAnOrder() {
    return world.node("a").received.reversed().stream()
        .filter(message ->
            message instanceof Message.Plan plan
                && plan.orders().stream().anyMatch(entry -> entry.sealed() != null))
        .map(Message.Plan.class::cast)
        .findFirst()
        .orElseThrow();
  }
}
