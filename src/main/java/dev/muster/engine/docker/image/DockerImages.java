package dev.muster.engine.docker.image;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.DOCKER_ADDRESS;
import static dev.muster.model.ProblemCode.DOCKER_TIMEOUT;
import static dev.muster.model.ProblemCode.DOCKER_TOO_OLD;
import static dev.muster.model.ProblemCode.DOCKER_UNREACHABLE;
import static dev.muster.model.ProblemCode.IMAGE_GONE;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.api.DockerEngineInfo;
import dev.muster.engine.docker.watch.DockerErrorTranslator;
import dev.muster.engine.docker.wire.ImageDetails;
import dev.muster.engine.runtime.BundleSource;
import dev.muster.engine.runtime.ImageProvider;
import dev.muster.engine.runtime.ModuleNetworks;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ImageLayer;
import dev.muster.model.plan.ImageName;
import dev.muster.model.plan.ImageRequest;
import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.Build;
import dev.muster.model.spec.ImageSource;
import dev.muster.model.spec.RegistryLogin;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The images of one Docker engine. */
public final class DockerImages implements ImageProvider {
  private static final Pattern LOADED = Pattern.compile("Loaded image(?: ID)?: (\\S+)");

  private final DockerApi api;
  private final DockerErrorTranslator docker;
  private final DockerImageClient local;
  private final LocalImageFinder ids;
  private final PlatformSupport platforms =
      new PlatformSupport(Path.of("/proc/sys/fs/binfmt_misc"));
  private final ImagePulls pulls;
  private final ImageFinderAndPuller policy;
  private final BuiltImages builtImages;
  private final ImageBuilds builds;
  private final TagHistory tags;
  private final ImageExports exports;
  private final PresentLayerFinder layers;
  private final ImageLedger ledger;
  private final ImagePruner pruner;

  public DockerImages(
      DockerApi api, DockerErrorTranslator docker, NodeContext node, ModuleNetworks network) {
    this.api = api;
    this.docker = docker;
    local = new DockerImageClient(api);
    Path state = node.stateDir();
    ids = new LocalImageFinder(local, new FilePerKeyStore(state.resolve("image-ids")));
    RegistryDigestFinder digests =
        new RegistryDigestFinder(api, new FilePerKeyStore(state.resolve("image-digests")));
    OrgImageGuard access =
        new OrgImageGuard(digests, new FilePerKeyStore(state.resolve("image-orgs")));
    ledger = new ImageLedger(state.resolve("images.json"));
    pruner = new ImagePruner(api, ids, ledger, node.node());
    pulls = new ImagePulls(api, local, access, ledger, state.resolve("pulls"));
    policy = new ImageFinderAndPuller(api, local, pulls, digests, access, platforms);
    builtImages = new BuiltImages(api, local, ledger);
    exports = new ImageExports(api, state.resolve("exports"));
    layers = new PresentLayerFinder(api, local, new FilePerKeyStore(state.resolve("image-blobs")));
    tags = new TagHistory(local, state.resolve("image-tags"));
    builds =
        new ImageBuilds(
            api,
            local,
            builtImages,
            tags,
            new BaseImagePuller(local, pulls, access),
            node,
            network);
  }

  /**
   * What a container is made from.
   *
   * @param platform null for the engine's own
   */
  public record Local(String id, @Nullable String platform) {}

  public ImagePruner pruner() {
    return pruner;
  }

  @Override
  public Optional<String> platform() {
    return api.lastEngine().map(DockerEngineInfo::platform);
  }

  @Override
  public Lookup lookUp(ImageRequest request) {
    Build build = request.source().build();
    return onImage(
        request,
        "find",
        () -> {
          if (build == null || prefersRegistry(request)) {
            return wanted(request, policy.lookUp(request));
          }
          return builds
              .find(request, build)
              .map(image ->
                  wanted(request, new Lookup(local.describe(image, null), false, List.of())))
              .orElseGet(() -> new Lookup(null, false, builds.check(request, build)));
        });
  }

  @Override
  public ResolvedImage obtain(
      ImageRequest request,
      Map<String, ResolvedImage> built,
      BundleSource bundles,
      Consumer<String> progress) {
    Build build = request.source().build();
    return onImage(
        request,
        "get",
        () -> {
          if (build == null) {
            return policy.obtain(request, progress);
          }
          if (prefersRegistry(request)) {
            try {
              return policy.obtain(request, progress);
            } catch (ProblemException e) {
              progress.accept(e.problems().getFirst().message());
            }
          }
          Map<String, ImageDetails> contexts = new TreeMap<>();
          for (String service : build.contexts("service:")) {
            contexts.put(
                service,
                ids.find(requireNonNull(built.get(service), service))
                    .orElseThrow(() -> gone(service)));
          }
          ImageDetails image = builds.obtain(request, build, contexts, bundles, progress);
          requireRunnable(
              request.service(), image, request.owner(), request.source().platform() != null);
          return local.describe(image, null);
        });
  }

  @Override
  public boolean has(ResolvedImage image) {
    return docker.get("look for an image", () -> ids.find(image).isPresent());
  }

