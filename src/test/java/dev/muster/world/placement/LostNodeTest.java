package dev.muster.world.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Bytes;
import dev.muster.model.NameValidator;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.report.Health;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.secrets.SecretRequest;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.Listings;
import dev.muster.model.view.ModuleOperation;
import dev.muster.world.fake.FakeCommands;
import dev.muster.world.secrets.SecretScenario;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What happens when nodes fall silent. */
class LostNodeTest extends PlacementScenario {
  private static final String PLAIN = web("V: 1");
  private static final String KEYED =
      web("V: 1", "secrets: [key]") + SecretScenario.external("rotate: [alter]");

  @Test
  void statelessWorkMovesAfterTheGracePeriodAndLeavesNoDuplicate() {
    upAny("app", PLAIN, 2);
    upAny("db", stateful("db", "V: 1"), 1, "a", "e");
    install("named", PLAIN, "a");
    cutOff("a", "e");
    world.pass(UNTIL_LOST.minusSeconds(4));
    assertThat(placed("app")).containsExactly("a", "b");

    world.pass(seconds(20));
    assertThat(runsOn("app")).containsExactly("a", "b", "c");
    assertThat(story("app")).containsExactly("up done", "move done");
    assertThat(world.conditions())
        .containsExactlyInAnyOrder(
            "node.a.unreachable",
            "node.e.unreachable",
            "module.app.a.superseded",
            "module.db.e.not-moved");
    assertThat(condition("module.db.e.not-moved").message())
        .startsWith("db stays on e, which is unreachable: it has data there (the volume data)");

    bringBack("a", "e");
    world.pass(seconds(10));
    assertThat(runsOn("app")).containsExactly("b", "c");
    assertThat(runsOn("named")).containsExactly("a");
    assertThat(world.node("e").runtime.history()).containsExactly("start web.1=1");
    assertThat(world.conditions()).isEmpty();
    assertThat(world.status().assignments())
        .extracting(AssignmentView::state)
        .hasSize(4)
        .containsOnly(AssignmentView.State.HEALTHY);
  }

  @Test
  void dataThatOnlyTheNodeKnowsOfHoldsAModule() {
    docker.written =
        List.of(new PersistentDataItem(PersistentDataItem.Kind.FOLDER, "web.1", "/data"));
    upAny("app", PLAIN, 1);
    lose("a");

    assertThat(condition("module.app.a.not-moved").message()).contains("the data folder of web.1");
    assertThat(placed("app")).containsExactly("a");
  }

  @Test
  void aStatefulModuleMovesOnlyWithLeaveDataAndItsDataStays() {
    String db = stateful("db", "V: 1");
    upAny("db", db, 1);
    lose("a");
    assertThat(submit("db", db, ASKED).outcome()).isEqualTo(ChangeOutcome.UNCHANGED);

    passes(submit("db", db, LEAVE));
    bringBack("a");
    assertThat(runsOn("db")).containsExactly("b");
    assertThat(world.controller().data().list(NameValidator.DEFAULT_ORG, false).data())
        .extracting(Listings.DataRow::node)
        .containsExactly("a", "b");
  }

