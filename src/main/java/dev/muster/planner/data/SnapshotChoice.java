package dev.muster.planner.data;

import static dev.muster.model.ProblemCode.NO_SUCH_SNAPSHOT;

import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.Snapshot;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.ServiceSpec;
import dev.muster.model.state.ModuleState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses a module's snapshots, and says which of its nodes each belongs on.
 *
 * @param all newest first
 */
public record SnapshotChoice(ModuleState state, ModuleSpec spec, List<Snapshot> all) {
  /**
   * A snapshot, for those of its services that are on one node.
   *
   * @param node null if they are on none
   */
  public record Chosen(Snapshot snapshot, @Nullable String node, SortedSet<String> services) {}

  private static final Duration LATELY = Duration.ofDays(7);

  private record Site(String service, @Nullable String node) {}

  /** What the snapshots are for. */
  public enum Purpose {
    VERIFY,
    RESTORE,
    /** A module on one node gets what the original had on all. */
    COPY
  }

  /**
   * With no {@code ids}, the newest for each service and node. A restore passes over those that are
   * damaged, and those that an earlier restore took of the data that it replaced.
   */
  public List<Chosen> choose(List<String> ids, Purpose purpose) {
    List<Snapshot> candidates =
        ids.isEmpty()
            ? all.stream()
                .filter(each ->
                    purpose == Purpose.VERIFY
                        || (each.check() != Snapshot.Check.FAILED
                            && each.reason() != Snapshot.Reason.RESTORE))
                .toList()
            : ids.stream().distinct().map(this::named).toList();
    List<Site> taken = new ArrayList<>();
    List<Chosen> chosen = new ArrayList<>();
    for (Snapshot snapshot : candidates) {
      SequencedMap<Optional<String>, SortedSet<String>> byNode = new LinkedHashMap<>();
      for (String service : servicesOf(snapshot)) {
        siteOf(service, snapshot, !ids.isEmpty(), candidates)
            .filter(site -> !taken.contains(site))
            .ifPresent(site -> {
              taken.add(site);
              byNode
                  .computeIfAbsent(Optional.ofNullable(site.node()), _ -> new TreeSet<>())
                  .add(service);
            });
      }
      if (byNode.isEmpty() && !ids.isEmpty()) {
        throw Problem.of(
                NO_SUCH_SNAPSHOT,
                "the snapshot %s has nothing for the services of %s%s"
                    .formatted(
                        snapshot.id(),
                        state.id(),
                        ids.size() > 1 ? " that no other given one has" : ""))
            .withFixes(state.id().command("data snapshots"))
            .exception();
      }
      byNode.forEach(
          (node, services) -> chosen.add(new Chosen(snapshot, node.orElse(null), services)));
    }
    if (chosen.isEmpty()) {
      throw Problem.of(
              NO_SUCH_SNAPSHOT,
              state.id()
                  + (all.isEmpty()
                      ? " has no snapshot"
                      : " has no snapshot that fits it and has not failed its verification"))
          .withFixes(state.id().command(all.isEmpty() ? "data backup" : "data snapshots"))
          .exception();
    }
    // A module that is not spread has one snapshot for all that it has on a node.
    Function<Chosen, Optional<String>> place =
        each -> Optional.ofNullable(purpose == Purpose.COPY ? each.snapshot().node() : each.node());
    List<Chosen> used =
        chosen.stream()
            .filter(each ->
                state.installation().inputs().layout() != null
                    || chosen.stream()
                        .filter(other -> place.apply(other).equals(place.apply(each)))
                        .findFirst()
                        .orElseThrow()
                        .equals(each))
            .toList();
    if (!ids.isEmpty() && used.size() < chosen.size()) {
      throw Problem.of(
              NO_SUCH_SNAPSHOT, state.id() + " takes one snapshot on a node, and was given several")
          .exception();
    }
    if (purpose != Purpose.VERIFY) {
      used.forEach(each -> requireDumpsLoad(each.snapshot()));
      used.stream()
          .filter(_ -> ids.isEmpty())
          .forEach(each -> requireNoDoubt(each.snapshot(), candidates));
    }
    return used;
  }

  /** A service that has been renamed is known by its volumes. */
  private List<String> servicesOf(Snapshot snapshot) {
    boolean renamed = !spec.services().keySet().containsAll(snapshot.services().keySet());
    return spec.services().values().stream()
        .filter(service ->
            snapshot.services().containsKey(service.name())
                || (renamed && mountsAnyOf(service, snapshot)))
        .map(ServiceSpec::name)
        .toList();
  }

