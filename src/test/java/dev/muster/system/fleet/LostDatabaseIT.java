package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestS3;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The database's machine is destroyed, and a backup in S3 is all that is left of it. */
class LostDatabaseIT {
  @Test
  void everyRowFromBeforeTheBackupComesBackOnAnotherNode(@TempDir Path folder) throws IOException {
    try (Fleet fleet = Fleet.ofThree(Fleet.Kind.CONTAINERS);
        TestS3 s3 = new TestS3(fleet.addApart("s3").host(), folder)) {
      Muster muster = fleet.muster();
      Stream.of(Fleet.CORE, Fleet.EAST, Fleet.WEST)
          .forEach(node -> TestImages.postgres(fleet.machine(node).docker()));
      RowWriter.startDatabase(muster, Fleet.EAST);
      RowWriter shop = RowWriter.start(muster, "shop", Fleet.CORE);
      assertThat(muster.run("doctor").out()).contains("no backup of data of postgres");
      assertThat(
              muster
                  .runWithInput(
                      TestS3.LOGIN.replace("hush-", "wrong-"),
                      "repo",
                      "add",
                      "vault",
                      s3.repository())
                  .expect(1)
                  .err())
          .contains("signature");
      muster.runWithInput(TestS3.LOGIN, "repo", "add", "vault", s3.repository()).expect(0);
      muster.ok("data", "protect", "--every", "24h", "--keep", "7d,4w,6m");
      eventually()
          .failFast(fleet::assertNoCondition)
          .untilAsserted(
              () -> assertThat(muster.ok("data", "ls").out()).containsPattern(" verified, "));
      assertThat(muster.ok("api", "/metrics").out())
          .contains("muster_backup_age_seconds{org=\"default\",module=\"postgres\",node=\"east\"}");

      List<String> before = shop.acknowledged();
      muster.ok("data", "backup", "postgres");
      assertThat(readWithResticAlone(fleet)).contains(before);
      muster.runWithInput("later", "secret", "set", "postgres.superuser").expect(0);
      muster.ok("grant", "rotate", "shop", "postgres");

      Machine east = fleet.machine(Fleet.EAST);
      east.daemon().kill();
      east.closeDocker();
      eventually()
          .untilAsserted(() -> assertThat(fleet.nodes()).containsEntry(Fleet.EAST, "unreachable"));
      assertThat(muster.run("data", "restore", "postgres", "--to", Fleet.WEST).expect(1).err())
          .contains("muster node rm east --force");
      muster.ok("node", "rm", Fleet.EAST, "--force");
      muster.ok("data", "restore", "postgres", "--to", Fleet.WEST);

      shop.awaitWrites();
      assertThat(shop.stored()).containsAll(before);
      muster.ok(
          "exec",
          "shop",
          "app",
          "sh",
          "-c",
          "PGPASSWORD=later psql \"postgresql://postgres@${URL#*@}\" -c 'SELECT 1'");
      restoresOneConsumerAlone(muster, shop);
      takesCodeAndAllDataBack(fleet);
      makesACopyForStaging(fleet, shop, before);
      eventually().untilAsserted(fleet::assertNoCondition);
      assertThat(muster.transcript()).doesNotContain("hush-hush");
    }
  }

  private static String readWithResticAlone(Fleet fleet) {
    String key = fleet.muster().ok("data", "key", "postgres").out();
    return fleet
        .core()
        .host()
        .run(
            "sh",
            "-ac",
            TestS3.LOGIN + key + "restic --no-cache dump --tag muster-data latest /dumps/db")
        .orFail();
  }

  private static void restoresOneConsumerAlone(Muster muster, RowWriter shop) {
    RowWriter blog = RowWriter.start(muster, "blog", Fleet.WEST);
    blog.sql(
        "CREATE TABLE posts AS SELECT 'first' AS title; ALTER DATABASE "
            + blog.sql("SELECT current_database()")
            + " SET work_mem = '5MB'");
    muster.ok("data", "backup", "postgres");
    blog.sql("DROP TABLE posts");
    shop.awaitWrites();
    List<String> since = shop.stored();

    muster.ok("data", "restore", "postgres", "--only", "blog");
    // The first has taken a snapshot of the damage, which is now the newest.
    muster.ok("data", "restore", "postgres", "--only", "blog");

    assertThat(
            blog.sql(
                "UPDATE posts SET title = title || '!' RETURNING title, current_setting('work_mem')"))
        .isEqualTo("first!|5MB");
    assertThat(shop.stored()).containsAll(since);
  }

  private static void takesCodeAndAllDataBack(Fleet fleet) {
    Muster muster = fleet.muster();
    String notes =
        """
        x-muster: {requires: {postgres: {as: DB}}}
        x-common: &common {image: %s, environment: {URL: '${DB_URL}'}, volumes: [data:/data], stop_grace_period: 0s}
        services:
          migrate:
            <<: *common
            command: [sh, -ec, 'touch /data/v%2$d; psql "$$URL" -c "CREATE TABLE IF NOT EXISTS v%2$d ()"']
          app:
            <<: *common
            command: [sh, -c, '[ %2$d = 1 ] && exec sleep 86400']
            depends_on: {migrate: {condition: service_completed_successfully}}
            deploy: {update_config: {monitor: 2s}}
        volumes: {data: }
        """;
    muster.up("notes", notes.formatted(TestImages.POSTGRES, 1), "--on", Fleet.WEST).expect(0);
    muster.up("notes", notes.formatted(TestImages.POSTGRES, 2)).expect(1);

    String fix =
        fleet
            .list("conditions", "conditions")
            .filter(each -> each.path("id").asString().equals("module.notes.paused"))
            .findFirst()
            .orElseThrow()
            .at("/fixes/0")
            .asString();
    for (String step : fix.split(" && ")) {
      muster.ok(step.substring("muster ".length()).split(" "));
    }

    assertThat(muster.ok("exec", "notes", "app", "ls", "/data").out()).isEqualTo("v1\n");
    assertThat(new RowWriter(muster, "notes").sql("SELECT relname FROM pg_stat_user_tables"))
        .isEqualTo("v1");
  }

  private static void makesACopyForStaging(Fleet fleet, RowWriter shop, List<String> rows) {
    Muster muster = fleet.muster();
    muster.ok("data", "restore", "postgres", "--as", "staging");
    String database = shop.sql("SELECT current_database()");
    assertThat(
            muster
                .ok(
                    "exec",
                    "staging",
                    "db",
                    "psql",
                    "-XAtU",
                    "postgres",
                    database,
                    "-c",
                    "DELETE FROM rows RETURNING id")
                .out())
        .contains(rows);
    assertThat(shop.stored()).containsAll(rows);
    assertThat(muster.assignment("shop").path("bindings").toString()).doesNotContain("staging");
  }
}