  @Test
  void aNewControllerFinishesAMoveAndSeesTheOldCopyOff() {
    upAny("app", PLAIN, 1);
    cutOff("a");
    world.passUntil(() -> runsOn("app").contains("b"));
    world.startController();
    settle();
    world.startController();
    bringBack("a");
    world.pass(seconds(10));

    assertThat(runsOn("app")).containsExactly("b");
    assertThat(story("app")).containsExactly("up done", "move done");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aNodeThatStaysAwayHoldsUpNoLaterDeploymentAndKeepsItsClaims() {
    upAny("app", web("V: 1", "ports: ['8080:80']"), 1);
    lose("a");
    install("app", web("V: 2", "ports: ['8080:80']"));

    assertThat(values("b")).containsExactly("2");
    assertThat(refusal(() -> submit("blog", web("V: 1", "ports: ['8080:80']"), ASKED, "a")).code())
        .isEqualTo("port-taken");
    bringBack("a");
    world.pass(seconds(10));
    install("blog", web("V: 1", "ports: ['8080:80']"), "a");
  }

  @Test
  void aNodeThatMissedARollbackGivesUpItsClaimsOnceItIsBack() {
    String published =
        web(
            "EXIT_AFTER: 30, ONLY_ON: c",
            "ports: ['8080:80']",
            "deploy: {update_config: {monitor: 40s}}");
    install("app", published, "a");
    ChangeResult wider = submit("app", published, ASKED, "a", "b", "c");
    world.passUntil(() -> runsOn("app").contains("c"));
    cutOff("b");
    assertThat(world.verdict(wider).state()).isEqualTo(DeploymentStage.ROLLED_BACK);

    bringBack("b");
    world.pass(seconds(10));
    install("blog", web("V: 1", "ports: ['8080:80']"), "b");
    assertThat(world.status().assignments())
        .extracting(AssignmentView::node)
        .containsExactly("a", "b");
  }

  @Test
  void aDeploymentThatWasDeferredIsCarriedToTheNewNode() {
    upAny("app", PLAIN, 2);
    cutOff("b");
    world.pass(seconds(16));
    assertThat(world.verdict(submit("app", web("V: 2"), ASKED)).state())
        .isEqualTo(DeploymentStage.DEFERRED);
    lose("b");

    assertThat(values("c")).containsExactly("2");
    assertThat(story("app")).containsExactly("up done", "up superseded", "move done");
  }

  @Test
  void aPausedModuleWaitsForTheOperator() {
    upAny("app", PLAIN, 2);
    world.verdict(
        submit(
            "app",
            web("EXIT_AFTER: 1", "deploy: {update_config: {failure_action: pause}}"),
            ASKED));
    lose("b");
    assertThat(condition("module.app.b.not-moved").fixes()).contains("muster rollback app");

    world.verdict(operate("app", new ModuleOperation.Rollback(null), ASKED));
    world.pass(seconds(11));
    settle();
    assertThat(placed("app")).containsExactly("a", "c");
    assertThat(values("c")).containsExactly("1");
  }

  @Test
  void aStoppedModuleMovesAndStaysStopped() {
    upAny("app", PLAIN, 1);
    passes(operate("app", new ModuleOperation.Stop(List.of()), ASKED));
    lose("a");
    assertThat(runsOn("app")).isEmpty();

    passes(operate("app", new ModuleOperation.Start(List.of(), false), ASKED));
    assertThat(runsOn("app")).containsExactly("b");
  }

  @Test
  void whatFindsNoRoomSaysSoAndMovesOnceThereIsSome() {
    upAny("app", reserving("memory: 5g"), 2, "a", "b", "c", "d");
    install("big", reserving("memory: 5g"), "d");
    lose("a", "b");
    world.pass(seconds(1));
    assertThat(placed("app")).containsExactly("b", "c");
    assertThat(condition("module.app.b.not-moved").message())
        .contains("no other node fits", "no room for 5 GiB of memory: d (3 GiB unreserved)");

    passes(operate("big", new ModuleOperation.Down(false), ASKED));
    world.pass(seconds(11));
    assertThat(placed("app")).containsExactly("c", "d");
  }

  @Test
  void twoModulesDoNotMoveIntoTheSameRoom() {
    upAny("one", reserving("memory: 4g"), 1, "a", "b");
    install("half", reserving("memory: 4g"), "b");
    upAny("two", reserving("memory: 4g"), 1, "a", "b");
    lose("a");

    assertThat(placed("one")).containsExactly("b");
    assertThat(placed("two")).containsExactly("a");
  }

  @Test
  void aTargetThatIsLostInTurnIsReplacedToo() {
    upAny("app", PLAIN, 1);
    cutOff("a");
    world.passUntil(() -> runsOn("app").contains("b"));
    lose("b");
    bringBack("a", "b");
    world.pass(seconds(10));

    assertThat(runsOn("app")).containsExactly("c");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aMoveNeitherStartsAProbationNorEndsOne() {
    upAny("app", PLAIN, 1);
    install("app", web("V: 2"));
    lose("a");
    world.node("b").runtime.sicken("web.1", true);
    world.passUntil(() -> values("b").equals(List.of("1")));
    settle();

    assertThat(story("app")).containsExactly("up done", "up rolled-back", "move done");
    assertThat(placed("app")).containsExactly("b");
  }

  @Test
  void aMoveWaitsForARotationAndStartsWithItsValue() {
    setKey("old", ASKED);
    upAny("app", KEYED, 1);
    world.node("a").runtime.programs =
        (_, _, _) -> {
          throw new FakeCommands.Hang();
        };
    setKey("new", ASKED);
    world.controller().drains().drain("a", new MeshAdminRequest.Drain(false));
    world.pass(seconds(30));
    assertThat(condition("module.app.a.not-moved").message())
        .endsWith("secret key is being rotated");

    world.node("a").runtime.programs = (_, _, _) -> 0;
    world.node("a").startEngine();
    drain("a");
    assertThat(world.node("b").runtime.values("key", false)).containsExactly("web.1=new");
  }

  @Test
  void aHookThatALostNodeStillOwesIsRunWhereTheModuleGoes() {
    setKey("old", ASKED);
    upAny("app", KEYED, 1);
    cutOff("a");
    world.pass(seconds(16));
    setKey("new", FORCE);
    lose("a");
    world.pass(seconds(10));

    assertThat(world.node("b").runtime.journal).containsOnlyOnce("exec web.1 alter");
    assertThat(world.conditions())
        .containsExactlyInAnyOrder("node.a.unreachable", "module.app.a.superseded");
  }

  @Test
  void aRemovedNodeIsReplacedUnlessItHadData() {
    upAny("app", PLAIN, 1, "a", "b");
    upAny("db", stateful("db", "V: 1"), 2, "a", "c", "d");
    passes(submitAny("db", stateful("db", "V: 1"), 2, LEAVE, "a", "c"));
    drain("b");
    remove("a");
    assertThat(condition("module.app.short").message()).contains("app lacks a node", "draining: b");

    undrain("b");
    settle();
    assertThat(placed("app")).containsExactly("b");
    assertThat(placed("db")).containsExactly("c");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void removingTheTargetOfAMoveKeepsTheOldCopyUntilAnotherHasPassed() {
    upAny("app", PLAIN, 1);
    world.controller().drains().drain("a", new MeshAdminRequest.Drain(false));
    world.pass(seconds(2));
    remove("b");
    world.passUntil(() -> !runsOn("app").contains("a"));

    assertThat(assignment("app", "c").replicas())
        .extracting(AssignmentView.ReplicaView::health)
        .containsExactly(Health.HEALTHY);
  }

  private void setKey(String value, DryRunAndOverrides consent) {
    world
        .controller()
        .secrets()
        .changes()
        .set(
            NameValidator.DEFAULT_ORG,
            new SecretRequest.SetValue("key", Bytes.of(value), false, consent));
    world.pass(seconds(1));
  }
}
