package dev.muster.world.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.NameValidator;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.access.Org;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.result.DryRunAndOverrides;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Node;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Where {@code up --any} puts a module. */
class PlacementTest extends PlacementScenario {
  private static final String PLAIN = web("V: 1");
  private static final String ON_8080 = web("V: 1", "ports: ['8080:80']");

  @Test
  void modulesGoToTheEmptiestNodesAndADryRunSaysWhich() {
    install("named", PLAIN, "a");
    upAny("one", PLAIN, 2);
    ChangeResult plan =
        submitAny("two", PLAIN, 3, new DryRunAndOverrides(true, false, false, false, null));
    upAny("two", PLAIN, 3);

    assertThat(runsOn("one")).containsExactly("b", "c");
    assertThat(runsOn("two"))
        .containsExactly("a", "d", "e")
        .isEqualTo(plan.plan().getFirst().nodes());
  }

  @Test
  void nothingMovesWithoutNeed() {
    upAny("app", PLAIN, 2);
    install("crowd", PLAIN, "a", "b");

    assertThat(submitAny("app", PLAIN, 2, ASKED).outcome()).isEqualTo(ChangeOutcome.UNCHANGED);
    install("app", web("V: 2"));
    assertThat(runsOn("app")).containsExactly("a", "b");
    upAny("app", web("V: 2"), 3);
    assertThat(runsOn("app")).containsExactly("a", "b", "c");
    upAny("app", web("V: 2"), 2);
    assertThat(runsOn("app")).as("the fullest node is given up").containsExactly("a", "c");
  }

  @Test
  void labelsCountWhenAnyIsTypedAndNotWhenTheyChange() {
    label("role", "web", "c", "d", "e");
    upAny("app", PLAIN, 2, "role=web");
    label("role", "db", "c");
    install("app", web("V: 2"));
    assertThat(runsOn("app")).containsExactly("c", "d");

    upAny("app", web("V: 2"), 2, "role=web");
    assertThat(runsOn("app")).containsExactly("d", "e");
    assertThat(submitAny("app", web("V: 2"), 2, ASKED).warnings())
        .extracting(Problem::message)
        .contains("app may now go to any node: it was placed with --any 2 --on role=web");
  }

  @Test
  void aRefusalSaysWhyEachNodeDoesNotFit() {
    label("role", "web", "a", "b", "c", "d");
    install("blog", ON_8080, "a");
    install("cache", reserving("memory: 7g"), "b");
    world.node("c").runtime.reachable = false;
    world.pass(seconds(1));

    Problem refusal =
        refusal(() ->
            submitAny("app", reserving("memory: 2g", "ports: ['8080:80']"), 2, ASKED, "role=web"));

    assertThat(refusal.message()).isEqualTo("app needs 2 nodes, and only d fits");
    assertThat(refusal.hint().lines())
        .containsExactly(
            "Docker does not answer: c",
            "not chosen by --on role=web: e",
            "port 8080/tcp is taken: a (by blog)",
            "no room for 2 GiB of memory: b (1 GiB unreserved)",
            "Make room, add a node with `muster node add NAME`, or ask for --any 1.");
  }

  @Test
  void aRefusalStaysShortForAThousandNodes() {
    IntStream.range(0, 995)
        .forEach(n ->
            world.controller().registry().enrol(new Node("n" + n, null, null, new TreeMap<>())));

    assertThat(refusal(() -> submitAny("app", reserving("cpus: '4.5'"), 1, ASKED)).hint().lines())
        .hasSize(3)
        .startsWith("yet to join: n0, n1, n10, n100, n101 and 990 more")
        .anyMatch(line -> line.startsWith("no room for 4.5 CPUs: a (4 CPUs unreserved), b "));
  }

  @Test
  void reservationsCountForEachReplicaFromTheMomentTheyAreAccepted() {
    String half = web("V: 1", "deploy: {replicas: 2, resources: {reservations: {cpus: '1.5'}}}");
    ChangeResult first = submitAny("one", half, 1, ASKED, "a");

    assertThat(refusal(() -> submitAny("two", half, 1, ASKED, "a")).hint())
        .contains("no room for 3 CPUs: a (1 CPU unreserved)");
    passes(first);
    passes(operate("one", new ModuleOperation.Down(false), ASKED));
    upAny("two", half, 1, "a");
  }

  @Test
  void aModuleThatOutgrowsItsNodeMovesButNotOneThatOthersCrowd() {
    upAny("app", reserving("memory: 3g"), 1);
    ChangeResult crowding = submit("big", reserving("memory: 6g"), ASKED, "a");
    assertThat(crowding.warnings()).extracting(Problem::code).containsExactly("overbooked");
    passes(crowding);
    assertThat(submit("app", reserving("memory: 3g"), ASKED).outcome())
        .isEqualTo(ChangeOutcome.UNCHANGED);

    install("app", reserving("memory: 4g"));
    assertThat(runsOn("app")).containsExactly("b");
  }

