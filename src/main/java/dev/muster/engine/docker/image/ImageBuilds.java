package dev.muster.engine.docker.image;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.BUILD_FAILED;
import static dev.muster.model.ProblemCode.LEGACY_BUILDER;
import static dev.muster.model.ProblemCode.SSH_AGENT_MISSING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.docker.api.ApiVersion;
import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.OutputTail;
import dev.muster.engine.docker.network.BridgeGatewayFinder;
import dev.muster.engine.docker.wire.ImageDetails;
import dev.muster.engine.runtime.BundleSource;
import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.plan.ImageName;
import dev.muster.model.plan.ImageRequest;
import dev.muster.model.spec.Build;
import dev.muster.model.spec.ImageSource;
import dev.muster.support.Dockerfile;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Builds a service's image once for each set of inputs, which include the local base images. */
final class ImageBuilds {
  private final DockerImageClient local;
  private final BuiltImages builtImages;
  private final DockerApi api;
  private final TagHistory history;
  private final BaseImagePuller baseImages;
  private final DockerCli client;
  private final LegacyBuilder legacy;
  private final Path scratch;
  private final ModuleNetworks network;
  final BuildContextMirrors contexts;
  private boolean cleaned;

  ImageBuilds(
      DockerApi api,
      DockerImageClient local,
      BuiltImages builtImages,
      TagHistory history,
      BaseImagePuller baseImages,
      NodeContext node,
      ModuleNetworks network) {
    this.network = network;
    this.api = api;
    this.local = local;
    this.builtImages = builtImages;
    this.history = history;
    this.baseImages = baseImages;
    client = new DockerCli(api, node);
    legacy = new LegacyBuilder(api);
    scratch = node.stateDir().resolve("builds");
    contexts = new BuildContextMirrors(node.stateDir().resolve("contexts"));
  }

  /** Throws if this node cannot do the build, and warns if it would take the legacy builder. */
  List<Problem> check(ImageRequest request, Build build) {
    String node = request.owner().node();
    if (!request.sshAgents().keySet().containsAll(build.sshAgents())) {
      throw Problem.of(
              SSH_AGENT_MISSING,
              "the build of %s uses an SSH agent, and runs on %s, which has none from this `up`"
                  .formatted(request.service(), node))
          .withHint(
              "Name a key file, as in `ssh: [default=~/.ssh/deploy_key]`, or run `up` on that node with SSH_AUTH_SOCK set.")
          .exception();
    }
    Optional<String> obstacle;
    try {
      obstacle = client.obstacle();
    } catch (IOException e) {
      throw Failures.cannot("run the `docker` client", e);
    }
    if (obstacle.isPresent() && build.needsBuildKit() != null) {
      throw BuildKitBuilder.missing(request, build, obstacle.get());
    }
    return obstacle.stream()
        .map(reason ->
            Problem.of(
                    LEGACY_BUILDER,
                    "%s is built with Docker's legacy builder, since on %s %s"
                        .formatted(request.service(), node, reason))
                .withHint(
                    "It reads some Dockerfiles differently from Compose. Install Docker's client and its buildx plugin there.")
                .withKey("services." + request.service() + ".build"))
        .toList();
  }

  /** The image of an earlier build, if it is up to date and has the tags that the file asks for. */
  Optional<ImageDetails> find(ImageRequest request, Build build) {
    if (!build.contexts("service:").isEmpty()) {
      return Optional.empty();
    }
    List<BuiltImages.Item> items = builtImages.of(request);
    return earlier(request, build, Map.of(), items)
        .filter(
            item -> item.provenance().tags().stream().allMatch(tag -> isCurrent(tag, item, items)))
        .flatMap(item -> local.inspect(item.id()));
  }

  ImageDetails obtain(
      ImageRequest request,
      Build build,
      Map<String, ImageDetails> built,
      BundleSource bundles,
      Consumer<String> progress) {
    List<String> tags =
        Stream.concat(Stream.ofNullable(request.source().reference()), build.tags().stream())
            .toList();
    Optional<BuiltImages.Item> earlier = earlier(request, build, built, builtImages.of(request));
    String id;
    if (earlier.isPresent()) {
      id = earlier.get().id();
    } else {
      try {
        id = build(request, build, built, bundles, tags, progress);
      } catch (IOException e) {
        throw Failures.cannot("build " + request.service(), e);
      }
    }
    for (String tag : tags) {
      local.tag(id, ImageName.parse(tag));
    }
    if (builtImages.ledger().read().brought().containsKey(id)) {
      builtImages
          .ledger()
          .bring(
              id,
              local.require(id).repoTags().stream()
                  .filter(name ->
                      ImageName.parse(name)
                              .repository()
                              .equals(ImageName.parse(request.buildName()).repository())
                          || tags.stream()
                              .map(ImageName::parse)
                              .anyMatch(tag ->
                                  tag.sameRepository(ImageName.parse(name))
                                      && tag.version().equals(ImageName.parse(name).version())))
                  .toList(),
              request.owner());
    }
    return local.require(id);
  }

