package dev.muster.system.machine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.model.spec.RuntimeKind;
import dev.muster.system.Muster;
import dev.muster.system.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** What a replica printed, and why it ended, can be read after it has gone. */
class LostLogsIT {
  @ParameterizedTest
  @EnumSource(RuntimeKind.class)
  void theCauseOfAFailedReleaseIsThereAfterItsRollback(RuntimeKind runtime) throws IOException {
    try (Site site = Site.of(runtime)) {
      Muster muster = site.muster;
      Site.Web web = site.web("web");
      muster.up("shop", Site.compose(web)).expect(0);
      Instant between = Instant.now();
      web.version = "v2";
      web.turnsHealthy = false;
      web.then = "echo 'the cause: no such table'; seq 500; kill $!; exit 3";
      assertThat(muster.up("shop", Site.compose(web), "--json").outcome()).isEqualTo("rolled-back");

      assertThat(muster.ok("logs", "shop", "--deployment", "2").out())
          .containsSubsequence("this is v2", "the cause: no such table", "500")
          .doesNotContain("this is v1");
      assertThat(muster.ok("logs", "shop", "--grep", "cause|is v1").out())
          .containsSubsequence("this is v1", "the cause")
          .doesNotContain("500");
      assertThat(muster.ok("logs", "shop", "--until", between.toString()).out())
          .contains("this is v1")
          .doesNotContain("this is v2");
      assertThat(muster.run("logs", "shop", "--deployment", "2", "--node", "other").expect(1).err())
          .contains("ran no replica on other");
      assertThat(muster.run("logs", "shop", "--grep", "(").expect(1).err())
          .contains("not a regular expression");

      muster.ok("down", "shop", "--purge");
      try (Stream<Path> files = Files.walk(muster.home().resolve("engine/logs"))) {
        assertThat(files.filter(Files::isRegularFile)).isEmpty();
      }
    }
  }

  @Test
  void statsMeasureReplicasAndTheirNode() throws IOException {
    try (Site site = Site.of(RuntimeKind.DOCKER)) {
      site.muster.up("shop", Site.compose(site.web("web"))).expect(0);

      JsonNode stats = site.muster.ok("stats", "--json").json();

      assertThat(stats.at("/replicas/0/service").asString()).isEqualTo("web");
      assertThat(stats.at("/nodes/0/usedMemoryBytes").asLong())
          .isBetween(1L << 20, stats.at("/nodes/0/memoryBytes").asLong());
      assertThat(stats.at("/nodes/0/disks/0/freeBytes").asLong()).isPositive();
      assertThat(site.muster.ok("stats", "shop").out())
          .containsPattern("shop +web.1 .*% +[\\d.]+ .iB +0");
    }
  }
}
