package dev.muster.system.fleet;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each way in which a backup can fail reaches a webhook, with nobody asking. */
class UnnoticedBackupFailureIT {
  private static final String MODULE =
      """
      services:
        app:
          image: %s
          command: [sh, -c, "head -c 300000 /dev/urandom >/data/rows; exec sleep 86400"]
          volumes: [data:/data]
          stop_grace_period: 0s
          deploy: {update_config: {monitor: 0s}}
          x-muster:
            backup:
              dump: [sh, -c, "cat /data/rows; [ ! -e /tmp/break ] || { echo lost the connection >&2; exit 1; }"]
              restore: [sh, -c, "cat >/data/restored"]
              check: [test, -s, /data/restored]
      volumes: {data: }
      """
          .formatted(TestImages.BUSYBOX);

  @Test
  void aFailedDumpAVanishedRepositoryAndADamagedPackAreEachTold(@TempDir Path folder)
      throws IOException {
    try (Fleet fleet = new Fleet(Fleet.Kind.CONTAINERS)) {
      Muster muster = fleet.muster();
      fleet.serve(fleet.core(), "--node", Fleet.CORE);
      Path letters = fleet.addWebhook(folder.resolve("letters"));
      muster.ok("repo", "add", "disk", folder.resolve("disk").toString());
      try (TestS3 s3 = new TestS3(fleet.addApart("s3").host(), folder.resolve("s3"))) {
        muster.runWithInput(TestS3.LOGIN, "repo", "add", "vault", s3.repository()).expect(0);
        for (String module : List.of("broken", "damaged", "remote")) {
          muster.up(module, MODULE).expect(0);
          muster.ok(
              "data",
              "protect",
              module,
              "--repo",
              module.equals("remote") ? "vault" : "disk",
              "--every",
              "20s",
              "--verify-every",
              "20s");
        }
        eventually()
            .failFast(fleet::assertNoCondition)
            .untilAsserted(() ->
                assertThat(
                        fleet
                            .list("data", "data", "ls")
                            .map(each -> each.path("backup").asString()))
                    .containsExactly("verified", "verified", "verified"));
        assertThat(Commands.read(letters)).doesNotContain("condition.raised");
      }

      muster.ok("exec", "broken", "app", "touch", "/tmp/break");
      damageTheLargestPack(folder.resolve("disk"), "damaged");

      eventually()
          .atMost(Muster.LIMIT)
          .untilAsserted(() ->
              assertThat(Commands.read(letters))
                  .contains(
                      "module.broken.core.backup-failed",
                      "lost the connection",
                      "module.remote.core.backup-failed",
                      "module.damaged.core.verification-failed")
                  .doesNotContain("hush-hush"));
      assertThat(muster.ok("data", "snapshots", "damaged").out()).contains("failed");
      muster.ok("data", "unprotect", "remote");
      muster.ok("exec", "broken", "app", "rm", "/tmp/break");
      muster.ok("data", "backup", "broken");
      eventually()
          .untilAsserted(() ->
              assertThat(fleet.conditions()).allMatch(id -> id.startsWith("module.damaged.")));
    }
  }

  private static void damageTheLargestPack(Path repository, String module) throws IOException {
    try (Stream<Path> files = Files.walk(repository)) {
      Path pack =
          files
              .filter(
                  file -> file.toString().contains("." + module + ".") && Files.isRegularFile(file))
              .max(Comparator.comparingLong(file -> file.toFile().length()))
              .orElseThrow();
      byte[] bytes = Files.readAllBytes(pack);
      bytes[bytes.length / 2] ^= 1;
      Files.write(pack, bytes);
    }
  }
}
