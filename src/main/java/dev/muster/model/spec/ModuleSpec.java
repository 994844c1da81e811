package dev.muster.model.spec;

import static java.util.Objects.requireNonNull;

import dev.muster.model.Bytes;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;

/**
 * A module with every variable filled in and every default applied. It holds only the services of
 * the active profiles, and the networks, volumes, secrets and configs that they use.
 *
 * @param configs the content of each config
 */
public record ModuleSpec(
    SortedMap<String, ServiceSpec> services,
    SortedMap<String, NetworkSpec> networks,
    SortedMap<String, VolumeSpec> volumes,
    SortedMap<String, SecretSpec> secrets,
    SortedMap<String, Bytes> configs) {
  /** These services, and all of the module's that they depend on, directly or not. */
  public SortedSet<String> withDependencies(Collection<String> names) {
    SortedSet<String> all = new TreeSet<>(names);
    Deque<String> open = new ArrayDeque<>(all);
    while (!open.isEmpty()) {
      requireNonNull(services.get(open.pop())).dependsOn().keySet().stream()
          .filter(other -> services.containsKey(other) && all.add(other))
          .forEach(open::push);
    }
    return all;
  }

  /** With each bind changed. {@code change} also gets the name of the bind's service. */
  public ModuleSpec withBinds(BiFunction<String, Mount.Bind, Mount.Bind> change) {
    SortedMap<String, ServiceSpec> changed = new TreeMap<>(services);
    changed.replaceAll((name, service) ->
        service.withShape(service.shape().withBinds(bind -> change.apply(name, bind))));
    return new ModuleSpec(changed, networks, volumes, secrets, configs);
  }
}
