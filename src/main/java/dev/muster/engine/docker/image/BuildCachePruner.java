package dev.muster.engine.docker.image;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.muster.engine.docker.api.DockerApi;
import dev.muster.engine.docker.api.DockerCall;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Removes the part of BuildKit's cache that only Muster's older builds have used. BuildKit does not
 * record whose a part is, so that is told from when it was made and last used.
 */
record BuildCachePruner(DockerApi api, ImageLedger ledger) {
  /** The cache of so many of each service's builds. */
  private static final int KEPT = 3;

  private static final int MOST_BUILDS = 1_000;

  private record Part(
      @JsonProperty("ID") String id,
      long size,
      boolean inUse,
      Instant createdAt,
      @Nullable Instant lastUsedAt) {}

  private record Usage(List<Part> buildCache) {}

  /** How many bytes it has removed, or would; empty for none. */
  OptionalLong prune(boolean dryRun) {
    List<ImageLedger.Build> all = ledger.read().builds();
    Map<List<Object>, Integer> newer = new HashMap<>();
    List<ImageLedger.Build> old =
        all.reversed().stream()
            .filter(each ->
                each.service().isEmpty()
                    || newer.merge(List.of(each.owner(), each.service()), 1, Integer::sum) > KEPT)
            .toList();
    if (old.stream().allMatch(ImageLedger.Build::cleared)) {
      return OptionalLong.empty();
    }
    // A part can go only after those that were built on it.
    List<Part> spare =
        api
            .read(DockerCall.get("system/df").with("type", "build-cache").unlimited(), Usage.class)
            .buildCache()
            .stream()
            .filter(part ->
                !part.inUse()
                    && during(old, part.createdAt())
                    && during(old, requireNonNullElse(part.lastUsedAt(), part.createdAt())))
            .sorted(Comparator.comparing(Part::createdAt).reversed())
            .toList();
    if (!dryRun) {
      spare.forEach(part ->
          api.run(
              DockerCall.post("build/prune")
                  .with("all", true)
                  .filter("id", List.of(part.id()))
                  .unlimited()));
      ledger.edit(content -> {
        content
            .builds()
            .replaceAll(each ->
                old.contains(each)
                    ? new ImageLedger.Build(
                        each.owner(), each.service(), each.from(), each.to(), true)
                    : each);
        content.builds().subList(0, Math.max(0, content.builds().size() - MOST_BUILDS)).clear();
      });
    }
    return spare.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(spare.stream().mapToLong(Part::size).sum());
  }

  private static boolean during(List<ImageLedger.Build> builds, Instant time) {
    return builds.stream()
        .anyMatch(each -> !time.isBefore(each.from()) && !time.isAfter(each.to()));
  }
}
