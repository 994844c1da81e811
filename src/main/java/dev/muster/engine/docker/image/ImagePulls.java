package dev.muster.engine.docker.image;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.api.DockerError;
import dev.muster.engine.docker.wire.ImageDetails;
import dev.muster.engine.docker.wire.ProgressMessage;
import dev.muster.model.Digests;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ImageName;
import dev.muster.support.Failures;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Pulls images from registries, through the engine.
 *
 * @param marks holds an empty file for each name, last modified when that name was pulled
 */
record ImagePulls(
    DockerApi api, DockerImageClient local, OrgImageGuard access, ImageLedger ledger, Path marks) {
  private static final Duration LIMIT = Duration.ofHours(2);
  private static final String DIGEST = "Digest: ";

  /** Returns the digest that the registry has under that name, if Docker says it. */
  Optional<String> pull(
      ImageName image,
      @Nullable String platform,
      ResourceOwner owner,
      RegistryAuth logins,
      Consumer<String> progress) {
    freeDigest(image, platform);
    // An image or a name that the engine had before is someone else's.
    Set<String> before = Set.copyOf(local.ids());
    Optional<ImageDetails> named = local.inspect(image.toString());
    boolean foreign =
        named.filter(old -> old.repoTags().stream().noneMatch(ledger::hasGiven)).isPresent();
    DockerCall call =
        DockerCall.post("images/create")
            .with("fromImage", image.repository())
            .with("tag", image.version())
            .with("platform", platform)
            .within(LIMIT);
    progress.accept(image.toString());
    Map<String, Boolean> layers = new HashMap<>();
    List<String> digests = new ArrayList<>();
    try {
      api.follow(
          logins.authorize(call, image),
          message -> {
            count(message, layers, image, progress);
            if (message.status() != null && message.status().startsWith(DIGEST)) {
              digests.add(message.status().substring(DIGEST.length()));
            }
          });
      local
          .inspect(image.toString())
          .ifPresent(found -> {
            access.pulled(found, image, owner, logins);
            if (!foreign
                && (!before.contains(found.id())
                    || ledger.read().brought().containsKey(found.id()))) {
              ledger.bring(
                  found.id(),
                  found.repoTags().stream()
                      .filter(tag ->
                          ImageName.parse(tag).sameRepository(image)
                              && ImageName.parse(tag).version().equals(image.version()))
                      .toList(),
                  owner);
            }
          });
      return digests.stream().findFirst();
    } catch (DockerError error) {
      throw ProblemException.of(
          PullFailures.explain(image, logins.of(image).isPresent(), error), error);
    }
  }

  /** On overlay2 a digest names one variant, and Docker refuses to pull another under it. */
  private void freeDigest(ImageName image, @Nullable String platform) {
    if (image.isDigest() && !api.engine().info().hasContainerdStore()) {
      local
          .inspect(image.toString())
          .filter(other -> !PlatformSupport.fits(other.platform(), platform))
          .ifPresent(other -> {
            // Without a name, Docker would delete it.
            local.tag(other.id(), new ImageName(image.repository(), "variant-" + other.shortId()));
            local.untag(image.toString());
          });
    }
  }

  void markFresh(ImageName image) {
    try {
      SafeFiles.privateDirectory(marks);
      SafeFiles.write(mark(image), new byte[0]);
    } catch (IOException e) {
      throw Failures.cannot("note the pull of " + image, e);
    }
  }

  boolean isFresh(ImageName image, Duration age) {
    return System.currentTimeMillis() - mark(image).toFile().lastModified() < age.toMillis();
  }

  private Path mark(ImageName image) {
    return marks.resolve(Digests.ofParts(image.toString()));
  }

  private static void count(
      ProgressMessage message,
      Map<String, Boolean> layers,
      ImageName image,
      Consumer<String> progress) {
    String layer = message.id();
    if (layer == null) {
      return;
    }
    switch (message.status()) {
      case "Pulling fs layer" -> layers.put(layer, false);
      case "Pull complete" -> {
        layers.put(layer, true);
        int done = Collections.frequency(layers.values(), true);
        progress.accept("%s: %d of %d layers".formatted(image, done, layers.size()));
      }
      case null, default -> {}
    }
  }
}
