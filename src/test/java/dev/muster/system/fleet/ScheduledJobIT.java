package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.spec.DueTimes;
import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Jobs on real nodes. Each run appends its due time to a file, which is the truth. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ScheduledJobIT {
  private static final int EVERY = 10;

  private static final String TICKING =
      """
      services:
        tick:
          x-muster: {runtime: process, schedule: {every: %ds, overlap: queue}}
          command: [sh, -c, 'echo "$$MUSTER_RUN_DUE ${MUSTER_NODE} %s" >>%s; sleep 2']
      """;

  private static final String MIXED =
      """
      x-job: &job {image: %s, stop_grace_period: 0s, profiles: [cron]}
      services:
        web:
          <<: *job
          profiles: []
          command: [sh, -c, "echo hello >index.html; exec httpd -f -p 80"]
          deploy: {update_config: {monitor: 0s}}
        report:
          <<: *job
          command: [sh, -c, "cat /run/secrets/key; echo; wget -qO- http://web/ | tee -a /data/log; sleep 2; wc -l </data/log"]
          depends_on: [web]
          secrets: [key]
          volumes: [data:/data]
          x-muster: {schedule: {cron: "30 2 29 2 *", timezone: Europe/Paris}}
        broken:
          <<: *job
          command: [sh, -c, "echo no such table; exit 3"]
          x-muster: {schedule: {every: 5s}}
        hanging:
          <<: *job
          command: [sleep, "600"]
          x-muster: {schedule: {every: 5s, timeout: 2s}}
      volumes: {data: }
      secrets: {key: {file: key.txt}}
      """
          .formatted(TestImages.BUSYBOX);

  private Fleet fleet;
  private Muster muster;
  private Path letters;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    fleet = Fleet.ofThree(Fleet.Kind.CONTAINERS);
    muster = fleet.muster();
    letters = fleet.addWebhook(folder.resolve("letters"));
  }

  @AfterEach
  void heal() {
    fleet.heal();
  }

  @AfterAll
  void stop() throws IOException {
    fleet.close();
  }

  @Test
  void eachDueTimeRunsOnceThroughKillsADrainAndAnUpdate(@TempDir Path folder) throws IOException {
    Path log = Files.createFile(folder.resolve("log"));
    muster
        .up(
            "clock",
            TICKING.formatted(EVERY, "old", log),
            "--any",
            "1",
            "--on",
            Fleet.EAST,
            "--on",
            Fleet.WEST)
        .expect(0);
    String first = nextRun(log)[1];

    fleet.machine(first).daemon().kill();
    fleet.restart(first);
    fleet.core().daemon().kill();
    nextRun(log);
    fleet.restart(Fleet.CORE);
    fleet.awaitReady(Fleet.EAST, Fleet.WEST);
    nextRun(log);
    muster.ok("node", "drain", first);
    String second = nextRun(log)[1];
    muster.up("clock", TICKING.formatted(EVERY, "new", log)).expect(0);
    eventually().until(() -> nextRun(log)[2].equals("new"));
    muster.ok("job", "pause", "clock", "tick");

    assertThat(second).isNotEqualTo(first);
    eventually()
        .untilAsserted(() -> {
          List<Instant> ran =
              Commands.read(log).lines().map(line -> Instant.parse(line.split(" ")[0])).toList();
          List<JsonNode> records =
              fleet.list("runs", "job", "runs", "clock", "tick").toList().reversed().stream()
                  .filter(run -> !run.path("outcome").asString().equals("skipped"))
                  .toList();
          assertThat(records)
              .map(run -> Instant.parse(run.path("due").asString()))
              .isEqualTo(
                  DueTimes.every(Duration.ofSeconds(EVERY))
                      .next(ran.getFirst().minusSeconds(1), records.size()));
          // A machine so busy that an engine takes longer than the interval to start misses one.
          assertThat(records)
              .filteredOn(run -> !run.path("outcome").asString().equals("missed"))
              .allMatch(run -> run.path("outcome").asString().equals("succeeded"))
              .map(run -> Instant.parse(run.path("due").asString()))
              .isEqualTo(ran);
        });

    muster.ok("job", "resume", "clock", "tick");
    fleet.machine(second).daemon().kill();
    eventually()
        .untilAsserted(() -> assertThat(Commands.read(letters)).contains("job.clock.tick.overdue"));
    fleet.restart(second);
    eventually()
        .untilAsserted(
            () -> assertThat(fleet.conditions()).doesNotContain("job.clock.tick.overdue"));
    muster.ok("node", "undrain", first);
    muster.ok("down", "clock", "--purge");
  }

  @Test
  void containersHaveTheirModulesThingsAndTheirFailuresReachAChannel() throws IOException {
    muster.write("shop/key.txt", "hush");
    assertThat(muster.up("shop", MIXED, "--on", Fleet.EAST).expect(0).toString())
        .contains("-02-29 02:30:00 CET");
    assertThat(muster.ok("job", "run", "shop", "report").out()).isEqualTo("hush\nhello\n1\n");

    DockerHost docker = fleet.machine(Fleet.EAST).docker();
    muster.ok("job", "run", "shop", "report", "--detach");
    eventually()
        .until(() ->
            !docker.docker("ps", "--quiet", "--filter", "name=^shop-report").isEmpty()
                || muster.ok("job", "logs", "shop", "report").out().endsWith("2\n"));
    fleet.machine(Fleet.EAST).daemon().kill();
    fleet.restart(Fleet.EAST);
    eventually()
        .untilAsserted(() ->
            assertThat(
                    fleet
                        .list("runs", "job", "runs", "shop", "report")
                        .map(run -> run.path("outcome").asString()))
                .containsExactly("succeeded", "succeeded"));
    assertThat(muster.ok("job", "logs", "shop", "report").out()).isEqualTo("hush\nhello\n2\n");

    eventually()
        .untilAsserted(() ->
            assertThat(Commands.read(letters))
                .contains(
                    "job.shop.broken.failed",
                    "exited with code 3",
                    "job.shop.hanging.failed",
                    "timed out"));
    muster.ok("job", "pause", "shop", "broken");
    eventually()
        .untilAsserted(() ->
            assertThat(muster.run("job", "run", "shop", "broken").expect(1).out())
                .isEqualTo("no such table\n"));

    muster.run("run", "shop", "broken").expect(3);
    assertThat(muster.ok("audit").out())
        .containsPattern("run shop broken.*failed|failed.*run shop broken");
    assertThat(muster.ok("events").out()).contains("a run of broken by");
    muster.ok("down", "shop", "--purge");
    assertThat(docker.docker("ps", "--all", "--quiet", "--filter", "name=^shop-")).isEmpty();
  }

  /** Waits until a further run has begun, and returns its due time, node and version. */
  private static String[] nextRun(Path log) {
    long before = Commands.read(log).lines().count();
    eventually()
        .pollInterval(Duration.ofMillis(100))
        .until(() -> Commands.read(log).lines().count() > before);
    return Commands.read(log).lines().toList().getLast().split(" ");
  }
}
