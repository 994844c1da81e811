package dev.muster.engine.docker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import dev.muster.model.plan.ResolvedImage;
import dev.muster.support.Json;
import dev.muster.testbed.Commands;
import dev.muster.testbed.DockerHost;
import dev.muster.testbed.DockerRelease;
import dev.muster.testbed.TestImages;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Builds Dockerfiles of the kinds that real projects have, and holds each image to Compose's. */
class DockerfilesIT {
  /** All that a container of the image starts with, apart from times. */
  private static final String LOOK =
      """
      id; pwd; env | grep -v HOSTNAME | sort; touch written && echo writable
      find /app | sort | xargs stat -c '%N %A %u:%g'
      find /app -type f | sort | xargs sha256sum
      """;

  private final DockerHost engine = DockerHost.shared(DockerRelease.CURRENT);
  @AutoClose private final Bench bench = new Bench(engine);

  @Test
  void eachImageIsWhatComposeBuilds() throws IOException {
    Path project = Files.createDirectories(bench.folder.resolve("shop"));
    try (InputStream script = getClass().getResourceAsStream("dockerfiles.sh")) {
      Commands.run(
              List.of("sh", "-s", project.toString(), TestImages.BUSYBOX),
              Map.of(),
              new String(script.readAllBytes(), UTF_8),
              Commands.LIMIT)
          .orFail();
    }
    Draft draft = bench.draft(Files.readString(project.resolve("compose.yaml")));
    Map<String, ResolvedImage> images = new TreeMap<>();
    draft
        .spec()
        .services()
        .keySet()
        .forEach(service -> images.put(service, bench.obtain(draft, service)));
    // Compose leaves an inline Dockerfile behind in its temporary folder.
    engine
        .run(
            "env",
            "TMPDIR=" + bench.folder,
            "docker",
            "compose",
            "--project-directory",
            project.toString(),
            "--project-name",
            "oracle",
            "build")
        .orFail();

    assertThat(images).hasSize(17);
    assertSoftly(softly ->
        images.forEach((service, image) ->
            softly.assertThat(look(image.id())).as(service).isEqualTo(look("oracle-" + service))));
    assertThat(look(images.get("wildcard").id()))
        .contains("/app/package.json", "/app/package-lock.json");
    assertThat(look(images.get("user").id())).contains("uid=65534", "writable");
    assertThat(look(images.get("heredoc").id())).contains("/app/from-heredoc");
  }

  private String look(String image) {
    JsonNode config =
        Json.MAPPER.readTree(engine.docker("image", "inspect", image)).at("/0/Config");
    return Stream.of(
                "/Cmd",
                "/Entrypoint",
                "/Healthcheck",
                "/ExposedPorts",
                "/Volumes",
                "/StopSignal",
                "/Labels/version")
            .map(field -> config.at(field) + "\n")
            .collect(Collectors.joining())
        + engine.docker("run", "--rm", "--network=none", "--entrypoint=sh", image, "-c", LOOK);
  }
}
