package dev.muster.engine.traffic;

import dev.muster.engine.reconcile.ReplicaKey;
import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.ProxyCounters;
import dev.muster.model.traffic.RequestCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns HAProxy's counters into what each revision has gained since the last reading. */
final class CounterDifferences {
  private final Map<String, ReplicaKey> replicas = new HashMap<>();
  private ProxyCounters last = new ProxyCounters(new TreeMap<>(), new TreeMap<>());

  void know(List<FrontedPort.Backend> backends) {
    backends.forEach(backend -> replicas.put(backend.id(), ReplicaKey.of(backend.instance())));
  }

  /** By revision. A counter that was reset is left out this time. */
  Map<String, ServiceHistory.Reading> of(String service, ProxyCounters now) {
    Map<String, ServiceHistory.Reading> readings = new TreeMap<>();
    replicas.values().stream()
        .filter(key -> key.service().equals(service))
        .map(ReplicaKey::revision)
        .distinct()
        .forEach(revision ->
            readings.put(
                revision,
                read(
                    now,
                    backend ->
                        Optional.ofNullable(replicas.get(backend))
                            .filter(key ->
                                key.service().equals(service) && key.revision().equals(revision))
                            .isPresent())));
    return readings;
  }

  void moveOn(ProxyCounters now, List<FrontedPort.Backend> backends) {
    last = now;
    replicas
        .keySet()
        .retainAll(
            Stream.concat(
                    backends.stream().map(FrontedPort.Backend::id),
                    now.servers().values().stream().map(ProxyCounters.Server::backend))
                .collect(Collectors.toSet()));
  }

  private ServiceHistory.Reading read(ProxyCounters now, Predicate<String> isOwn) {
    RequestCounts counts = RequestCounts.NONE;
    boolean reset = false;
    for (Map.Entry<String, ProxyCounters.Server> each : now.servers().entrySet()) {
      ProxyCounters.Server server = each.getValue();
      ProxyCounters.Server was =
          last.servers().getOrDefault(each.getKey(), new ProxyCounters.Server("", 0, 0, 0, 0));
      if (!isOwn.test(server.backend())) {
        continue;
      }
      if (server.tries() < was.tries() || server.good() < was.good()) {
        reset = true;
      } else {
        long errors = server.errors() - was.errors();
        long requests = server.good() - was.good() + errors;
        counts = counts.plus(new RequestCounts(requests, errors, requests * server.meanMillis()));
      }
    }
    Map<Long, Long> pageErrors = new HashMap<>();
    List<ProxyCounters.Page> pages = new ArrayList<>();
    for (Map.Entry<String, ProxyCounters.Page> each : now.pages().entrySet()) {
      ProxyCounters.Page page = each.getValue();
      if (isOwn.test(page.backend())) {
        long before =
            Optional.ofNullable(last.pages().get(each.getKey()))
                .map(ProxyCounters.Page::errors)
                .orElse(0L);
        pageErrors.merge(page.page(), reset ? 0 : Math.max(0, page.errors() - before), Long::sum);
        pages.add(page);
      }
    }
    return new ServiceHistory.Reading(counts, pageErrors, pages);
  }
}
