package dev.muster.engine.docker.image;

import static java.util.function.Predicate.not;

import dev.muster.model.ResourceOwner;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** Records the images that Muster has brought to this node, and which of them have passed. */
final class ImageLedger {
  private static final Logger LOG = LoggerFactory.getLogger(ImageLedger.class);

  /**
   * An image that the engine lacked until Muster pulled, built or loaded it.
   *
   * @param names those that Muster gave it
   * @param wantedAt when it was last asked for, unless it has passed since
   */
  record Brought(
      SortedSet<String> names, @Nullable ResourceOwner wantedBy, @Nullable Instant wantedAt) {}

  /**
   * The ids of the images that a service has passed with, newest last.
   *
   * @param undone those that it went back from. They are counted apart, so that releases which fail
   *     after this node has passed them do not push out the one before
   * @param leftAt since when no order has had the service
   */
  record History(
      ResourceOwner owner,
      String service,
      List<String> ids,
      List<String> undone,
      @Nullable Instant leftAt) {
    History passing(String id) {
      boolean goesBack = ids.size() > 1 && ids.get(ids.size() - 2).equals(id);
      return new History(
          owner,
          service,
          goesBack ? without(ids, ids.getLast()) : endingWith(ids, id),
          goesBack ? endingWith(undone, ids.getLast()) : without(undone, id),
          null);
    }

    /** With no more than so many of each kind. */
    History last(int stayed, int wentBack) {
      return new History(owner, service, tail(ids, stayed), tail(undone, wentBack), leftAt);
    }

    History leftSince(@Nullable Instant time) {
      return new History(owner, service, ids, undone, time);
    }

    Stream<String> all() {
      return Stream.concat(ids.stream(), undone.stream());
    }

    private static List<String> without(List<String> some, String id) {
      return some.stream().filter(not(id::equals)).toList();
    }

    private static List<String> endingWith(List<String> some, String id) {
      return Stream.concat(without(some, id).stream(), Stream.of(id)).toList();
    }

    private static List<String> tail(List<String> some, int count) {
      return List.copyOf(some.subList(Math.max(0, some.size() - count), some.size()));
    }
  }

  /** When a build ran. {@code cleared} once the cache that it made has been looked at. */
  record Build(ResourceOwner owner, String service, Instant from, Instant to, boolean cleared) {}

  /** All of it. The collections can be changed, within {@link #edit}. */
  record Content(SortedMap<String, Brought> brought, List<History> histories, List<Build> builds) {
    Content copy() {
      return new Content(
          new TreeMap<>(brought), new ArrayList<>(histories), new ArrayList<>(builds));
    }
  }

  private final Path file;
  private Content content = new Content(new TreeMap<>(), List.of(), List.of());

  /** Without its file, no image counts as Muster's, and none is removed. */
  ImageLedger(Path file) {
    this.file = file;
    try {
      content =
          Files.exists(file) ? Json.readWhole(Files.readAllBytes(file), Content.class) : content;
    } catch (IOException | JacksonException e) {
      LOG.error("cannot read {}: {}", file, Failures.reason(e));
    }
  }

  synchronized Content read() {
    return content.copy();
  }

  synchronized void edit(Consumer<Content> change) {
    Content next = content.copy();
    change.accept(next);
    if (!next.equals(content)) {
      content = next;
      try {
        SafeFiles.write(file, Json.bytes(next));
      } catch (IOException e) {
        LOG.warn("cannot write {}: {}", file, Failures.reason(e));
      }
    }
  }

  void bring(String id, Collection<String> names, @Nullable ResourceOwner owner) {
    edit(all ->
        all.brought()
            .merge(
                id,
                new Brought(new TreeSet<>(names), owner, Instant.now()),
                (old, next) -> {
                  next.names().addAll(old.names());
                  return next;
                }));
  }

  /** Keeps an image of Muster's from being pruned before the order that is to use it has come. */
  void want(String id, ResourceOwner owner) {
    edit(all ->
        all.brought()
            .computeIfPresent(
                id,
                (_, old) ->
                    old.wantedAt() != null && old.wantedAt().isAfter(Instant.now().minusSeconds(60))
                        ? old
                        : new Brought(old.names(), owner, Instant.now())));
  }

  synchronized boolean hasGiven(String name) {
    return content.brought().values().stream().anyMatch(each -> each.names().contains(name));
  }

  synchronized boolean hasPassed(String id) {
    return content.histories().stream().anyMatch(each -> each.all().anyMatch(id::equals));
  }
}
