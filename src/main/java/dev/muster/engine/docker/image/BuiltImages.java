package dev.muster.engine.docker.image;

import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ImageName;
import dev.muster.model.plan.ImageRequest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The images that were built for services, each under its service's own repository. */
record BuiltImages(DockerApi api, DockerImageClient local, ImageLedger ledger) {
  private static final int KEPT = 10;

  private record Summary(
      String id, long created, List<String> repoTags, Map<String, String> labels) {}

  /** A built image, with all its names. */
  record Item(String id, BuiltImageLabel provenance, List<String> names) {
    List<String> ownNames() {
      return names.stream().filter(name -> name.startsWith(provenance.repository() + ":")).toList();
    }
  }

  /** One service's images, newest first. */
  List<Item> of(ImageRequest request) {
    return of(request.owner()).stream()
        .filter(item -> item.provenance().repository().equals(request.buildName()))
        .toList();
  }

  /** Makes this the image's only name here, and removes the service's oldest unused images. */
  void put(ImageRequest request, String id, ImageName name) {
    for (Item other : of(request)) {
      if (!other.id().equals(id) && other.ownNames().equals(List.of(name.toString()))) {
        // Without a name, neither a rollback nor the clean-up would find it.
        local.tag(
            other.id(),
            new ImageName(name.repository(), "replaced-" + local.require(other.id()).shortId()));
      }
    }
    local.tag(id, name);
    ledger.bring(id, List.of(name.toString()), request.owner());
    int older = 0;
    for (Item item : of(request)) {
      if (item.id().equals(id)) {
        item.ownNames().stream().filter(it -> !it.equals(name.toString())).forEach(local::untag);
      } else if (++older >= KEPT && !ledger.hasPassed(item.id())) {
        item.ownNames().forEach(local::untag);
      }
    }
  }

  /**
   * Whether a name is in the repository of one of these. Builds rename a service's images within
   * that.
   */
  static boolean isOwnName(String name, Set<String> given) {
    return name.matches(".*:replaced-\\p{XDigit}+")
        && given.stream()
            .anyMatch(own -> ImageName.parse(own).sameRepository(ImageName.parse(name)));
  }

  void purge(ResourceOwner owner) {
    for (Item item : of(owner)) {
      for (String name : item.names()) {
        ImageName reference = ImageName.parse(name);
        if (item.provenance().tags().stream()
            .map(ImageName::parse)
            .anyMatch(tag ->
                tag.sameRepository(reference) && tag.version().equals(reference.version()))) {
          local.untag(name);
        }
      }
      item.ownNames().forEach(local::untag);
    }
  }

  Optional<String> nameOf(String id) {
    return all()
        .filter(item -> item.id().equals(id))
        .findFirst()
        .map(it -> it.ownNames().getFirst());
  }

  private List<Item> of(ResourceOwner owner) {
    return all().filter(item -> owner.equals(item.provenance().owner())).toList();
  }

  /** An image built on one of ours inherits the label but not the name, and is left out. */
  private Stream<Item> all() {
    DockerCall list = DockerCall.get("images/json").filter("label", List.of(BuiltImageLabel.LABEL));
    return api.list(list, Summary[].class).stream()
        .sorted(Comparator.comparingLong(Summary::created).reversed())
        .flatMap(it ->
            BuiltImageLabel.read(it.labels())
                .map(origin -> new Item(it.id(), origin, it.repoTags()))
                .stream())
        .filter(item -> !item.ownNames().isEmpty());
  }
}
