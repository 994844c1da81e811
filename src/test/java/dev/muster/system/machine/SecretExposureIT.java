package dev.muster.system.machine;

import static dev.muster.system.Muster.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.muster.system.Muster;
import dev.muster.system.UnprivilegedMuster;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretExposureIT {
  @Test
  void aTypedValueIsNotShownThoughTheOutputIsRedirected(@TempDir Path folder) throws IOException {
    try (Muster muster = Muster.local()) {
      ProcessBuilder builder = muster.command("secret", "set", "key");
      Path screen = folder.resolve("screen");
      Process script =
          builder
              .command(
                  "script",
                  "-qefc",
                  String.join(" ", builder.command()) + " >/dev/null",
                  "/dev/null")
              .redirectErrorStream(true)
              .redirectOutput(screen.toFile())
              .start();
      try (OutputStream keys = script.getOutputStream()) {
        eventually().until(() -> Files.readString(screen).contains(": "));
        keys.write("hunter2\r".getBytes(UTF_8));
        keys.flush();
        eventually().until(() -> !script.isAlive());
      } finally {
        script.destroyForcibly();
      }

      assertThat(screen).content().doesNotContain("hunter2");
      assertThat(muster.ok("secret", "get", "key").out()).isEqualTo("hunter2");
    }
  }

  @Test
  void aMusterThatIsNotRootGivesASecretOnlyToTheUserAndGroupThatItIsFor() throws IOException {
    String module =
        """
        services:
          app:
            image: "%s"
            container_name: app
            init: true
            command: [sleep, "9999"]
            deploy: {update_config: {monitor: 0s}}
            secrets: [{source: key, uid: "70", gid: "71", mode: 0440}]
        secrets: {key: {environment: KEY}}
        """;
    try (DockerHost docker = DockerHost.start();
        UnprivilegedMuster muster =
            new UnprivilegedMuster(
                docker.prefix(),
                Map.of("DOCKER_HOST", docker.dockerHost(), "KEY", "value"),
                module.formatted(TestImages.busybox(docker)))) {
      Path socket = Path.of(docker.dockerHost().substring("unix://".length()));
      Commands.output("chown", "nobody", socket.toString(), socket.getParent().toString());
      muster.run("up", "app").orFail();

      Map.of("70:1", "value", "1:71", "value", "1:1", "")
          .forEach((user, read) ->
              assertThat(
                      docker
                          .tryDocker("exec", "--user", user, "app", "cat", "/run/secrets/key")
                          .out())
                  .as(user)
                  .isEqualTo(read));
    }
  }
}
