package dev.muster.planner.naming;

import dev.muster.model.ModuleId;
import dev.muster.model.state.DerivedNameKey;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** One module's names: those that are stored, and those that a decision adds and must store. */
public final class DerivedResourceNames {
  private final String mesh;
  private final ModuleId module;
  private final Map<DerivedNameKey, DerivedNameKey.Stored> stored;
  private final SortedMap<DerivedNameKey, String> added = new TreeMap<>();
  private final Map<DerivedNameKey, String> derived = new HashMap<>();

  public DerivedResourceNames(
      String mesh, ModuleId module, Map<DerivedNameKey, DerivedNameKey.Stored> stored) {
    this.mesh = mesh;
    this.module = module;
    this.stored = stored;
  }

  public String musterId() {
    return name(DerivedNameKey.Kind.MODULE, "");
  }

  public String replica(String service, int slot) {
    return name(DerivedNameKey.Kind.REPLICA, service + "/" + slot);
  }

  public String volume(String key) {
    return name(DerivedNameKey.Kind.VOLUME, key);
  }

  /** A service's name holds no slash, so the key is unambiguous whatever the target. */
  public String anonymousVolume(String service, int slot, String target) {
    return name(DerivedNameKey.Kind.ANONYMOUS_VOLUME, service + "/" + slot + "/" + target);
  }

  public String network(String key) {
    return name(DerivedNameKey.Kind.NETWORK, key);
  }

  public String image(String service) {
    return name(DerivedNameKey.Kind.IMAGE, service);
  }

  public String shipment(String relativePath) {
    return name(DerivedNameKey.Kind.SHIPMENT, relativePath);
  }

  public SortedMap<DerivedNameKey, String> added() {
    return Collections.unmodifiableSortedMap(added);
  }

  private String name(DerivedNameKey.Kind kind, String text) {
    DerivedNameKey key = new DerivedNameKey(kind, text);
    DerivedNameKey.Stored known = stored.get(key);
    if (known == null) {
      return added.computeIfAbsent(key, _ -> NameScheme.derive(mesh, module, key));
    }
    // Rows are plain text, and a damaged name would lead to a new, empty volume.
    return known.scheme() == NameScheme.VERSION
        ? derived.computeIfAbsent(key, _ -> NameScheme.derive(mesh, module, key))
        : known.name();
  }
}
