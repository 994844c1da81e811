package dev.muster.model.state;

import static java.util.Objects.requireNonNullElse;

import dev.muster.model.plan.ResolvedImage;
import dev.muster.model.spec.ImageSource;
import java.util.Collections;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The images of a module's services, resolved once for each platform that its nodes have. Most
 * fleets have one, the main platform, whose images are in the first two fields.
 *
 * @param node where the main platform's were resolved
 * @param sources what each was resolved from, since a setting can change that
 * @param platform the main one; null while no node has stated it
 * @param others by platform
 * @param otherNodes the platform of each node that does not have the main one
 */
public record ResolvedImages(
    @Nullable String node,
    SortedMap<String, ResolvedImage> byService,
    SortedMap<String, ImageSource> sources,
    @Nullable String platform,
    SortedMap<String, Variant> others,
    SortedMap<String, String> otherNodes) {
  /** Stands for the platform of nodes that state none. */
  public static final String UNSTATED = "";

  public static final ResolvedImages NONE =
      of(UNSTATED, new TreeMap<>(), new TreeMap<>(), new TreeMap<>());

  /**
   * The images of one platform.
   *
   * @param node where they were resolved
   */
  public record Variant(@Nullable String node, SortedMap<String, ResolvedImage> byService) {
    public static final Variant NONE = new Variant(null, Collections.emptySortedMap());
  }

  public static ResolvedImages of(
      String main,
      SortedMap<String, Variant> variants,
      SortedMap<String, ImageSource> sources,
      SortedMap<String, String> nodes) {
    SortedMap<String, Variant> others = new TreeMap<>(variants);
    Variant first = requireNonNullElse(others.remove(main), Variant.NONE);
    SortedMap<String, String> otherNodes = new TreeMap<>(nodes);
    otherNodes.values().removeIf(main::equals);
    return new ResolvedImages(
        first.node(),
        first.byService(),
        sources,
        main.equals(UNSTATED) ? null : main,
        others,
        otherNodes);
  }

  public String main() {
    return requireNonNullElse(platform, UNSTATED);
  }

  public String platformOf(String name) {
    return otherNodes.getOrDefault(name, main());
  }

  /** By platform, the main one too. */
  public SortedMap<String, Variant> variants() {
    SortedMap<String, Variant> all = new TreeMap<>(others);
    all.put(main(), new Variant(node, byService));
    return all;
  }

  public Variant variant(String of) {
    return of.equals(main()) ? new Variant(node, byService) : others.getOrDefault(of, Variant.NONE);
  }

  /** By service, the images that a node runs. */
  public SortedMap<String, ResolvedImage> on(String name) {
    return variant(platformOf(name)).byService();
  }

  /** The service's image for any platform, the main one's first. */
  public Optional<ResolvedImage> any(String service) {
    return Stream.concat(Stream.of(byService), others.values().stream().map(Variant::byService))
        .flatMap(images -> Stream.ofNullable(images.get(service)))
        .findFirst();
  }

  /**
   * Without those of these services that no registry has, so that they are built or found again.
   */
  public ResolvedImages withoutUnpullable(Predicate<String> services) {
    SortedMap<String, ImageSource> kept = new TreeMap<>(sources);
    kept.keySet()
        .removeIf(service ->
            services.test(service) && any(service).map(ResolvedImage::pullable).isEmpty());
    return new ResolvedImages(node, byService, kept, platform, others, otherNodes);
  }
}
