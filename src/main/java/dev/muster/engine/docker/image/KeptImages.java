package dev.muster.engine.docker.image;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.docker.image.ImageLedger.History;
import dev.muster.model.ResourceOwner;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Decides which of the images that have passed on this node a rollback may need. */
final class KeptImages {
  /** Of the images that a service went back from. */
  private static final int UNDONE = 3;

  /** For the images of a service that has left the node, which may come back. */
  private static final Duration AFTER_LEAVING = Duration.ofDays(1);

  private KeptImages() {}

  static void pass(List<History> histories, ResourceOwner owner, String service, String id) {
    Predicate<History> own = each -> each.owner().equals(owner) && each.service().equals(service);
    History before =
        histories.stream()
            .filter(own)
            .findFirst()
            .orElse(new History(owner, service, List.of(), List.of(), null));
    History after = before.passing(id).last(ImagePruner.KEPT, UNDONE);
    if (!after.equals(before)) {
      histories.removeIf(own);
      histories.add(after);
    }
  }

  /**
   * Forgets the services that have left. While their module is here, a rollback can bring one back
   * at any time, so the latest of them keep their last image.
   *
   * @param services those that each order has
   */
  static void age(List<History> histories, Map<ResourceOwner, Set<String>> services, Instant now) {
    histories.replaceAll(each ->
        each.leftSince(
            services.getOrDefault(each.owner(), Set.of()).contains(each.service())
                ? null
                : requireNonNullElse(each.leftAt(), now)));
    Predicate<History> longGone =
        each -> each.leftAt() != null && each.leftAt().plus(AFTER_LEAVING).isBefore(now);
    Map<ResourceOwner, Integer> counts = new HashMap<>();
    histories.removeAll(
        histories.stream()
            .filter(longGone)
            .sorted(
                Comparator.comparing((History each) -> requireNonNullElse(each.leftAt(), now))
                    .reversed())
            .filter(each ->
                services.getOrDefault(each.owner(), Set.of()).isEmpty()
                    || counts.merge(each.owner(), 1, Integer::sum) > ImagePruner.KEPT)
            .toList());
    histories.replaceAll(each -> longGone.test(each) ? each.last(1, 0) : each);
  }

  static Set<String> needed(List<History> histories, int kept) {
    return histories.stream()
        .flatMap(each -> each.last(kept, UNDONE).all())
        .collect(Collectors.toCollection(HashSet::new));
  }
}
