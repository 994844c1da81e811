package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static dev.muster.system.fleet.Fleet.CORE;
import static dev.muster.system.fleet.Fleet.EAST;
import static dev.muster.system.fleet.Fleet.WEST;
import static dev.muster.system.fleet.SpreadSite.site;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.Turns;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import tools.jackson.databind.JsonNode;

/**
 * A fleet of the released commit is upgraded, and then uses the newer features two at a time, while
 * its controller is killed. After each step, {@code status} has to agree with Docker.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Order(1)
@Tag(Turns.HEAVY)
class FirstMonthIT {
  private static final List<String> NODES = List.of(CORE, EAST, WEST);

  private static final String NOTES =
      """
      x-service: &service
        image: %s
        volumes: [pages:/pages]
        stop_grace_period: 0s
      services:
        app: {<<: *service, command: [sleep, "86400"], deploy: {update_config: {monitor: 0s}}}
        scribble:
          <<: *service
          command: [sh, -c, 'while sleep 0.2; do echo spoilt >/pages/note; done']
          x-muster: {schedule: "30 2 29 2 *"}
      volumes: {pages: }
      """;

  private Fleet fleet;
  private Muster muster;
  private ReplicaListings replicas;
  private RowWriter shop;

  /** The release did not follow its entries to a verdict, and they stay as it wrote them. */
  private long lastReleasedEntry;

  @BeforeAll
  void runTheRelease() {
    fleet = new Fleet(Fleet.Kind.CONTAINERS);
    muster = fleet.muster().released(true);
    replicas = new ReplicaListings(fleet);
    fleet.serve(fleet.core(), "--node", CORE);
    for (String node : List.of(EAST, WEST)) {
      fleet.add(node).muster().released(true);
      fleet.join(fleet.machine(node));
    }
    NODES.forEach(node -> TestImages.postgres(fleet.machine(node).docker()));
    RowWriter.startDatabase(muster, EAST);
    muster.ok("pin", CORE, "postgres", EAST, "postgres");
    shop = RowWriter.start(muster, "shop", CORE);
    muster.runWithInput("first", "secret", "set", "key").expect(0);
    muster.up("site", site(1), "--on", WEST).expect(0);
    lastReleasedEntry =
        fleet.list("entries", "audit").mapToLong(FirstMonthIT::sequence).max().orElseThrow();
  }

  @AfterEach
  void statusAgreesWithDocker() {
    replicas.awaitAgreement();
    shop.awaitWrites();
    List<String> acknowledged = shop.acknowledged();
    assertThat(shop.stored()).containsAll(acknowledged);
  }

  @AfterAll
  void stop() throws IOException {
    fleet.close();
  }

  @Test
  @Order(1)
  void theUpgradeRestartsNoReplica() {
    List<String> before = replicas.starts();
    for (String node : NODES) {
      fleet.machine(node).stop();
      fleet.machine(node).muster().released(false);
      fleet.restart(node);
    }
    eventually()
        .until(() -> fleet.list("nodes", "node", "ls").allMatch(each -> each.has("version")));
    fleet.awaitReady(CORE, EAST, WEST);

    assertThat(muster.up("site", site(1), "--json").expect(0).outcome()).isEqualTo("unchanged");
    assertThat(replicas.starts()).isEqualTo(before);
    muster.ok("network", "private");
    muster.ok("wait", "shop");
  }

  @Test
  @Order(2)
  void aModuleIsSpreadAndItsSecretReachesEveryNode() {
    muster.up("site", site(1), "--spread", "-m", "Use the whole fleet").expect(0);
    muster.ok("rebalance");
    muster.runWithInput("second", "secret", "set", "key").expect(0);

    assertThat(replicas.stated()).contains("core web", "east web", "west web");
    assertThat(SpreadSite.pages(fleet)).containsOnly("1 second");
    assertThat(muster.ok("history", "site").out()).contains("Use the whole fleet");
  }

  @Test
  @Order(3)
  void aDrainEndsACanaryAndTheNextIsPromoted() {
    muster.up("site", site(2), "--canary", "20", "--detach").expect(0);
    eventually()
        .until(() -> replicas.stated().stream().filter(each -> each.endsWith(" web")).count() > 3);
    muster.ok("node", "drain", WEST, "--detach");
    killTheController();

    muster.ok("node", "drain", WEST);
    assertThat(muster.ok("events").out()).contains("the canary was ended");
    assertThat(SpreadSite.pages(fleet)).containsOnly("1 second");

    muster.up("site", site(2), "--canary", "20", "--detach").expect(0);
    eventually()
        .until(() -> replicas.stated().stream().filter(each -> each.endsWith(" web")).count() > 3);
    muster.ok("promote", "site");

    assertThat(replicas.stated())
        .doesNotContain("west web")
        .filteredOn(each -> each.endsWith(" web"))
        .hasSize(3);
    assertThat(SpreadSite.pages(fleet)).containsOnly("2 second");
    muster.ok("node", "undrain", WEST);
  }

  @Test
  @Order(4)
  void aRestoreEndsTheJobThatWritesToItsData() {
    muster.ok("repo", "add", "vault", muster.home().resolveSibling("vault").toString());
    muster.up("notes", NOTES.formatted(TestImages.BUSYBOX), "--on", EAST).expect(0);
    inNotes("echo kept >/pages/note");
    muster.ok("data", "backup", "notes");
    muster.ok("job", "run", "notes", "scribble", "--detach");
    eventually().until(() -> inNotes("cat /pages/note").equals("spoilt"));

    muster.ok("data", "restore", "notes", "--detach");
    killTheController();
    muster.ok("wait", "notes");

    assertThat(inNotes("cat /pages/note")).isEqualTo("kept");
    assertThat(
            fleet
                .list("runs", "job", "runs", "notes", "scribble")
                .map(run -> run.path("outcome").asString()))
        .singleElement()
        .isEqualTo("failed");
    assertThat(fleet.conditions()).containsExactly("job.notes.scribble.failed");
    muster.ok("down", "notes", "--purge");
  }

  @Test
  @Order(5)
  void passwordsAreRotatedDuringAMove() {
    muster.ok("data", "move", "postgres", "--to", WEST, "--detach");
    muster
        .runWithInput("rotated-in-a-move", "secret", "set", "postgres.superuser", "--detach")
        .expect(0);
    killTheController();
    muster.ok("wait", "postgres");
    muster.ok("grant", "rotate", "shop", "postgres");

    assertThat(replicas.stated()).contains("west db").doesNotContain("east db");
    eventually().untilAsserted(shop::assertTheSuperuserLogsIn);
    eventually()
        .untilAsserted(() ->
            assertThat(fleet.list("entries", "audit"))
                .filteredOn(entry -> sequence(entry) > lastReleasedEntry)
                .filteredOn(entry -> entry.path("outcome").asString().equals("accepted"))
                .isEmpty());
  }

  @Test
  @Order(6)
  void theMeshsBackupRestores() {
    String file = muster.home().resolveSibling("mesh.backup").toString();
    String key = muster.home().resolveSibling("backup.key").toString();
    List<String> before = replicas.starts();
    muster.ok("backup", file, "--key", key);

    fleet.core().stop();
    muster.ok("restore", file, "--key", key, "--force");
    fleet.serve(fleet.core(), "--node", CORE);
    fleet.awaitReady(CORE, EAST, WEST);

    eventually().untilAsserted(fleet::assertNoCondition);
    assertThat(muster.up("site", site(2), "--json").expect(0).outcome()).isEqualTo("unchanged");
    assertThat(replicas.starts()).isEqualTo(before);
  }

  @Test
  @Order(7)
  void theDatabasesMachineIsLostAndItsBackupTakesOver() {
    muster.ok("data", "rm", "postgres", "data", "--node", EAST);
    List<String> backedUp = shop.stored();
    muster.ok("data", "backup", "postgres");
    muster.ok("data", "verify", "postgres");
    muster.runWithInput("rotated-since", "secret", "set", "postgres.superuser").expect(0);

    fleet.cut(WEST);
    muster.ok("node", "rm", WEST, "--force");
    muster.ok("exec", "shop", "app", "sh", "-c", ": >/tmp/acknowledged");
    muster.ok("data", "restore", "postgres", "--to", EAST, "--detach");
    killTheController();
    muster.ok("wait", "postgres");

    shop.awaitWrites();
    assertThat(shop.stored()).containsAll(backedUp);
    eventually().untilAsserted(shop::assertTheSuperuserLogsIn);
  }

  private static long sequence(JsonNode entry) {
    return entry.required("sequence").asLong();
  }

  private void killTheController() {
    fleet.core().daemon().kill();
    fleet.restart(CORE);
    eventually()
        .untilAsserted(() -> assertThat(fleet.nodes().values()).isSubsetOf("ready", "draining"));
  }

  private String inNotes(String script) {
    return muster.ok("exec", "notes", "app", "sh", "-c", script).out().strip();
  }
}