  /** Returns the id of the new image, which is added to {@link BuiltImages}. */
  private String build(
      ImageRequest request,
      Build build,
      Map<String, ImageDetails> built,
      BundleSource bundles,
      List<String> tags,
      Consumer<String> progress)
      throws IOException {
    boolean hasBuildKit = check(request, build).isEmpty();
    Path folder = newFolder();
    ImageName draft = new ImageName(request.buildName(), folder.getFileName().toString());
    try (BuildContextMirrors.Opened folders = contexts.open(request, build, bundles)) {
      Dockerfile dockerfile = dockerfile(request, build, folders);
      Map<String, String> arguments =
          Dockerfile.arguments(build, api.engine().platform(), request.source().platform());
      if (request.confined()) {
        DockerfileHostAccessGuard.check(request, build, dockerfile, arguments);
      }
      List<String> bases = dockerfile.images(build, arguments);
      Map<String, String> labels = new TreeMap<>(build.labels());
      labels.put(
          BuiltImageLabel.LABEL,
          Json.text(
              new BuiltImageLabel(
                  request.owner(), request.service(), request.buildName(), bases, tags)));
      OutputTail output = new OutputTail(line -> reportStep(line, progress));
      ImageBuildInputs job =
          new ImageBuildInputs(request, build, labels, bases, built, folder, folders, output);
      boolean withPolicy =
          request.confined()
              && hasBuildKit
              && api.engine().version().has(ApiVersion.Feature.SOURCE_POLICY);
      baseImages.prepare(job, withPolicy, progress);
      String id;
      try (Closeable _ = takeTurn(request, progress)) {
        if (hasBuildKit) {
          Instant from = Instant.now();
          try {
            new BuildKitBuilder(client).build(job, draft, withPolicy);
          } finally {
            ImageLedger.Build ended =
                new ImageLedger.Build(
                    request.owner(), request.service(), from, Instant.now().plusSeconds(1), false);
            builtImages.ledger().edit(all -> all.builds().add(ended));
          }
        }
        id = hasBuildKit ? local.require(draft.toString()).id() : legacy.build(job);
      }
      baseImages.claim(job);
      // This also removes the draft name.
      builtImages.put(request, id, name(request, build, built, bases));
      return id;
    } finally {
      SafeFiles.deleteTree(folder);
    }
  }

  private Closeable takeTurn(ImageRequest request, Consumer<String> progress) throws IOException {
    Optional<ModuleNetworks.LimitedBuild> build =
        request.confined()
            ? BridgeGatewayFinder.forBuild(api, request.networks())
            : Optional.empty();
    return network.beginBuild(
        build.orElse(null), () -> progress.accept("waiting for a build of another org"));
  }

  /** The first call also removes the folders left by an engine that was killed. */
  private synchronized Path newFolder() throws IOException {
    if (!cleaned) {
      SafeFiles.deleteTree(scratch);
      cleaned = true;
    }
    return Files.createTempDirectory(SafeFiles.privateDirectory(scratch), "build");
  }

  /** Empty for a remote context. */
  private static Dockerfile dockerfile(
      ImageRequest request, Build build, BuildContextMirrors.Opened folders) throws IOException {
    if (build.context() == null) {
      return Dockerfile.parse("");
    }
    Path context = folders.folder(build.context());
    Path file = context.resolve(build.dockerfile());
    if (!Files.isRegularFile(file) || !file.toRealPath().startsWith(context.toRealPath())) {
      throw Problem.of(
              BUILD_FAILED,
              "the context of " + request.service() + " has no file " + build.dockerfile())
          .exception();
    }
    return Dockerfile.parse(new String(Files.readAllBytes(file), UTF_8));
  }

  private Optional<BuiltImages.Item> earlier(
      ImageRequest request,
      Build build,
      Map<String, ImageDetails> built,
      List<BuiltImages.Item> items) {
    if (request.forcePull() || build.pull() || request.source().pull() == ImageSource.Pull.BUILD) {
      return Optional.empty();
    }
    Map<List<String>, String> names = new HashMap<>();
    for (BuiltImages.Item item : items) {
      String name =
          names.computeIfAbsent(
              item.provenance().bases(), bases -> name(request, build, built, bases).toString());
      if (item.names().contains(name)) {
        return Optional.of(item);
      }
    }
    return Optional.empty();
  }

  /** Several services may share a tag, so it only has to exist and not be on an older build. */
  private boolean isCurrent(String tag, BuiltImages.Item item, List<BuiltImages.Item> items) {
    return local
        .inspect(tag)
        .map(ImageDetails::id)
        .filter(id -> id.equals(item.id()) || items.stream().noneMatch(it -> it.id().equals(id)))
        .isPresent();
  }

  /** Secrets are not hashed: the builder's cache ignores them too, and a name could leak one. */
  private ImageName name(
      ImageRequest request, Build build, Map<String, ImageDetails> built, List<String> bases) {
    List<String> inputs = new ArrayList<>();
    inputs.add(
        Json.text(Arrays.asList(build, request.source().platform(), request.source().reference())));
    build
        .contexts("service:")
        .forEach(service -> inputs.add(requireNonNull(built.get(service), service).id()));
    bases.forEach(base -> inputs.add(history.idOf(base)));
    return new ImageName(
        request.buildName(), Digests.ofParts(inputs.toArray(String[]::new)).substring(0, 20));
  }

  /** Reports only the lines that begin a step, of either builder. */
  private static void reportStep(String line, Consumer<String> progress) {
    if (line.matches("Step \\d+/\\d+ .*|#\\d+ \\[.*\\d+/\\d+] .*")) {
      progress.accept(line.replaceFirst("^#\\d+ ", ""));
    }
  }
}
