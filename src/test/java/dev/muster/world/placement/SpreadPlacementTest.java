package dev.muster.world.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.result.ChangeOutcome;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.view.ChangeResult;
import dev.muster.model.view.ModuleOperation;
import dev.muster.world.fake.FakeNetwork;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Where the services of a spread module go. */
class SpreadPlacementTest extends SpreadScenario {
  private static final String DB = service("db", "V: db", "volumes: [data:/data]");

  @Test
  void replicasCountOverTheFleetAndGoToDifferentNodes() {
    spread(web("V: 1", "deploy: {replicas: 4}"));
    assertThat(sites("web")).containsExactly("a", "a", "b", "c");

    passes(operate("shop", new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 2))), ASKED));
    assertThat(sites("web")).hasSize(2).doesNotHaveDuplicates();
    passes(operate("shop", new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 6))), ASKED));
    assertThat(sites("web")).containsExactly("a", "a", "b", "b", "c", "c");
    assertThat(starts("web")).as("none was replaced").hasSize(8);
    assertThat(submit("shop", web("V: 1"), ASKED).outcome()).isEqualTo(ChangeOutcome.UNCHANGED);
  }

  @Test
  void aFirstUpSpreadsByItselfOnlyIfTheFileSaysWhereServicesGo() {
    assertThat(refusal(() -> submit("shop", web("V: 1"), ASKED)).fixes())
        .contains("muster it --spread");
    install("shop", web("V: 1", "deploy: {mode: global}"));
    assertThat(sites("web")).containsExactly("a", "b", "c");
    assertThat(submit("blog", web("V: 1", on("b")), ASKED, "a").warnings())
        .extracting(Problem::code)
        .contains("placement-ignored");
  }

  @ParameterizedTest
  @CsvSource({
    "node.hostname == B, b",
    "node.hostname!=b, a c",
    "node.labels.disk == ssd, c",
    "node.labels.disk != ssd, a b",
    "node.role == manager, a",
    "node.role == worker, b c",
    "node.platform.os == linux, a b c",
    "node.platform.arch == x86_64, a b c"
  })
  void constraintsAreSwarms(String constraint, String nodes) {
    label("disk", "ssd", "c");
    edit("a", node -> node.withController(true));
    spread(web("V: 1", "deploy: {mode: global, placement: {constraints: ['" + constraint + "']}}"));
    assertThat(sites("web")).containsExactly(nodes.split(" "));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "placement: {constraints: [engine.labels.x == y]}",
        "placement: {constraints: [node.role = manager]}",
        "placement: {constraints: ['node.labels.disk != \"hdd\"']}",
        "placement: {constraints: [node.labels.disk !== hdd]}",
        "placement: {constraints: [node.hostname != a && node.hostname != b]}",
        "placement: {constraints: [node.role != master]}",
        "placement: {preferences: [{spread: zone}]}",
        "placement: {preferences: [{spread: node.labels.zone == eu}]}",
        "mode: replicated-job"
      })
  void whatItCannotFollowIsRefusedWithItsPlace(String keys) {
    Problem refusal = refusal(() -> submitSpread(web("V: 1", "deploy: {" + keys + "}")));
    assertThat(refusal.code()).isEqualTo("invalid-placement");
    assertThat(refusal.place()).isNotNull();
  }

  @Test
  void preferencesEvenOutOverALabelsValues() {
    label("zone", "one", "a", "b");
    label("zone", "two", "c");
    spread(
        web(
            "V: 1",
            "deploy: {replicas: 4, placement: {preferences: [{spread: node.labels.zone}]}}"));
    assertThat(sites("web")).containsExactly("a", "b", "c", "c");
  }

  @Test
  void aRefusalSaysForEachServiceWhyEachNodeDoesNotFit() {
    world.node("b").runtime.resources = new CpuAndMemory(1_000_000_000L, 1L << 30);
    world.pass(seconds(2));
    String file =
        web(
                "V: 1",
                "deploy: {replicas: 3, resources: {reservations: {memory: 2g}}, placement: {max_replicas_per_node: 1, constraints: [node.hostname != c]}}")
            + service(
                "gpu", "V: 1", "deploy: {placement: {constraints: [node.labels.gpu == yes]}}");

    List<Problem> problems =
        catchThrowableOfType(ProblemException.class, () -> submitSpread(file)).problems();

    assertThat(problems)
        .extracting(Problem::message)
        .containsExactly("no node fits gpu", "no node fits 2 of the 3 replicas of web");
    assertThat(problems.getLast().hint().lines())
        .containsExactly(
            "at max_replicas_per_node: a",
            "no room for 2 GiB of memory: b (1 GiB unreserved)",
            "does not meet node.hostname != c: c");
  }

  @Test
  void servicesThatShareAVolumeANamespaceOrOnlyANamedNetworkStayTogether() {
    ChangeResult result =
        submitSpread(
            "services:\n"
                + DB
                + service("dump", "V: 1", "volumes: ['data:/data:ro']")
                + service("vpn", "V: 1")
                + service("client", "V: 1", "network_mode: service:vpn")
                + service("one", "V: 1", "networks: [named]")
                + service("two", "V: 1", "networks: [named]")
                + VOLUMES
                + "networks: {named: {name: mine}}\n");
    passes(result);

    assertThat(sites("dump")).isEqualTo(sites("db"));
    assertThat(sites("client")).isEqualTo(sites("vpn"));
    assertThat(sites("one")).isEqualTo(sites("two"));
    assertThat(placed("shop")).hasSize(3);
    assertThat(result.warnings()).extracting(Problem::code).contains("kept-together");
  }

  @Test
  void replicasThatWouldDivideAVolumeAreRefused() {
    String mount = "volumes: [data:/data]";
    assertThat(
            refusal(() -> submitSpread(web("V: 1", mount, "deploy: {replicas: 2}") + VOLUMES))
                .code())
        .isEqualTo("split-data");
    spread(web("V: 1", mount) + VOLUMES);
    assertThat(
            refusal(() ->
                    operate(
                        "shop", new ModuleOperation.Scale(new TreeMap<>(Map.of("web", 2))), ASKED))
                .code())
        .isEqualTo("split-data");

    spread(
        web("V: 1", mount, "deploy: {replicas: 2, placement: {constraints: [node.hostname == a]}}")
            + VOLUMES);
    assertThat(sites("web")).containsExactly("a", "a");
    passes(
        submit(
            "nfs",
            "services:\n"
                + service("files", "V: 1", mount, "deploy: {replicas: 3}")
                + service(
                    "clock",
                    "V: 1",
                    "volumes: [/etc/localtime:/etc/localtime]",
                    "deploy: {replicas: 2}")
                + "volumes: {data: {driver_opts: {type: nfs, o: addr=192.0.2.9, device: ':/x'}}}\n",
            null,
            true,
            ASKED));
    assertThat(sites("files")).containsExactly("a", "b", "c");
  }

  @Test
  void aModuleOnOneNodeIsSpreadAroundItsDataWithNoRestartOfTheDatabase() {
    String file = web("V: 1", AFTER_DB, "deploy: {replicas: 3}") + DB + VOLUMES;
    install("shop", file, "b");
    assertThat(refusal(() -> submit("shop", file, ASKED, "a", "b")).fixes())
        .contains("muster it --spread");

    spread(file);

    assertThat(sites("db")).containsExactly("b");
    assertThat(starts("db")).hasSize(1);
    assertThat(sites("web")).containsExactly("a", "b", "c");
    assertThat(refusal(() -> submit("shop", file, ASKED, "a", "b")).code()).isEqualTo("split-data");
    assertThat(refusal(() -> submit("shop", file, ASKED, "a")).code())
        .isEqualTo("data-left-behind");
    install("shop", file, "b");
    assertThat(sites("web")).containsExactly("b", "b", "b");
  }

  @Test
  void twoDatabasesAreNotMergedQuietly() {
    install("shop", "services:\n" + DB + VOLUMES, "a", "b");
    assertThat(refusal(() -> submitSpread("services:\n" + DB + VOLUMES)).message())
        .contains("has data on each of a, b");
  }

  @Test
  void aServiceReturnsToItsDataAndLeavesItOnlyWhenTold() {
    spread(web("V: 1") + service("db", "V: db", "volumes: [data:/data]", on("c")) + VOLUMES);
    passes(operate("shop", new ModuleOperation.Down(false), ASKED));
    install("shop", web("V: 1") + DB + VOLUMES);
    assertThat(sites("db")).as("after down").containsExactly("c");
    install("shop", web("V: 1"));
    install("shop", web("V: 1") + service("renamed", "V: db", "volumes: [data:/data]") + VOLUMES);
    assertThat(sites("renamed")).as("after it had left the file").containsExactly("c");

    String moved =
        web("V: 1") + service("renamed", "V: db", "volumes: [data:/data]", on("b")) + VOLUMES;
    assertThat(refusal(() -> submit("shop", moved, ASKED)).fixes())
        .containsExactly("muster data move shop renamed --from c", "muster it --leave-data");
    passes(submit("shop", moved, LEAVE));
    assertThat(sites("renamed")).containsExactly("b");
    assertThat(refusal(() -> submit("shop", moved.replace("== b", "== c"), LEAVE)).hint())
        .contains("has an old copy of its data");
  }

  @Test
  void aNodeOffThePrivateNetworkGetsNoServiceThatTalksToOthers() {
    world.node("c").network.obstacle = FakeNetwork.absent("c").obstacle;
    world.pass(seconds(2));
    spread(web("V: 1", "deploy: {replicas: 3}") + DB + VOLUMES);
    assertThat(placed("shop")).containsExactly("a", "b");
    assertThat(refusal(() -> submitSpread(web("V: 1", on("c")) + DB + VOLUMES)).hint())
        .contains("it lacks wireguard-tools");
  }

  @Test
  void aSpreadProviderIsOneProviderOnAllItsNodes() {
    spread(
        "x-muster: {provides: {api: {service: web, port: 80}}}\n"
            + web("V: 1", "deploy: {replicas: 2, placement: {constraints: [node.hostname != a]}}")
            + service("db", "V: db", on("a")));
    install(
        "blog",
        "x-muster: {requires: {api: }}\nservices:\n" + service("app", "V: '${API_HOST}'"),
        "a");
    assertThat(binding("blog", "a")).isEqualTo("b/shop sole");
    assertThat(world.node("a").network.plan.flows())
        .filteredOn(each -> each.flow().caller().equals(id("blog")))
        .extracting(each -> each.flow().to())
        .containsExactly("b", "c");

    drain("b");

    assertThat(binding("blog", "a")).isEqualTo("c/shop sole");
    assertThat(starts("app")).hasSize(1);
  }

  @Test
  void scalingUpAndDownKeepsTheOldestData() {
    String file = web("V: 1", "volumes: [/data]");
    install("shop", file, "c");
    spread(file);
    for (int count : List.of(2, 1, 0, 1)) {
      passes(
          operate("shop", new ModuleOperation.Scale(new TreeMap<>(Map.of("web", count))), ASKED));
    }
    assertThat(sites("web")).containsExactly("c");
  }

  @Test
  void aVolumeThatSpreadReplicasGainIsRefusedUntilAllowed() {
    spread(web("V: 1", "deploy: {replicas: 3}"));
    String file = web("V: 1", "volumes: [data:/data]", "deploy: {replicas: 3}") + VOLUMES;
    assertThat(refusal(() -> submitSpread(file)).code()).isEqualTo("split-data");
    passes(submit("shop", file, allowing("split-data")));
    spread(file.replace("V: 1", "V: 2"));
  }

  @Test
  void aRenamedServiceFindsItsVolumeByNameOrIsRefused() {
    spread(
        web("V: 1", "volumes: [data:/data]", on("c"))
            + service("db", "V: 1", "volumes: [/own]", on("b"))
            + "volumes: {data: {name: mine}}");
    String renamed = "services:\n" + service("site", "V: 1", "volumes: [files:/data]");
    String volumes = "volumes: {files: {name: mine}}";
    assertThat(
            refusal(() ->
                    submitSpread(
                        renamed + service("pg", "V: 1", "volumes: [/own]", on("a")) + volumes))
                .code())
        .isEqualTo("data-left-behind");
    spread(renamed + volumes);
    assertThat(sites("site")).containsExactly("c");
  }

  @Test
  void aGlobalServiceIsRefusedWhatOnlyOneNodeHas() {
    String global = "deploy: {mode: global}";
    spread("services:\n" + DB + VOLUMES);
    assertThat(
            refusal(() ->
                    submitSpread(
                        "services:\n"
                            + service("db", "V: db", "volumes: [data:/data]", global)
                            + VOLUMES))
                .message())
        .contains("its data is on a");
    assertThat(
            refusal(() ->
                    submitSpread(
                        "services:\n"
                            + service("pg", "V: db", "volumes: [data:/data]", global)
                            + VOLUMES))
                .code())
        .isEqualTo("split-data");
    String reader = web("V: 1", "volumes: ['data:/data:ro']", global) + DB + VOLUMES;
    assertThat(refusal(() -> submitSpread(reader)).message())
        .contains("shares the volume data with db");
    passes(submit("shop", reader, allowing("split-data")));
    spread(reader.replace("V: 1", "V: 2"));
  }
}
