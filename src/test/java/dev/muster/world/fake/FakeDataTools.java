package dev.muster.world.fake;

import dev.muster.engine.runtime.DataTools;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.engine.runtime.RuntimeObservation;
import dev.muster.link.stream.StreamEnd;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ResourceOwner;
import dev.muster.model.data.DataItem;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.Snapshot;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.state.NodeState;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Copies the rows in a {@link FakeRuntime}'s volumes. */
public class FakeDataTools implements DataTools {
  /**
   * What some volumes hold.
   *
   * @param rows by the volumes' keys
   * @param rest whatever a subclass keeps there
   */
  public record Content(SortedMap<String, List<String>> rows, Object rest) {}

  /** After the swap, {@code content} is what it has replaced. */
  private record Spare(ResourceOwner owner, Content content, boolean swapped, boolean borrowed) {}

  /** Runs before each piece of work, with its name. It may throw. */
  public volatile Consumer<String> before = _ -> {};

  private final FakeRuntime runtime;
  private final FakeRepositories repositories;
  private final Function<String, FakeDataTools> peers;
  private final Supplier<Instant> clock;
  private final SortedMap<String, Spare> spares = new ConcurrentSkipListMap<>();

  /** {@code peers} gives null for a node that cannot be reached. */
  public FakeDataTools(
      FakeRuntime runtime,
      FakeRepositories repositories,
      Function<String, FakeDataTools> peers,
      Supplier<Instant> clock) {
    this.runtime = runtime;
    this.repositories = repositories;
    this.peers = peers;
    this.clock = clock;
  }

  protected Object restOf(ResourceOwner owner) {
    return null;
  }

  protected void putRest(DataJob.Copy copy, Object rest) {}

  @Override
  public Snapshot backUp(ModuleWorkload workload, DataJob.BackUp work, boolean first) {
    before.accept("backup");
    List<DataItem> items = DataItem.copied(workload.services().values());
    Content content = read(workload.owner(), items);
    SortedMap<String, Snapshot.Service> services = new TreeMap<>();
    SortedMap<String, String> secrets = new TreeMap<>();
    items.stream()
        .flatMap(item -> item.users().stream())
        .map(workload.services()::get)
        .forEach(plan -> {
          services.put(plan.name(), Snapshot.Service.of(Snapshot.Method.FROZEN, plan));
          plan.secrets().forEach((name, value) -> secrets.put(name, value.id()));
        });
    return repositories.add(
        work.repository(),
        new Snapshot(
            "",
            clock.get(),
            workload.owner().node(),
            workload.owner().installation(),
            work.reason(),
            services,
            List.copyOf(content.rows().keySet()),
            secrets,
            content.rows().values().stream().flatMap(List::stream).mapToLong(String::length).sum(),
            Snapshot.Check.NONE),
        content);
  }

  @Override
  public void verify(ModuleWorkload workload, DataJob.Verify work) {
    before.accept("verify");
    repositories.read(work.from());
    repositories.noteVerified(work.from().snapshot());
  }

  @Override
  public void prune(ResourceOwner owner, DataJob.Prune work) {
    before.accept("prune");
    repositories.prune(owner, work);
  }

  @Override
  public void restoreGrant(ModuleWorkload workload, DataJob.RestoreGrant work) {
    before.accept("restore " + work.grant());
    repositories.read(work.from());
  }

  @Override
  public void fill(DataJob.Copy copy) {
    before.accept("fill");
    if (spares.containsKey(copy.id())) {
      return;
    }
    ResourceOwner owner = copy.draft().owner();
    Content content =
        copy.snapshot() != null
            ? repositories.read(copy.snapshot())
            : copy.kept() != null ? spare(copy.kept()).content() : fromPeer(copy);
    spares.put(copy.id(), new Spare(owner, content, false, copy.kept() != null));
  }

