package dev.muster.engine.docker.image;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.api.DockerError;
import dev.muster.engine.docker.network.BridgeGatewayFinder;
import dev.muster.model.spec.Build;
import dev.muster.support.Tar;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Builds through the Engine API, where there is no client for BuildKit. */
record LegacyBuilder(DockerApi api) {

  /** Returns the image's id. */
  String build(ImageBuildInputs job) throws IOException {
    Build build = job.build();
    DockerCall call =
        DockerCall.post("build")
            .with("dockerfile", build.dockerfile())
            .with("remote", build.remote())
            .with("target", build.target())
            .with("platform", job.request().source().platform())
            .with("networkmode", build.network())
            .with("shmsize", build.shmSize())
            .with("nocache", build.noCache())
            .with("pull", job.pullsBases())
            .with("forcerm", true)
            .withJson("buildargs", build.args())
            .withJson("labels", job.labels())
            .withJson("cachefrom", build.cacheFrom())
            .withJson("ulimits", build.ulimits())
            .header("X-Registry-Config", job.logins().byAddress())
            .within(ImageBuildInputs.LIMIT);
    build.extraHosts().forEach(host -> call.with("extrahosts", host));
    if (job.request().confined()) {
      call.with("extrahosts", BridgeGatewayFinder.LIMITED_STEP);
    }
    List<String> stages = new ArrayList<>();
    try (InputStream context = archive(job)) {
      api.follow(
          call.tar(context),
          message -> {
            if (message.stream() != null) {
              job.output().print(message.stream());
            }
            if (message.aux() != null && message.aux().id() != null) {
              stages.add(message.aux().id());
            }
          });
    } catch (DockerError error) {
      throw job.failed(error.reason());
    }
    if (stages.isEmpty()) {
      throw job.failed("Docker made no image");
    }
    return stages.getLast();
  }

  private static InputStream archive(ImageBuildInputs job) throws IOException {
    String context = job.build().context();
    if (context == null) {
      return InputStream.nullInputStream();
    }
    Path archive = job.folder().resolve("context.tar");
    try (OutputStream out = Files.newOutputStream(archive)) {
      Tar.packContent(job.contexts().folder(context), out);
    }
    return Files.newInputStream(archive);
  }
}
