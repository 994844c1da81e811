package dev.muster.planner.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.compose.Folder;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Layout;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.Planning;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scheduler's promises, on random files and fleets. */
class SpreadSchedulerTest {
  private static final String SERVICE =
      "  s%d: {image: app, deploy: {replicas: %d, resources: {reservations: {memory: %dg}}, placement: {max_replicas_per_node: %d, constraints: [node.labels.zone != z%d]%s}}}\n";

  @TempDir Path folder;

  @Test
  void aLayoutKeepsTheRulesAndMovesOnlyWhatHasTo() {
    int complete = 0;
    for (int seed = 0; seed < 200; seed++) {
      Random random = new Random(seed);
      Planning planning = new Planning();
      Folder file =
          new Folder(folder.resolve("of" + seed))
              .compose(
                  IntStream.range(0, random.nextInt(1, 5))
                      .mapToObj(index ->
                          SERVICE.formatted(
                              index,
                              random.nextInt(1, 9),
                              random.nextInt(1, 3),
                              random.nextInt(4),
                              random.nextInt(4),
                              random.nextBoolean()
                                  ? ", preferences: [{spread: node.labels.zone}]"
                                  : ""))
                      .collect(Collectors.joining("", "services:\n", "")));
      NodeStatesSnapshot fleet = Planning.fleet(random.nextInt(2, 12), 3);
      BiFunction<DeploymentInputs, SpreadScheduler.Request, SpreadScheduler.Result> place =
          (inputs, request) ->
              SpreadScheduler.place(
                  ModuleState.of(Planning.EMPTY),
                  planning.context(Planning.EMPTY, fleet),
                  inputs,
                  planning.occupancy(Planning.APP),
                  request);
      SpreadScheduler.Result first =
          place.apply(planning.add(file).spreadAs(Layout.EMPTY), SpreadScheduler.Request.PLAIN);
      Layout layout = first.inputs().layout();

      assertRules(layout, file.spec(), fleet, first.shortages().isEmpty());
      if (first.shortages().isEmpty()) {
        complete++;
        assertThat(place.apply(first.inputs(), SpreadScheduler.Request.PLAIN).inputs().layout())
            .as("seed %d again", seed)
            .isEqualTo(layout);
        SpreadScheduler.Request even =
            new SpreadScheduler.Request(null, true, Set.of(), _ -> Optional.empty());
        DeploymentInputs evened = place.apply(first.inputs(), even).inputs();
        assertRules(evened.layout(), file.spec(), fleet, true);
        assertThat(place.apply(evened, even).inputs().layout())
            .as("seed %d, evened out twice", seed)
            .isEqualTo(evened.layout());

        String drained = layout.nodes().first();
        Layout moved =
            place
                .apply(
                    first.inputs(),
                    new SpreadScheduler.Request(
                        null, false, Set.of(drained), _ -> Optional.empty()))
                .inputs()
                .layout();
        assertRules(moved, file.spec(), fleet, true);
        layout
            .replicas()
            .forEach((service, counts) ->
                counts.forEach((node, count) ->
                    assertThat(
                            node.equals(drained)
                                || moved.of(service).getOrDefault(node, 0) >= count)
                        .as("%s stays on %s", service, node)
                        .isTrue()));
      }
    }
    assertThat(complete).isGreaterThan(100);
  }

  private static void assertRules(
      Layout layout, ModuleSpec spec, NodeStatesSnapshot fleet, boolean complete) {
    Map<String, Long> memory = new HashMap<>();
    spec.services()
        .forEach((name, service) -> {
          assertThat(layout.total(name))
              .isBetween(complete ? service.replicas() : 0, service.replicas());
          layout
              .of(name)
              .forEach((node, count) -> {
                assertThat(service.rules().constraints().getFirst())
                    .doesNotEndWith(fleet.node(node).node().labels().get("zone"));
                assertThat(
                        service.rules().maxPerNode() == 0 || count <= service.rules().maxPerNode())
                    .isTrue();
                memory.merge(node, count * service.reserved().memory(), Long::sum);
              });
        });
    assertThat(memory.values()).allMatch(bytes -> bytes <= 8L << 30);
  }
}