  @Override
  public void swap(DataJob.Copy copy) {
    before.accept("swap");
    Spare spare = spare(copy.id());
    if (spare.swapped()) {
      return;
    }
    ResourceOwner owner = spare.owner();
    Content content = spare.content();
    if (copy.node() != null) {
      peer(copy).requireUnused(owner.on(copy.node()), copy);
      content = fromPeer(copy);
    }
    requireUnused(owner, copy);
    Content old = read(owner, copy.items());
    copy.services()
        .forEach(service -> runtime.makeVolumes(owner, copy.draft().services().get(service)));
    for (DataItem item : copy.items()) {
      List<String> rows = runtime.rowsIn(runtime.volumesOf(owner).get(item.source()));
      rows.clear();
      rows.addAll(content.rows().getOrDefault(item.key(), List.of()));
    }
    putRest(copy, content.rest());
    spares.put(copy.id(), new Spare(owner, old, true, spare.borrowed()));
    if (spare.borrowed()) {
      spares.put(copy.kept(), new Spare(owner, old, true, false));
    }
    before.accept("report");
  }

  @Override
  public Map<ResourceOwner, List<PersistentDataItem>> keepOnly(List<String> copies) {
    spares
        .entrySet()
        .removeIf(each -> !each.getValue().swapped() && !copies.contains(each.getKey()));
    return Map.of();
  }

  @Override
  public List<PersistentDataItem> kept(ResourceOwner owner) {
    return spares.entrySet().stream()
        .filter(each ->
            each.getValue().swapped()
                && !each.getValue().borrowed()
                && each.getValue().owner().equals(owner))
        .flatMap(each ->
            each.getValue().content().rows().keySet().stream()
                .map(key ->
                    PersistentDataItem.kept(
                        key,
                        each.getKey().substring(0, 8),
                        "/" + key + ".muster-" + each.getKey())))
        .toList();
  }

  @Override
  public void delete(ResourceOwner owner, PersistentDataItem kept) {
    spares.keySet().removeIf(kept.location()::endsWith);
  }

  @Override
  public void send(ModuleWorkload workload, NodeCallRequest.SendData request, StreamEnd stream) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void removeScratch(ResourceOwner scratch) {}

  @Override
  public void completeSwaps(ResourceOwner owner) {}

  @Override
  public boolean wasJustFrozen(ReplicaInstance instance) {
    return false;
  }

  private Spare spare(String id) {
    return Optional.ofNullable(spares.get(id))
        .orElseThrow(
            () -> Problem.of(ProblemCode.NO_SUCH_DATA, "there is no such copy").exception());
  }

  private Content fromPeer(DataJob.Copy copy) {
    Content content = peer(copy).read(copy.draft().owner().on(copy.node()), copy.items());
    if (content.rows().size() < copy.items().size()) {
      throw Problem.of(ProblemCode.DATA_MISSING, "a volume is gone").exception();
    }
    return content;
  }

  private FakeDataTools peer(DataJob.Copy copy) {
    return Optional.ofNullable(peers.apply(copy.node()))
        .filter(peer -> peer.runtime.reachable)
        .orElseThrow(() -> NodeState.unreachable(copy.node()).exception());
  }

  private Content read(ResourceOwner owner, List<DataItem> items) {
    SortedMap<String, List<String>> rows = new TreeMap<>();
    for (DataItem item : items) {
      Optional.ofNullable(runtime.volumesOf(owner).get(item.source()))
          .ifPresent(volume -> rows.put(item.key(), List.copyOf(runtime.rowsIn(volume))));
    }
    return new Content(rows, restOf(owner));
  }

  private void requireUnused(ResourceOwner owner, DataJob.Copy copy) {
    runtime.requireReachable();
    if (((RuntimeObservation.Seen) runtime.observe())
        .instances().stream()
            .anyMatch(each ->
                each.running()
                    && each.owner().equals(owner)
                    && copy.items().stream()
                        .anyMatch(item -> item.users().contains(each.service())))) {
      throw Problem.of(ProblemCode.OTHER_WRITER, "it still runs on " + owner.node()).exception();
    }
  }
}
