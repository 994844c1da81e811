package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.Fleet.WEST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.support.Json;
import dev.muster.support.Sleep;
import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.Load;
import dev.muster.testbed.Pebble;
import dev.muster.testbed.ProgramImages;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.Turns;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Modules that Muster places, behind the catalogue's proxy, while machines are drained and cut off.
 */
@Order(1)
@Tag(Turns.HEAVY)
class LostMachineIT {
  private static final String HOST = "site.home.arpa";

  /** Each answer takes a while, so that some are under way whenever a replica is stopped. */
  private static final String SITE =
      """
      x-muster: {requires: {route: {with: {host: %s, service: web, port: 80}}}}
      services:
        web:
          image: %s
          init: true
          command:
            - sh
            - -c
            - |
              mkdir -p /www/cgi-bin && cd /www
              printf '#!/bin/sh\\nsleep 0.3\\necho\\necho ${MUSTER_NODE}\\n' >cgi-bin/index.cgi
              chmod +x cgi-bin/index.cgi && exec httpd -f
          deploy: {update_config: {monitor: 1s}, resources: {reservations: {cpus: "0.1", memory: 16m}}}
      """
          .formatted(HOST, TestImages.BUSYBOX);

  private static final String IDLE =
      """
      services:
        app:
          %s
          command: [sh, -c, '%s; exec sleep 86400']
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
      """;

  private static final String PROCESS = "x-muster: {runtime: process}";

  private @TempDir Path scratch;
  private Fleet fleet;
  private Muster muster;
  private Path trusted;

  @Test
  void statelessWorkFollowsTheMachinesThatWorkAndDataStaysWhereItIs() throws Exception {
    try (Fleet three = Fleet.ofThree(Fleet.Kind.CONTAINERS);
        Pebble pebble = new Pebble(three.core().host(), scratch)) {
      fleet = three;
      muster = fleet.muster();
      runTheProxy(pebble);
      placeModules();
      List<String> before = statefulReplicas();

      drainingUnderLoadLosesNoRequest();
      nothingMovesWithTwoOfThreeOutOfReach();
      nothingMovesWithTheBusDown();
      statelessWorkLeavesTheLostNode();
      itsReturnLeavesNoDuplicate();

      assertThat(statefulReplicas()).isEqualTo(before);
    }
  }

  private void runTheProxy(Pebble pebble) {
    trusted = pebble.root();
    muster.ok("set", "route-proxy", "CADDY_IMAGE=" + ProgramImages.caddy(fleet.core().docker()));
    String facts =
        Json.text(Map.of("directory", pebble.directory(), "root", pebble.serverCertificate()));
    muster
        .up("pebble", "x-muster: {provides: {acme-ca: {facts: " + facts + "}}}", "--on", CORE)
        .expect(0);
    muster.ok("up", "catalog:route-proxy", "--on", CORE, "--detach");
  }

  /** Nothing in their files says that {@code db} and {@code notes} are stateful. */
  private void placeModules() {
    DockerHost east = fleet.machine(EAST).docker();
    east.docker("tag", TestImages.variant(east, "VOLUME /data"), "db:1");
    Map<String, String> files =
        Map.of(
            "db", IDLE.formatted("image: db:1", "true"),
            "notes", IDLE.formatted(PROCESS, "echo $$$$ >>$$MUSTER_DATA_DIR/pids"),
            "worker", IDLE.formatted(PROCESS, "true"));
    files.forEach((name, file) -> {
      muster.up(name, file, "--any", "1", "--on", EAST).expect(0);
      muster.up(name, file, "--any", "1").expect(0);
    });
    muster.up("site", SITE, "--any", "1", "--on", "role=edge").expect(0);
    assertThat(placements())
        .containsAllEntriesOf(Map.of("db", EAST, "notes", EAST, "worker", EAST, "site", WEST));
    eventually()
        .until(() -> answer().equals(WEST) && fleet.list("data", "data", "ls").count() == 3);
  }

  private void drainingUnderLoadLosesNoRequest() throws IOException {
    try (Load load =
        new Load(
            fleet.core().host().prefix(),
            "-host",
            HOST,
            "https://" + fleet.core().address() + "/")) {
      assertThat(muster.ok("node", "drain", WEST).out())
          .contains("moved  site  to east", "west is drained.");
      assertThat(containers(WEST)).isEmpty();
      assertThat(answer()).isEqualTo(EAST);
      load.assertNoneLost(5);
    }
    assertThat(fleet.nodes()).containsEntry(WEST, "draining");
    muster.ok("node", "undrain", WEST);
  }

