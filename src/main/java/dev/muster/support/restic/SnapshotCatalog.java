package dev.muster.support.restic;

import static java.util.Objects.requireNonNull;

import dev.muster.model.ResourceOwner;
import dev.muster.model.Words;
import dev.muster.model.data.Retention;
import dev.muster.model.data.Snapshot;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A module's snapshots in its repository. All that is known of one is in its tags, so the
 * repository needs no mesh. A verification is noted in a snapshot of its own, since a new tag would
 * change the id.
 */
public record SnapshotCatalog(Restic restic) {
  private static final int SHORT = 8;
  private static final String DATA = "muster-data";
  private static final String NOTE = "muster-check";

  /** Returns {@code draft} with its id and size. */
  public Snapshot add(Path folder, Snapshot draft, @Nullable Runnable create) {
    List<String> tags =
        new ArrayList<>(
            List.of(
                DATA,
                "installation=" + draft.installation(),
                "reason=" + Words.of(draft.reason())));
    draft
        .services()
        .forEach((name, service) ->
            tags.add("service=" + name + "=" + Words.of(service.method()) + "=" + service.image()));
    draft.items().forEach(item -> tags.add("item=" + item));
    draft.secrets().forEach((name, version) -> tags.add("secret=" + name + "=" + version));
    Restic.Summary stored = restic.backUp(folder, draft.node(), tags, create);
    return draft.withId(requireNonNull(stored.id()).substring(0, SHORT)).withBytes(stored.bytes());
  }

  public void noteCheck(Snapshot snapshot, Snapshot.Check result) {
    restic.note(
        snapshot.node(), List.of(NOTE, "of=" + snapshot.id(), "result=" + Words.of(result)));
  }

  /** Newest first; none if the module has no repository yet. */
  public List<Snapshot> list() {
    return snapshotsIn(restic.list().orElse(List.of()));
  }

  /**
   * Only a node's own snapshots of this installation expire: any other may be the last of its data.
   */
  public void prune(ResourceOwner owner, Retention keep) {
    List<Restic.Listed> all = restic.list().orElseThrow(restic::gone);
    List<String> expired =
        keep
            .expired(
                snapshotsIn(all).stream()
                    .filter(each ->
                        each.node().equals(owner.node())
                            && each.installation().equals(owner.installation()))
                    .toList())
            .stream()
            .map(Snapshot::id)
            .toList();
    restic.forget(
        all.stream()
            .filter(each ->
                expired.contains(
                    each.tags().contains(NOTE) ? value(each, "of") : each.id().substring(0, SHORT)))
            .map(Restic.Listed::id)
            .toList());
  }

  private static List<Snapshot> snapshotsIn(List<Restic.Listed> all) {
    Map<String, Snapshot.Check> checks = new HashMap<>();
    all.stream()
        .filter(each -> each.tags().contains(NOTE))
        .forEach(note ->
            checks.putIfAbsent(
                value(note, "of"), constant(Snapshot.Check.NONE, value(note, "result"))));
    return all.stream()
        .filter(each -> each.tags().contains(DATA))
        .map(each -> read(each, checks))
        .toList();
  }

  private static Snapshot read(Restic.Listed listed, Map<String, Snapshot.Check> checks) {
    SortedMap<String, Snapshot.Service> services = new TreeMap<>();
    values(listed, "service")
        .map(text -> text.split("=", 3))
        .filter(parts -> parts.length == 3)
        .forEach(parts ->
            services.put(
                parts[0],
                new Snapshot.Service(constant(Snapshot.Method.FROZEN, parts[1]), parts[2])));
    SortedMap<String, String> secrets = new TreeMap<>();
    values(listed, "secret")
        .map(text -> text.split("=", 2))
        .filter(parts -> parts.length == 2)
        .forEach(parts -> secrets.put(parts[0], parts[1]));
    String id = listed.id().substring(0, SHORT);
    Restic.Summary summary = listed.summary();
    return new Snapshot(
        id,
        listed.time().toInstant(),
        listed.hostname(),
        value(listed, "installation"),
        constant(Snapshot.Reason.REQUEST, value(listed, "reason")),
        services,
        values(listed, "item").sorted().toList(),
        secrets,
        summary == null ? 0 : summary.bytes(),
        checks.getOrDefault(id, Snapshot.Check.NONE));
  }

  private static Stream<String> values(Restic.Listed listed, String name) {
    return listed.tags().stream()
        .filter(tag -> tag.startsWith(name + "="))
        .map(tag -> tag.substring(name.length() + 1));
  }

  private static String value(Restic.Listed listed, String name) {
    return values(listed, name).findFirst().orElse("");
  }

  /** A later Muster may write words that this one does not know. */
  private static <E extends Enum<E>> E constant(E otherwise, String word) {
    return Stream.of(otherwise.getDeclaringClass().getEnumConstants())
        .filter(each -> Words.of(each).equals(word))
        .findFirst()
        .orElse(otherwise);
  }
}
