package dev.muster.world.fake;

import dev.muster.controller.data.RepositoryClient;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.Repository;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.data.Snapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;

/** Every repository of a mesh, in memory. */
public final class FakeRepositories implements RepositoryClient {
  private record Stored(String location, Snapshot snapshot, FakeDataTools.Content content) {}

  /** While it is false, every call fails. */
  public volatile boolean reachable = true;

  private final SequencedMap<String, Stored> stored = new LinkedHashMap<>();
  private int taken;

  @Override
  public void prepare(Repository repository) {
    requireReachable();
  }

  @Override
  public List<Snapshot> snapshots(Repository repository, RepositoryAccess part) {
    return list(part);
  }

  synchronized Snapshot add(RepositoryAccess part, Snapshot draft, FakeDataTools.Content content) {
    requireReachable();
    Snapshot snapshot = draft.withId("%08x".formatted(++taken));
    stored.put(snapshot.id(), new Stored(part.location(), snapshot, content));
    return snapshot;
  }

  synchronized FakeDataTools.Content read(DataJob.Stored from) {
    requireReachable();
    return Optional.ofNullable(stored.get(from.snapshot().id()))
        .filter(each -> each.location().equals(from.repository().location()))
        .map(Stored::content)
        .orElseThrow(
            () -> Problem.of(ProblemCode.REPOSITORY_FAILED, "no such snapshot").exception());
  }

  synchronized void noteVerified(Snapshot snapshot) {
    stored.computeIfPresent(
        snapshot.id(),
        (_, old) ->
            new Stored(
                old.location(), old.snapshot().withCheck(Snapshot.Check.PASSED), old.content()));
  }

  synchronized void prune(ResourceOwner owner, DataJob.Prune work) {
    work.keep()
        .expired(
            list(work.repository()).stream()
                .filter(each ->
                    each.node().equals(owner.node())
                        && each.installation().equals(owner.installation()))
                .toList())
        .forEach(each -> stored.remove(each.id()));
  }

  private synchronized List<Snapshot> list(RepositoryAccess part) {
    requireReachable();
    return stored.reversed().values().stream()
        .filter(each -> each.location().equals(part.location()))
        .map(Stored::snapshot)
        .toList();
  }

  private void requireReachable() {
    if (!reachable) {
      throw Problem.of(ProblemCode.REPOSITORY_FAILED, "the repository does not answer").exception();
    }
  }
}
