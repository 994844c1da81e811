package dev.muster.engine.docker.image;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.engine.docker.wire.ImageDetails;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.PrunedItem;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Removes the images that Muster has brought, and that no order and no kept version needs. */
public final class ImagePruner {
  /** The images of so many of each service's versions that have passed. */
  public static final int KEPT = 10;

  /** The same when a disk is nearly full, and for {@code prune}. */
  public static final int KEPT_WHEN_SHORT = 3;

  /**
   * For an image that was asked for, and has not passed: it may be on its way, or be tried again.
   */
  private static final Duration GRACE = Duration.ofHours(1);

  private record Listed(String id, List<String> repoTags, long size, Map<String, String> labels) {}

  private final DockerApi api;
  private final DockerImageClient local;
  private final LocalImageFinder ids;
  private final ImageLedger ledger;
  private final String node;

  ImagePruner(DockerApi api, LocalImageFinder ids, ImageLedger ledger, String node) {
    this.api = api;
    this.local = new DockerImageClient(api);
    this.ids = ids;
    this.ledger = ledger;
    this.node = node;
  }

  /** Docker's folder, once it has answered. */
  public Optional<Path> storage() {
    return api.lastEngine().map(engine -> engine.info().dockerRootDir()).map(Path::of);
  }

  public void notePassed(ModuleWorkload workload) {
    for (ServicePlan plan : workload.services().values()) {
      Optional.ofNullable(plan.image())
          .flatMap(ids::findCached)
          .map(ImageDetails::id)
          .ifPresent(id ->
              ledger.edit(all -> {
                KeptImages.pass(all.histories(), workload.owner(), plan.name(), id);
                all.brought()
                    .computeIfPresent(
                        id, (_, old) -> new ImageLedger.Brought(old.names(), null, null));
              }));
    }
  }

  public List<PrunedItem> prune(Collection<ModuleWorkload> orders, int kept, boolean dryRun) {
    Map<ResourceOwner, Set<String>> services =
        orders.stream()
            .collect(Collectors.toMap(ModuleWorkload::owner, order -> order.services().keySet()));
    ledger.edit(all -> KeptImages.age(all.histories(), services, Instant.now()));
    Set<String> needed = KeptImages.needed(ledger.read().histories(), kept);
    List<PrunedItem> removed = new ArrayList<>();
    if (ledger.read().brought().keySet().stream().anyMatch(id -> isSpare(id, needed))) {
      orders.stream()
          .flatMap(ModuleWorkload::images)
          .flatMap(image -> ids.findCached(image).stream())
          .forEach(image -> needed.add(image.id()));
      removeImages(needed, dryRun, removed);
    }
    new BuildCachePruner(api, ledger)
        .prune(dryRun)
        .ifPresent(bytes -> removed.add(new PrunedItem(node, "build cache", bytes)));
    return removed;
  }

  /** Nothing of a purged module is kept for it any more. */
  void forget(ResourceOwner owner) {
    ledger.edit(all -> {
      Set<String> own =
          all.histories().stream()
              .filter(each -> each.owner().equals(owner))
              .flatMap(ImageLedger.History::all)
              .collect(Collectors.toSet());
      all.histories().removeIf(each -> each.owner().equals(owner));
      all.brought()
          .replaceAll((id, each) ->
              owner.equals(each.wantedBy()) || (each.wantedBy() == null && own.contains(id))
                  ? new ImageLedger.Brought(each.names(), null, null)
                  : each);
      all.builds()
          .replaceAll(each ->
              each.owner().equals(owner)
                  ? new ImageLedger.Build(owner, "", each.from(), each.to(), each.cleared())
                  : each);
    });
  }

  private void removeImages(Set<String> needed, boolean dryRun, List<PrunedItem> removed) {
    Set<String> ours = ledger.read().brought().keySet();
    List<Listed> present = api.list(DockerCall.get("images/json"), Listed[].class);
    api.list(DockerCall.get("containers/json").with("all", true), Used[].class)
        .forEach(container -> needed.add(container.imageID()));
    present.stream()
        .filter(each -> needed.contains(each.id()) || !isSpare(each.id(), needed))
        .flatMap(each -> BuiltImageLabel.read(each.labels()).stream())
        .flatMap(built -> built.bases().stream())
        .distinct()
        .toList()
        .forEach(base -> local.inspectIfNamed(base).ifPresent(image -> needed.add(image.id())));
    Set<String> gone = new HashSet<>(ours);
    for (Listed image : present) {
      List<String> tags =
          image.repoTags().stream()
              .filter(tag -> !tag.startsWith("<none>") && !tag.contains("@"))
              .toList();
      if (isSpare(image.id(), needed) && isOnlyOurs(image.id(), tags)) {
        if (dryRun || remove(image.id(), tags)) {
          removed.add(
              new PrunedItem(
                  node,
                  tags.isEmpty()
                      ? image.id().replaceFirst("^(sha256:\\p{XDigit}{12}).*", "$1")
                      : tags.getFirst(),
                  image.size()));
        }
      }
      gone.remove(image.id());
    }
    ledger.edit(
        all -> all.brought().keySet().removeIf(id -> gone.contains(id) && isSpare(id, needed)));
  }

  private record Used(@JsonProperty("ImageID") String imageID) {}

  private boolean isSpare(String id, Set<String> needed) {
    ImageLedger.Brought brought = ledger.read().brought().get(id);
    return brought != null
        && !needed.contains(id)
        && (brought.wantedAt() == null || brought.wantedAt().plus(GRACE).isBefore(Instant.now()));
  }

  /** Someone who has given it a name of their own wants to keep it. */
  private boolean isOnlyOurs(String id, List<String> tags) {
    Set<String> own =
        Optional.ofNullable(ledger.read().brought().get(id))
            .<Set<String>>map(ImageLedger.Brought::names)
            .orElse(Set.of());
    return tags.stream().allMatch(tag -> own.contains(tag) || BuiltImages.isOwnName(tag, own));
  }

  /** Docker refuses while anything uses it. */
  private boolean remove(String id, List<String> tags) {
    tags.forEach(local::untag);
    local
        .inspect(id)
        .ifPresent(left -> {
          left.repoDigests().forEach(local::untag);
          local.untag(id);
        });
    return local.inspect(id).isEmpty();
  }
}