  private static boolean mountsAnyOf(ServiceSpec service, Snapshot snapshot) {
    return service.shape().mounts().stream()
        .flatMap(mount ->
            switch (mount) {
              case Mount.Volume volume when volume.source() != null ->
                  Stream.of(DataItem.name(PersistentDataItem.Kind.VOLUME, volume.source()));
              case Mount.Bind bind ->
                  Stream.of(DataItem.name(PersistentDataItem.Kind.FOLDER, bind.written()));
              default -> Stream.<String>empty();
            })
        .anyMatch(snapshot.items()::contains);
  }

  /** The volume that a dump stands for is empty in the snapshot. */
  private void requireDumpsLoad(Snapshot snapshot) {
    List<String> gone =
        snapshot.services().keySet().stream()
            .filter(name -> snapshot.hasDumpOf(name) && !spec.services().containsKey(name))
            .toList();
    if (!gone.isEmpty() && !snapshot.services().keySet().containsAll(servicesOf(snapshot))) {
      throw Problem.of(
              NO_SUCH_SNAPSHOT,
              "the snapshot %s has a dump of %s, which %s no longer has"
                  .formatted(snapshot.id(), Words.some(gone), state.id()))
          .withHint("Give the service that name again, and run `muster up`.")
          .exception();
    }
  }

  /** After a loss, the schedule may already have backed up what is left. */
  private void requireNoDoubt(Snapshot newest, List<Snapshot> candidates) {
    List<Snapshot> older = candidates.stream().skip(candidates.indexOf(newest) + 1L).toList();
    Optional<Snapshot> beforePurge =
        older.stream()
            .filter(each -> !each.installation().equals(newest.installation()))
            .findFirst()
            .filter(each ->
                each.time().plus(LATELY).isAfter(newest.time())
                    || newest.isMuchSmallerThan(each.bytes()));
    Optional<Snapshot> larger =
        older.stream()
            .filter(each -> each.node().equals(newest.node()))
            .findFirst()
            .filter(each -> each.isLike(newest) && newest.isMuchSmallerThan(each.bytes()));
    beforePurge
        .or(() -> larger)
        .ifPresent(other -> {
          throw Problem.of(
                  NO_SUCH_SNAPSHOT,
                  "the newest snapshot %s has %s, and %s%s has %s"
                      .formatted(
                          newest.id(),
                          Words.size(newest.bytes()),
                          other.id(),
                          beforePurge.isPresent()
                              ? ", from before the module was installed anew,"
                              : " before it",
                          Words.size(other.bytes())))
              .withHint("Muster does not guess. Choose one with --snapshot.")
              .withFixes(state.id().command("data snapshots"))
              .exception();
        });
  }

  /** Where each node has its own data, a snapshot belongs only on the node that took it. */
  private Optional<Site> siteOf(
      String service, Snapshot snapshot, boolean named, List<Snapshot> candidates) {
    Collection<String> nodes = state.installation().inputs().placement().nodesOf(service);
    if (nodes.contains(snapshot.node())) {
      return Optional.of(new Site(service, snapshot.node()));
    }
    if (nodes.isEmpty()) {
      return Optional.of(new Site(service, null));
    }
    if (nodes.size() > 1) {
      return Optional.of(new Site(service, null)).filter(_ -> named);
    }
    String only = nodes.iterator().next();
    Snapshot own =
        candidates.stream()
            .filter(each -> each.node().equals(only) && each.services().containsKey(service))
            .findFirst()
            .orElse(null);
    // The data may have moved here since, or the two nodes may each have had their own.
    if (!named && own != null && all.indexOf(own) > all.indexOf(snapshot)) {
      throw Problem.of(
              NO_SUCH_SNAPSHOT,
              "%s runs on %s, whose last snapshot is %s, and %s took the newer %s"
                  .formatted(service, only, own.id(), snapshot.node(), snapshot.id()))
          .withHint("Muster does not guess. Choose one with --snapshot.")
          .withFixes(state.id().command("data snapshots"))
          .exception();
    }
    return Optional.of(new Site(service, only))
        .filter(_ -> named || own == null || own.check() == Snapshot.Check.FAILED);
  }

  private Snapshot named(String id) {
    return all.stream()
        .filter(each -> id.startsWith(each.id()))
        .findFirst()
        .orElseThrow(() ->
            Problem.of(NO_SUCH_SNAPSHOT, state.id() + " has no snapshot " + Words.quoted(id))
                .withFixes(state.id().command("data snapshots"))
                .exception());
  }
}
