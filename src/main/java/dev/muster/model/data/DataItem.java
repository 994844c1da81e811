package dev.muster.model.data;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.Digests;
import dev.muster.model.PersistentDataItem;
import dev.muster.model.plan.DataMount;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ContainerOptions;
import dev.muster.model.spec.Mount;
import dev.muster.model.spec.RuntimeKind;
import dev.muster.model.spec.VolumeSpec;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One volume or folder of a module, as backups and moves see it. Its key is the same on every node.
 *
 * @param source as in {@link DataMount}; for a process, its slot's name
 * @param obstacle why Muster does not copy it; null if it does
 * @param shared whether every node sees the same data there
 * @param users the services that have it
 */
public record DataItem(
    PersistentDataItem.Kind kind,
    String key,
    String source,
    @Nullable String obstacle,
    boolean shared,
    SortedSet<String> users,
    SortedSet<String> writers) {

  /** What these services keep. A bind that they only read is not theirs. */
  public static List<DataItem> of(Collection<ServicePlan> services) {
    SortedMap<String, DataItem> items = new TreeMap<>();
    for (ServicePlan service : services) {
      for (DataMount mount : DataMount.of(service)) {
        if (mount.kind() != PersistentDataItem.Kind.FOLDER || isData(mount, service)) {
          VolumeSpec volume =
              mount.kind() == PersistentDataItem.Kind.VOLUME
                  ? requireNonNull(service.volumes().get(mount.key())).spec()
                  : null;
          add(
              items,
              new DataItem(
                  mount.kind(),
                  mount.key(),
                  mount.source(),
                  obstacle(mount, volume),
                  volume != null && volume.isShared(),
                  new TreeSet<>(),
                  new TreeSet<>()),
              service,
              mount.writable());
        }
      }
      if (service.shape().runtime() == RuntimeKind.PROCESS) {
        service
            .slots()
            .forEach(slot ->
                add(
                    items,
                    new DataItem(
                        PersistentDataItem.Kind.FOLDER,
                        service.name() + "." + slot.number(),
                        slot.name(),
                        null,
                        false,
                        new TreeSet<>(),
                        new TreeSet<>()),
                    service,
                    true));
      }
    }
    for (DataItem item : items.values()) {
      for (ServicePlan service : services) {
        ContainerOptions container = service.shape().container();
        for (String from : container == null ? List.<String>of() : container.volumesFrom()) {
          if (item.users.contains(from.split(":", 2)[0])) {
            add(items, item, service, !from.endsWith(":ro"));
          }
        }
      }
    }
    return items.values().stream()
        .filter(item ->
            !item.writers.isEmpty()
                || (item.kind == PersistentDataItem.Kind.VOLUME && item.obstacle == null))
        .toList();
  }

  /** Those that Muster copies. */
  public static List<DataItem> copied(Collection<ServicePlan> services) {
    return of(services).stream().filter(item -> item.obstacle == null).toList();
  }

  /** Its name in a snapshot, which is safe in a path and in a pattern. */
  public static String name(PersistentDataItem.Kind kind, String key) {
    return kind == PersistentDataItem.Kind.VOLUME && key.matches("\\w[\\w.-]*")
        ? key
        : key.replaceAll("\\W+", "-").replaceAll("^-|-$", "")
            + "@"
            + Digests.ofParts(kind.name(), key).substring(0, 6);
  }

  public String name() {
    return name(kind, key);
  }

  public boolean is(PersistentDataItem item) {
    return item.kind() == kind && item.key().equals(key);
  }

  public boolean isUsedByAny(Collection<String> services) {
    return !Collections.disjoint(users, services);
  }

  public String subject() {
    return (kind == PersistentDataItem.Kind.FOLDER ? "the folder " : "the volume ") + key;
  }

  private static void add(
      SortedMap<String, DataItem> items, DataItem fresh, ServicePlan user, boolean writes) {
    DataItem item = requireNonNullElse(items.putIfAbsent(fresh.name(), fresh), fresh);
    item.users.add(user.name());
    if (writes) {
      item.writers.add(user.name());
    }
  }

  private static boolean isData(DataMount mount, ServicePlan service) {
    return service.shape().binds().stream()
        .anyMatch(bind ->
            bind.written().equals(mount.key())
                && bind.ship() != Mount.Ship.ALWAYS
                && DataMount.holdsData(bind)
                && !bind.isMachineSetting());
  }

  private static @Nullable String obstacle(DataMount mount, @Nullable VolumeSpec volume) {
    if (volume == null) {
      return mount.key().startsWith("/") ? "is a path of the host" : null;
    }
    if (volume.external()) {
      return "is external";
    }
    return volume.isShared() || !(volume.driverOpts().isEmpty() || volume.isBind())
        ? "is kept by its driver"
        : null;
  }
}
