package dev.muster.planner.data;

import static dev.muster.model.ProblemCode.NO_SUCH_SNAPSHOT;

import dev.muster.model.Problem;
import dev.muster.model.Words;
import dev.muster.model.data.Snapshot;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.model.state.ModuleState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SortedSet;
import java.util.TreeSet;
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

  private record Site(String service, @Nullable String node) {}

  /** With no {@code ids}, the newest for each service and node that is not known to be damaged. */
  public List<Chosen> choose(List<String> ids, boolean evenIfDamaged) {
    List<Snapshot> named = ids.stream().distinct().map(this::named).toList();
    List<Snapshot> candidates =
        ids.isEmpty()
            ? all.stream()
                .filter(each -> evenIfDamaged || each.check() != Snapshot.Check.FAILED)
                .toList()
            : named;
    List<Site> taken = new ArrayList<>();
    List<Chosen> chosen = new ArrayList<>();
    for (Snapshot snapshot : candidates) {
      SequencedMap<Optional<String>, SortedSet<String>> byNode = new LinkedHashMap<>();
      for (String service :
          snapshot.services().keySet().stream().filter(spec.services()::containsKey).toList()) {
        siteOf(service, snapshot, !ids.isEmpty())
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
                "the snapshot %s has nothing for %s that no other given one has"
                    .formatted(snapshot.id(), state.id()))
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
    return state.installation().inputs().layout() != null
        ? chosen
        : chosen.stream()
            .filter(each ->
                chosen.stream()
                    .filter(other -> Objects.equals(other.node(), each.node()))
                    .findFirst()
                    .orElseThrow()
                    .equals(each))
            .toList();
  }

  /** Where each node has its own data, a snapshot belongs only on the node that took it. */
  private Optional<Site> siteOf(String service, Snapshot snapshot, boolean named) {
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
        all.stream()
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
