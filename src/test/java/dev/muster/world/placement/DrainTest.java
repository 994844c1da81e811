package dev.muster.world.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.link.Message;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.access.MeshAdminRequest;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DrainResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.NodeView;
import dev.muster.world.Audited;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What {@code node drain} moves, and when. */
class DrainTest extends PlacementScenario {
  private static final String PLAIN = web("V: 1");

  @Test
  void theAuditFollowsADrainToItsEnd() {
    upAny("app", PLAIN, 1);
    Audited audit = new Audited(world);

    audit.change(
        "drain", () -> world.controller().drains().drain("a", new MeshAdminRequest.Drain(false)));

    assertThat(audit.entries()).containsExactly("drain: accepted");
    audit.await("drain: done");
    assertThat(runsOn("app")).containsExactly("b");
  }

  @Test
  void aModuleMovesToANodeOfItsOwnPlatformWhileThereIsOne() {
    world.node("b").runtime.images.platform = "linux/arm64";
    upAny("app", PLAIN, 1, "a", "b", "c");

    drain("a");
    assertThat(runsOn("app")).containsExactly("c");

    drain("c");
    assertThat(runsOn("app")).containsExactly("b");
  }

  @Test
  void theNewCopyPassesItsGateBeforeTheOldOneGoesAndTheRestStaysAndSaysSo() {
    upAny("app", PLAIN, 1);
    upAny("db", stateful("db", "V: 1"), 1, "a");
    install("named", PLAIN, "a");
    DrainResult plan = world.controller().drains().drain("a", new MeshAdminRequest.Drain(true));
    assertThat(plan.modules())
        .extracting(row -> row.module() + " " + row.state() + " " + row.to())
        .containsExactly("app MOVING [b]", "db STAYS []", "named STAYS []");
    assertThat(story("app")).containsExactly("up done");

    world.controller().drains().drain("a", new MeshAdminRequest.Drain(false));
    world.pass(seconds(9));
    assertThat(runsOn("app")).containsExactly("a", "b");
    DrainResult done = drain("a");

    assertThat(runsOn("app")).containsExactly("b");
    assertThat(done.outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(done.warnings())
        .extracting(Problem::code)
        .containsExactly("stateful", "placed-by-name");
    assertThat(world.conditions())
        .containsExactly("module.db.a.not-moved", "module.named.a.not-moved");
    assertThat(world.status().nodes().getFirst().state()).isEqualTo(NodeView.State.DRAINING);
  }

  @Test
  void aDrainedNodeTakesNothingUntilItIsUndrainedAndNothingMovesBack() {
    upAny("app", PLAIN, 1);
    drain("a");
    world.startController();
    world.pass(seconds(4));
    assertThat(refusal(() -> submitAny("blog", PLAIN, 1, ASKED, "a")).hint())
        .contains("draining: a");
    ChangeResult named = submit("named", PLAIN, ASKED, "a");
    assertThat(named.warnings()).extracting(Problem::code).containsExactly("node-draining");
    passes(named);
    world.pass(seconds(10));
    assertThat(world.conditions()).containsExactly("module.named.a.not-moved");

    undrain("a");
    upAny("blog", PLAIN, 1, "a");
    assertThat(runsOn("app")).containsExactly("b");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aMoveThatFailsIsUndoneWhateverFailureActionSaysAndAnotherNodeIsTried() {
    upAny(
        "app",
        web("EXIT_AFTER: 1, ONLY_ON: b", "deploy: {update_config: {failure_action: pause}}"),
        1);

    assertThat(drain("a").outcome()).isEqualTo(ChangeOutcome.DONE);
    assertThat(runsOn("app")).containsExactly("c");
    assertThat(story("app")).containsExactly("up done", "move rolled-back", "move done");
  }

  @Test
  void movesThatKeepFailingAreTriedEverMoreRarelyAndAtOnceWhenAsked() {
    upAny("app", web("EXIT_AFTER: 1, ONLY_ON: b"), 1, "a", "b");

    assertThat(drain("a").problems()).extracting(Problem::code).containsExactly("move-failed");
    assertThat(condition("module.app.a.not-moved").message())
        .contains("its move to b did not pass (on b, web.1 exited");
    world.pass(Duration.ofMinutes(5));
    assertThat(story("app")).as("after 30 s, 1 min and 2 min").hasSize(5);
    drain("a");
    assertThat(story("app")).hasSize(6);
    assertThat(docker.history()).containsExactly("start web.1");
  }

  @Test
  void dataThatAppearsDuringAMoveEndsIt() {
    upAny("app", PLAIN, 1);
    world.controller().drains().drain("a", new MeshAdminRequest.Drain(false));
    world.node("a").outgoing =
        message ->
            message instanceof Message.Report(NodeReport report)
                ? new Message.Report(withData(report))
                : message;
    world.node("a").startEngine();

    assertThat(drain("a").warnings()).extracting(Problem::code).containsExactly("stateful");
    assertThat(story("app")).containsExactly("up done", "move rolled-back");
    assertThat(runsOn("app")).containsExactly("a");
  }

  /** The fake runtime has no processes, whose folders an engine looks into as they run. */
  private static NodeReport withData(NodeReport report) {
    List<PersistentDataItem> data =
        List.of(new PersistentDataItem(PersistentDataItem.Kind.FOLDER, "web.1", "/data"));
    return new NodeReport(
        report.stamp(),
        report.position(),
        null,
        report.assignments().stream()
            .map(each ->
                new OrderProgress(
                    each.owner(),
                    each.generation(),
                    each.removal(),
                    each.phase(),
                    each.problems(),
                    data,
                    each.offerings(),
                    each.ports(),
                    null))
            .toList(),
        report.jobs(),
        report.tasks(),
        null,
        report.health(),
        report.capacity(),
        List.of(),
        List.of(),
        null,
        null,
        null);
  }

  @Test
  void aNodeWhoseDockerIsDownCanBeDrainedAndHoldsUpNoLaterDeployment() {
    upAny("app", PLAIN, 1);
    docker.reachable = false;
    drain("a");
    install("app", web("V: 2"));
    assertThat(world.conditions()).contains("module.app.a.superseded");

    docker.reachable = true;
    world.pass(seconds(12));
    assertThat(runsOn("app")).containsExactly("b");
    assertThat(world.conditions()).isEmpty();
  }

  @Test
  void aCancelledMoveIsNotTriedAgainAtOnce() {
    upAny("app", PLAIN, 1);
    world.controller().drains().drain("a", new MeshAdminRequest.Drain(false));
    world.pass(seconds(2));
    operate("app", new ModuleOperation.Cancel(), ASKED);
    world.pass(Duration.ofMinutes(2));

    assertThat(runsOn("app")).containsExactly("a");
    assertThat(condition("module.app.a.not-moved").message()).contains("was cancelled");
  }

  @Test
  void aMoveWaitsForAnOpenDeploymentAndTakesItsVersion() {
    upAny("app", PLAIN, 1);
    submit("app", web("V: 2"), ASKED);

    assertThat(world.controller().drains().drain("a", new MeshAdminRequest.Drain(false)).modules())
        .extracting(DrainResult.Row::state)
        .containsExactly(DrainResult.State.WAITING);
    drain("a");
    assertThat(story("app")).containsExactly("up done", "up done", "move done");
    assertThat(values("b")).containsExactly("2");
  }
}
