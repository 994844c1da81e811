package dev.muster.world;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.Problem;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.view.AssignmentView;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.DeploymentDetail;
import dev.muster.model.view.DeploymentDetail.Difference;
import dev.muster.model.view.ModuleOperation;
import dev.muster.model.view.OrgOverview;
import dev.muster.model.view.Status;
import dev.muster.support.Json;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The documents that the console reads. */
class OverviewTest extends Scenario {
  private final Set<AssignmentView.State> seen = EnumSet.noneOf(AssignmentView.State.class);

  @Override
  protected String[] nodes() {
    return new String[] {"a", "b", "c", "d"};
  }

  @Test
  void theOverviewAgreesWithStatusAfterEveryStep() {
    world.betweenSteps = this::compare;
    world.install(web("V: '1'", "deploy: {replicas: 2, update_config: {monitor: 1s}}"));
    docker.sicken("web.1", true);
    world.pass(seconds(2));
    docker.sicken("web.1", false);
    world.node("b").reboot();
    world.pass(seconds(2));
    world.run(new ModuleOperation.Stop(List.of()));
    world.run(new ModuleOperation.Start(List.of(), false));
    world.run(new ModuleOperation.Unassign("d"));
    world.up(web("EXIT_AFTER: '1'", "deploy: {update_config: {failure_action: pause}}"));
    world.pass(seconds(1));
    world.run(new ModuleOperation.Rollback(null));
    world.node("c").linked = false;
    world.passUntil(() -> world.conditions().contains("node.c.unreachable"));

    assertThat(EnumSet.complementOf(EnumSet.copyOf(seen)))
        .containsExactly(AssignmentView.State.REFUSED);
  }

  @Test
  void aDifferenceNamesVariablesAndSettingsAndShowsNoValueOfEither() {
    world.install(
        web(
            "GONE: canary-1, KEPT: canary-2, MODE: '${MODE:-canary-3}'",
            "image: app:1",
            "command: [run, canary-4]"));
    world.up(
        web(
            "NEW: canary-5, KEPT: canary-2, MODE: '${MODE:-canary-6}'",
            "image: app:2",
            "command: [run, canary-7]",
            "ports: ['80:8080']"));
    world.run(new ModuleOperation.Set(null, new TreeMap<>(Map.of("MODE", "canary-8"))));

    assertThat(differences(2, null))
        .containsExactly(
            "version 1 2",
            "web image app:1 app:2",
            "web ports 80:8080/tcp",
            "web command run canary-4 run canary-7",
            "web environment GONE REMOVED",
            "web environment MODE CHANGED",
            "web environment NEW ADDED");
    assertThat(differences(3, null))
        .containsExactly("setting MODE ADDED", "web environment MODE CHANGED");
    assertThat(differences(1, 3)).contains("web image app:2 app:1", "setting MODE REMOVED");
    assertThat(Json.text(world.controller().diffs().of(World.APP, 3, 1).withoutCommands()))
        .doesNotContain("canary");
  }

  @Test
  void aPurgeIsComparedWithNothing() {
    world.install(web("V: '1'"));
    world.run(new ModuleOperation.Down(true));
    world.install(web("V: '2'"));

    assertThat(differences(2, null)).isEmpty();
    assertThat(differences(3, 2))
        .containsExactly("version 1", "nodes a, b, c, d", "web service app");
  }

  @Test
  void wavesGrowAsNodesPass() {
    ChangeResult first = world.submit(web("V: '1'"));
    world.verdict(first);
    world.submit(web("V: '2'"));
    Supplier<DeploymentDetail> detail = () -> world.controller().diffs().of(World.APP, 2, null);
    world.passUntil(() -> detail.get().waves().size() == 2);

    assertThat(detail.get().waves())
        .containsExactly(
            new DeploymentDetail.Wave(List.of("a"), List.of("a")),
            new DeploymentDetail.Wave(List.of("b", "c"), List.of()));
    assertThat(detail.get().untouched()).isEqualTo(1);
  }

  @Test
  void aFailureStaysThroughOtherChangesUntilAnUpOfWhatRuns() {
    world.install(web("V: '1'"));
    world.up(web("EXIT_AFTER: '1'"));
    world.run(new ModuleOperation.Restart(List.of()));
    assertThat(failure().deployment()).isEqualTo(2);

    assertThat(world.submit(web("V: '1'")).outcome()).isEqualTo(ChangeOutcome.UNCHANGED);

    assertThat(failure()).isNull();
  }

  @Test
  void aPauseIsNoFailureBesideItsConditionAndKeepsItsAdviceThroughAStop() {
    world.install(web("V: '1'"));
    world.up(web("EXIT_AFTER: '1'", "deploy: {update_config: {failure_action: pause}}"));
    world.run(new ModuleOperation.Stop(List.of()));

    assertThat(failure()).isNull();
    assertThat(world.controller().deployments().history(World.APP).deployments().get(1).problems())
        .flatMap(Problem::fixes)
        .contains("muster rollback app");
  }

  @Test
  void aModuleIsStoppedOnceAllThatWouldRunIsScaledToZero() {
    world.install(web("V: '1'") + service("tool", "V: '1'", "scale: 0"));
    assertThat(world.assignment().state()).isEqualTo(AssignmentView.State.HEALTHY);

    world.run(new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 0))));

    assertThat(world.assignment().state()).isEqualTo(AssignmentView.State.STOPPED);
  }

  private OrgOverview.Failure failure() {
    return world.controller().overviews().of(World.APP.org()).modules().getFirst().failure();
  }

  private List<String> differences(int number, Integer base) {
    return world.controller().diffs().of(World.APP, number, base).differences().stream()
        .map(OverviewTest::words)
        .toList();
  }

  private static String words(Difference each) {
    return Stream.of(
            each.service(),
            each.subject(),
            each.before(),
            each.after(),
            each.before() == null && each.after() == null ? each.kind().name() : null)
        .filter(Objects::nonNull)
        .collect(Collectors.joining(" "));
  }

  private void compare() {
    OrgOverview overview = world.controller().overviews().of(World.APP.org());
    Map<String, AssignmentView.State> states = new TreeMap<>();
    overview
        .modules()
        .forEach(module ->
            module
                .assignments()
                .forEach(cells ->
                    cells
                        .nodes()
                        .forEach(place ->
                            states.put(overview.nodes().get(place).name(), cells.state()))));
    Status status = world.status();
    assertThat(states)
        .isEqualTo(
            status.assignments().stream()
                .collect(Collectors.toMap(AssignmentView::node, AssignmentView::state)));
    assertThat(overview.conditions()).isEqualTo(status.conditions());
    seen.addAll(states.values());
  }
}
