package dev.muster.world.fake;

import dev.muster.engine.runtime.ContainerWritingToVolume;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.adoption.Adoption;
import dev.muster.model.plan.ServicePlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** The volumes of a {@link FakeRuntime}. */
public abstract class FakeVolumes extends FakeCommands {
  /** A volume. No two have the same {@code serial}. */
  public record Volume(ResourceOwner owner, PersistentDataItem item, int serial) {}

  /** The name of another's container that writes to every volume; null for none. */
  public volatile String otherWriter;

  final Map<ResourceOwner, SortedMap<String, Volume>> volumes = new ConcurrentHashMap<>();

  private final Map<Integer, List<String>> rows = new ConcurrentHashMap<>();
  private int volumesMade;

  /** As Docker does, it makes those that are missing without a word. */
  void makeVolumes(ResourceOwner owner, ServicePlan service) {
    Adoption taken = service.adoption();
    service
        .volumes()
        .forEach((key, volume) -> {
          if (taken == null
              || !taken.pending()
              || taken.volumes().stream().noneMatch(adopted -> adopted.key().equals(key))) {
            volumesOf(owner)
                .computeIfAbsent(
                    volume.name(),
                    name ->
                        new Volume(
                            owner,
                            new PersistentDataItem(PersistentDataItem.Kind.VOLUME, key, name),
                            ++volumesMade));
          }
        });
  }

  /** By name. */
  public SortedMap<String, Volume> volumesOf(ResourceOwner owner) {
    return volumes.computeIfAbsent(owner, _ -> new ConcurrentSkipListMap<>());
  }

  /** What has been written to a volume. */
  public List<String> rowsIn(Volume volume) {
    return rows.computeIfAbsent(volume.serial(), _ -> new ArrayList<>());
  }

  /** Brings back a volume that was pruned, unless another has its name. */
  public void putBack(Volume volume) {
    volumesOf(volume.owner()).putIfAbsent(volume.item().location(), volume);
  }

  @Override
  public void delete(ResourceOwner owner, PersistentDataItem item) {
    volumesOf(owner).remove(item.location());
  }

  @Override
  public List<ContainerWritingToVolume> otherWriters(Set<String> names) {
    String writer = otherWriter;
    return writer == null
        ? List.of()
        : names.stream().map(name -> new ContainerWritingToVolume(writer, writer, name)).toList();
  }
}
