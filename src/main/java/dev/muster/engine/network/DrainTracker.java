package dev.muster.engine.network;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.ContainerNetworks;
import dev.muster.engine.runtime.ServiceTargets;
import dev.muster.model.ResourceOwner;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tells when a replica that gets no new connections may be stopped. */
final class DrainTracker {
  /**
   * While the rules cannot be changed, a replica stays. Only one with no successor goes, after
   * this.
   */
  private static final Duration RULES_TIMEOUT = Duration.ofSeconds(5);

  /** {@code addresses} is null until the rules no longer lead to the replica. */
  private record Draining(
      ResourceOwner owner,
      String container,
      long since,
      boolean last,
      Duration patience,
      @Nullable List<String> addresses) {}

  private final Map<String, Draining> draining = new HashMap<>();

  synchronized void follow(
      ResourceOwner owner, List<ServiceTargets> before, List<ServiceTargets> after) {
    Set<String> kept = idsOf(after);
    draining.keySet().removeAll(kept);
    for (ServiceTargets service : before) {
      Optional<ServiceTargets> successor =
          after.stream().filter(each -> each.service().equals(service.service())).findFirst();
      Duration patience = successor.map(ServiceTargets::patience).orElse(Duration.ZERO);
      service.replicas().stream()
          .filter(replica -> !kept.contains(replica.id()))
          .forEach(replica ->
              draining.put(
                  replica.id(),
                  new Draining(
                      owner,
                      replica.container(),
                      System.nanoTime(),
                      successor.map(each -> each.replicas().isEmpty()).orElse(true),
                      patience,
                      null)));
    }
  }

  synchronized SortedSet<String> inUse(ResourceOwner owner, List<ServiceTargets> services) {
    SortedSet<String> ids = idsOf(services);
    draining.forEach((id, each) -> {
      if (each.owner().equals(owner)) {
        ids.add(id);
      }
    });
    return ids;
  }

  /** Notes that the rules now lead only to these modules' replicas. */
  synchronized void applied(List<LocalModule> modules) {
    draining
        .values()
        .removeIf(
            each -> modules.stream().noneMatch(module -> module.owner().equals(each.owner())));
    for (LocalModule module : modules) {
      Set<String> targets = idsOf(module.services());
      draining.replaceAll((id, each) ->
          each.addresses() != null || !each.owner().equals(module.owner()) || targets.contains(id)
              ? each
              : new Draining(
                  each.owner(),
                  each.container(),
                  each.since(),
                  each.last(),
                  each.patience(),
                  module.docker().endpointsOf(each.container()).stream()
                      .map(ContainerNetworks.Endpoint::address)
                      .toList()));
    }
  }

  /** The addresses of which {@link #release} needs to know whether they are busy. */
  synchronized Set<String> awaited() {
    return draining.values().stream()
        .filter(each -> each.patience().isPositive())
        .flatMap(each -> requireNonNullElse(each.addresses(), List.<String>of()).stream())
        .collect(Collectors.toSet());
  }

  synchronized void release(Set<String> busy) {
    draining
        .values()
        .removeIf(each -> {
          Duration waited = Duration.ofNanos(System.nanoTime() - each.since());
          List<String> addresses = each.addresses();
          return addresses == null
              ? each.last() && waited.compareTo(RULES_TIMEOUT) > 0
              : waited.compareTo(each.patience()) >= 0 || Collections.disjoint(addresses, busy);
        });
  }

  synchronized int size() {
    return draining.size();
  }

  private static SortedSet<String> idsOf(List<ServiceTargets> services) {
    return services.stream()
        .flatMap(each -> each.replicas().stream())
        .map(ServiceTargets.Replica::id)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