  @Test
  void aReservationOfCpusRestartsNothing() {
    upAny("app", PLAIN, 1);
    docker.journal.clear();
    install("app", reserving("cpus: '2'"));

    assertThat(docker.journal).isEmpty();
    assertThat(refusal(() -> submitAny("other", reserving("cpus: '3'"), 1, ASKED, "a")).code())
        .isEqualTo("no-room");
  }

  @Test
  void aNodeThatObjectsIsPassedOver() {
    Problem taken = Problem.of(ProblemCode.PORT_TAKEN, "port 8080 is held by nginx");
    docker.objections = List.of(taken);
    world.node("b").runtime.objections = List.of(taken);

    assertThat(refusal(() -> submitAny("app", ON_8080, 4, ASKED)).hint())
        .startsWith("port 8080 is held by nginx: a, b\n");
    upAny("app", ON_8080, 2);
    assertThat(runsOn("app")).containsExactly("c", "d");
  }

  @Test
  void anOrgGetsOnlyItsOwnNodesAndLearnsNoOthersNames() {
    world
        .store()
        .update(tx ->
            tx.orgs().save(new Org(NameValidator.DEFAULT_ORG, true, List.of("d", "e"), List.of())));

    assertThat(refusal(() -> submitAny("app", PLAIN, 3, ASKED)).hint())
        .startsWith("not for this org: 3 nodes\n");
    upAny("app", PLAIN, 1);
    drain("d");
    assertThat(runsOn("app")).containsExactly("e");
  }

  @Test
  void aNodeFitsOnlyWhereEachRequirementHasOneAnswer() {
    install("agent", "x-muster: {provides: {logs: {scope: node, facts: {at: x}}}}", "c", "e");
    String needy = consumer("logs: ", "${LOGS_AT}");

    assertThat(refusal(() -> submitAny("app", needy, 3, ASKED)).hint())
        .startsWith("nothing provides logs there: a, b, d\n");
    upAny("app", needy, 2);
    assertThat(runsOn("app")).containsExactly("c", "e");
  }

  @Test
  void dataHoldsAModuleThroughDownAndALowerCount() {
    String db = stateful("db", "V: 1");
    ChangeResult first = submitAny("db", db, 2, ASKED);
    assertThat(first.warnings())
        .extracting(Problem::code)
        .containsExactly("stateful", "separate-data");
    passes(first);
    passes(operate("db", new ModuleOperation.Down(false), ASKED));
    install("crowd", PLAIN, "a", "b");
    world.pass(UNTIL_LOST);
    assertThat(runsOn("db")).isEmpty();

    install("db", db);
    assertThat(runsOn("db")).containsExactly("a", "b");
    assertThat(refusal(() -> submitAny("db", db, 1, ASKED)).code()).isEqualTo("data-left-behind");
    assertThat(refusal(() -> submitAny("db", db, 2, ASKED, "b", "c")).code())
        .isEqualTo("data-left-behind");
  }

  @Test
  void relativeBindsAreSentAlongEvenIfItStartsOnTheMachineThatHasThem() throws IOException {
    Files.createDirectories(world.root().resolve("app/site"));

    assertThat(
            refusal(() -> submitAny("app", web("V: 1", "volumes: ['./site:/site:ro']"), 1, ASKED))
                .code())
        .isEqualTo("files-needed");
  }

  @Test
  void assignAddsANodeThatStaysAndUnassignLowersTheCount() {
    upAny("app", PLAIN, 2);
    passes(operate("app", new ModuleOperation.Assign("e"), ASKED));
    passes(operate("app", new ModuleOperation.Unassign("a"), ASKED));
    install("app", web("V: 2"));
    assertThat(runsOn("app")).containsExactly("b", "e");

    assertThat(drain("e").warnings()).extracting(Problem::code).containsExactly("placed-by-name");
    drain("b");
    assertThat(runsOn("app")).containsExactly("a", "e");
  }

  @Test
  void onAloneEndsTheChoosingAndSaysSo() {
    upAny("app", PLAIN, 1);
    ChangeResult named = submit("app", PLAIN, ASKED, "a");
    assertThat(named.warnings()).extracting(Problem::code).containsExactly("placement-changed");
    passes(named);

    lose("a");
    assertThat(placed("app")).containsExactly("a");
    assertThat(world.conditions()).containsExactly("node.a.unreachable");
  }

  @Test
  void aFailedUpTakesItsPlacementBackAndARollbackKeepsTodays() {
    upAny("app", PLAIN, 1);
    assertThat(world.verdict(submitAny("app", web("EXIT_AFTER: 1"), 3, ASKED)).state())
        .isEqualTo(DeploymentStage.ROLLED_BACK);
    world.pass(seconds(20));
    assertThat(runsOn("app")).containsExactly("a");

    upAny("app", web("V: 2"), 2);
    passes(operate("app", new ModuleOperation.Rollback(null), ASKED));
    drain("b");
    assertThat(runsOn("app")).containsExactly("a", "c");
    assertThat(values("c")).containsExactly("1");
  }
}
