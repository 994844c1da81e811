package dev.muster.system.machine;

import static dev.muster.system.Muster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.engine.docker.image.ImagePruner;
import dev.muster.system.Muster;
import dev.muster.system.Site;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import dev.muster.testbed.TestRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Releases do not fill a node's disk. {@code MUSTER_TEST_RELEASES} asks for more of them. */
class PiledUpImagesIT {
  private static final int RELEASES =
      Integer.parseInt(System.getenv().getOrDefault("MUSTER_TEST_RELEASES", "12"));
  private static final String SERVICE =
      "{%s, command: [sleep, '600'], stop_grace_period: 0s, network_mode: none, deploy: {update_config: {monitor: 0s}}}";

  @Test
  void onlyTheLastVersionsStayAndNobodyElsesImageGoes() throws IOException {
    try (DockerHost engine = DockerHost.start();
        TestRegistry registry = TestRegistry.start(engine);
        Site site = Site.on(engine)) {
      Muster muster = site.muster;
      registry.logIn(Path.of(engine.environment().get("DOCKER_CONFIG")));
      String foreign = site.buildImage("someone/else:1");
      int before = images(engine).size();
      List<Long> used = new ArrayList<>();

      for (int release = 1; release <= RELEASES; release++) {
        String pulled = registry.push(withOwnLayer(engine, release), "app:" + release);
        muster.write("shop/Dockerfile", "FROM " + TestImages.BUSYBOX + "\nCOPY payload /");
        muster.write("shop/payload", (release + " ").repeat(300_000).substring(0, 600_000));
        muster
            .up(
                "shop",
                "services: {pulled: %s, built: %s}"
                    .formatted(
                        SERVICE.formatted("image: '" + pulled + "'"),
                        SERVICE.formatted("build: .")))
            .expect(0);
        if (release == 1) {
          engine.docker("tag", pulled, "someone/keeps:1");
        }
        used.add(usedKib(engine));
      }

      eventually()
          .untilAsserted(
              () -> assertThat(images(engine)).hasSize(before + 1 + 2 * ImagePruner.KEPT));
      System.out.println("KiB in Docker's folder after each release: " + used);
      // From here on, each release replaces one. Docker's own records may grow a little.
      long full = used.get(ImagePruner.KEPT);
      long perRelease = (full - used.getFirst()) / ImagePruner.KEPT;
      eventually()
          .untilAsserted(
              () -> assertThat(usedKib(engine)).isLessThan(full + perRelease * RELEASES / 24));
      assertThat(muster.ok("prune", "--dry-run").out())
          .contains("/app:" + (RELEASES - 3))
          .doesNotContain("/app:" + (RELEASES - 2));
      assertThat(images(engine)).hasSize(before + 1 + 2 * ImagePruner.KEPT);
      muster.ok("prune");
      assertThat(images(engine)).hasSize(before + 1 + 2 * ImagePruner.KEPT_WHEN_SHORT);
      assertThat(engine.docker("system", "df", "--format", "{{.Type}} {{.TotalCount}}"))
          .containsPattern("Build Cache \\d$");

      registry.stop();
      muster.ok("rollback", "shop");
      assertThat(muster.ok("exec", "shop", "pulled", "sh", "-c", "echo $RELEASE").out().strip())
          .isEqualTo("" + (RELEASES - 1));
      assertThat(muster.ok("exec", "shop", "built", "head", "-c", "3", "/payload").out())
          .startsWith((RELEASES - 1) + " ");

      muster.ok("down", "shop", "--purge");
      eventually().untilAsserted(() -> assertThat(images(engine)).hasSize(before + 1));
      engine.docker("image", "inspect", foreign, TestImages.BUSYBOX, "someone/keeps:1");
    }
  }

  private static String withOwnLayer(DockerHost engine, int release) {
    String name = "maker-" + release;
    engine.docker(
        "run",
        "--name",
        name,
        "--network=none",
        TestImages.BUSYBOX,
        "sh",
        "-c",
        "head -c 1000000 /dev/urandom >/noise");
    String id = engine.docker("commit", "--change", "ENV RELEASE=" + release, name);
    engine.docker("rm", name);
    return id.lines().toList().getLast();
  }

  /** Files may go while they are counted, so the exit code says nothing. */
  private static long usedKib(DockerHost engine) {
    String root = engine.docker("info", "--format", "{{.DockerRootDir}}").strip();
    return Long.parseLong(Commands.run(List.of("du", "-skx", root)).out().split("\\s", 2)[0]);
  }

  private static List<String> images(DockerHost engine) {
    return engine.docker("images", "-q").lines().distinct().toList();
  }
}