  private void nothingMovesWithTwoOfThreeOutOfReach() {
    fleet.cut(EAST);
    fleet.cut(WEST);
    assertHeldBack("2 of 3 nodes are out of reach");
    fleet.mend(WEST);
    fleet.awaitReady(WEST);
  }

  /** It is frozen, since one that is killed is started again at once. */
  private void nothingMovesWithTheBusDown() {
    String bus = Long.toString(fleet.bus().orElseThrow().pid());
    Commands.output("kill", "-STOP", bus);
    try {
      assertHeldBack("the bus is down");
    } finally {
      Commands.run(List.of("kill", "-CONT", bus));
    }
  }

  /** {@code worker} could run on the controller's own node. The pause is the promise itself. */
  private void assertHeldBack(String why) {
    eventually()
        .untilAsserted(
            () -> assertThat(conditions().get("module.worker.east.not-moved")).contains(why));
    muster.ok("node", "grace", "1s");
    Sleep.pause(Duration.ofSeconds(3));
    assertThat(placements()).containsEntry("worker", EAST).containsEntry("site", EAST);
    muster.ok("node", "grace", "1h");
  }

  private void statelessWorkLeavesTheLostNode() {
    muster.ok("node", "grace", "2s");
    eventually()
        .untilAsserted(() ->
            assertThat(conditions())
                .containsOnlyKeys(
                    "node.east.unreachable",
                    "module.db.east.not-moved",
                    "module.notes.east.not-moved",
                    "module.site.east.superseded",
                    "module.worker.east.superseded"));
    eventually().until(() -> answer().equals(WEST));
    assertThat(conditions().get("module.db.east.not-moved")).contains("it has data there");
    assertThat(placements())
        .containsEntry("db", EAST)
        .containsEntry("notes", EAST)
        .doesNotContainEntry("worker", EAST);
    assertThat(containers(EAST))
        .as("what the lost node still runs")
        .anyMatch(name -> name.contains("site"));
  }

  private void itsReturnLeavesNoDuplicate() {
    fleet.mend(EAST);
    eventually()
        .until(() -> {
          assertThat(answer()).isEqualTo(WEST);
          return conditions().isEmpty();
        });
    assertThat(containers(EAST)).singleElement().asString().contains("db");
    assertThat(sleepersOnEast()).as("the process of notes alone").hasSize(1);
    assertThat(fleet.list("assignments", "status").map(each -> each.path("state").asString()))
        .hasSize(6)
        .containsOnly("healthy");
  }

  /** The container of {@code db} with its start, and each process that {@code notes} has had. */
  private List<String> statefulReplicas() {
    DockerHost east = fleet.machine(EAST).docker();
    return List.of(
        east.docker(
            "inspect",
            "--format",
            "{{.Id}} {{.State.StartedAt}}",
            east.docker("ps", "--quiet", "--filter", "ancestor=db:1")),
        muster.ok("exec", "notes", "app", "sh", "-c", "cat $MUSTER_DATA_DIR/pids").out());
  }

  /** Containers have namespaces of their own, so these are host processes. */
  private List<String> sleepersOnEast() {
    return Commands.output("ip", "netns", "pids", fleet.machine(EAST).host().namespace())
        .lines()
        .filter(pid ->
            ProcessHandle.of(Long.parseLong(pid))
                .flatMap(each -> each.info().commandLine())
                .orElse("")
                .endsWith("/sleep 86400"))
        .toList();
  }

  private List<String> containers(String node) {
    return fleet
        .machine(node)
        .docker()
        .docker("ps", "--all", "--format", "{{.Names}}")
        .lines()
        .toList();
  }

  private Map<String, String> placements() {
    return fleet
        .list("modules", "module", "ls")
        .collect(
            Collectors.toMap(
                each -> each.path("name").asString(),
                each -> each.path("nodes").path(0).asString()));
  }

  private Map<String, String> conditions() {
    return Documents.byKey(fleet.list("conditions", "conditions"), "id", "message");
  }

  /** The node that answers through the proxy. */
  private String answer() {
    return fleet.core().host().getSite(HOST, fleet.core().address(), trusted).out().strip();
  }
}