  @Override
  public void pull(ResourceOwner owner, ServicePlan service, List<RegistryLogin> logins) {
    ImageSource source = requireNonNull(service.spec().image());
    ResolvedImage image = requireNonNull(service.image());
    ImageName name = ImageName.parse(requireNonNull(image.pullable()));
    String platform = image.platform() == null ? source.platform() : image.platform();
    onImage(
        service.name(),
        source,
        "pull",
        () -> {
          pulls.pull(name, platform, owner, new RegistryAuth(logins), _ -> {});
          ids.noteAlias(image, name.toString());
          return name;
        });
  }

  @Override
  public Archive save(ResolvedImage image) {
    return docker.get(
        "save an image",
        () -> {
          // By its name here, if it has one, so that the engine that loads it can count and purge
          // it.
          String id = ids.find(image).map(ImageDetails::id).orElse(image.id());
          return exports.open(id, builtImages.nameOf(id).orElse(id));
        });
  }

  @Override
  public Set<String> present(List<ImageLayer> wanted) {
    return docker.get("list the layers of images", () -> layers.among(wanted));
  }

  @Override
  public void load(ResolvedImage image, List<ImageLayer> itsLayers, InputStream archive) {
    docker.run(
        "load an image",
        () -> {
          Set<String> before = Set.copyOf(local.ids());
          StringBuilder output = new StringBuilder();
          api.follow(
              DockerCall.post("images/load").with("quiet", true).tar(archive).unlimited(),
              message -> output.append(requireNonNullElse(message.stream(), "")));
          LOADED
              .matcher(output)
              .results()
              .findFirst()
              .ifPresent(name -> {
                ids.noteAlias(image, name.group(1));
                layers.noteLoaded(name.group(1), itsLayers);
                local
                    .inspect(name.group(1))
                    .filter(loaded -> !before.contains(loaded.id()))
                    .ifPresent(loaded -> ledger.bring(loaded.id(), loaded.repoTags(), null));
              });
        });
  }

  /** Deletes the folders that this installation's images were built from. */
  public void deleteContexts(ResourceOwner owner) {
    builds.contexts.delete(owner);
  }

  @Override
  public boolean isOutdated(ResourceOwner owner, ServicePlan service) {
    ResolvedImage image = requireNonNull(service.image());
    ImageSource source = requireNonNull(service.spec().image());
    return onImage(
        service.name(),
        source,
        "find",
        () ->
            ids.find(image)
                .map(found -> tags.hasChangedSinceFirstUse(owner, source, found))
                .orElse(image.pullable() == null && tags.hasUsed(owner)));
  }

  /** Throws unless the engine has the service's image, which may be pruned, and can run it. */
  public void require(ResourceOwner owner, ServicePlan service) {
    ResolvedImage image = service.image();
    if (image != null) {
      onImage(
          service.name(),
          requireNonNull(service.spec().image()),
          "find",
          () -> {
            ImageDetails found = ids.find(image).orElseThrow(() -> gone(service.name()));
            requireRunnable(service.name(), found, owner, true);
            ledger.want(found.id(), owner);
            tags.noteFirstUse(owner, requireNonNull(service.spec().image()), found);
            return found;
          });
    }
  }

  /** This engine's own id for the service's image. */
  public Local local(ServicePlan service) {
    ResolvedImage image = requireNonNull(service.image(), "a launch has its image");
    ImageDetails found = ids.findCached(image).orElseThrow(() -> gone(service.name()));
    String asked = requireNonNull(service.spec().image()).platform();
    return new Local(
        found.id(),
        asked != null || PlatformSupport.isNative(api.engine(), found.platform())
            ? asked
            : found.platform());
  }

  /** Deletes the images that were built for this installation. */
  public void purge(ResourceOwner owner) {
    builtImages.purge(owner);
    tags.purge(owner);
    pruner.forget(owner);
  }

  private Lookup wanted(ImageRequest request, Lookup found) {
    Optional.ofNullable(found.image()).ifPresent(image -> ledger.want(image.id(), request.owner()));
    return found;
  }

  private void requireRunnable(
      String service, ImageDetails image, ResourceOwner owner, boolean askedFor) {
    if (!platforms.allows(api.engine(), image.platform(), askedFor)) {
      throw PlatformSupport.cannotRun(service, image.platform(), owner.node(), api.engine());
    }
  }

  /** Whether a service that can be built is to be pulled first. */
  private static boolean prefersRegistry(ImageRequest request) {
    ImageSource source = request.source();
    return source.reference() != null
        && (source.pull() == ImageSource.Pull.ALWAYS || source.pull() == ImageSource.Pull.REFRESH);
  }

  private static ProblemException gone(String service) {
    return Problem.of(
            IMAGE_GONE,
            "the image of %s is no longer on this Docker engine, and no registry has it"
                .formatted(service))
        .withHint("Run `muster up` on the module's folder to get it again.")
        .exception();
  }

  private <T> T onImage(ImageRequest request, String verb, Supplier<T> work) {
    return onImage(request.service(), request.source(), verb, work);
  }

  /** Adds the Compose key of the service's image to a failure, unless Docker itself failed. */
  private <T> T onImage(String service, ImageSource source, String verb, Supplier<T> work) {
    try {
      return docker.get(verb + " the image of " + service, work);
    } catch (ProblemException e) {
      Problem problem = e.problems().getFirst();
      throw problem.is(DOCKER_UNREACHABLE, DOCKER_TIMEOUT, DOCKER_ADDRESS, DOCKER_TOO_OLD)
          ? e
          : ProblemException.of(
              problem.withKey(
                  "services." + service + (source.build() == null ? ".image" : ".build")),
              e);
    }
  }
}
