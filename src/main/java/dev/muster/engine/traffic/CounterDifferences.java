package dev.muster.engine.traffic;

import dev.muster.engine.reconcile.ReplicaKey;
import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.ProxyCounters;
import dev.muster.model.traffic.RequestCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns HAProxy's counters into what each revision has gained since the last reading. */
final class CounterDifferences {
  private static final ProxyCounters.Server UNUSED = new ProxyCounters.Server("", 0, 0, 0, 0, 0, 0);

  private final Map<String, ReplicaKey> replicas = new HashMap<>();
  private Set<String> draining = Set.of();
  private ProxyCounters last = new ProxyCounters(new TreeMap<>(), new TreeMap<>());

  void know(List<FrontedPort.Backend> backends) {
    backends.forEach(backend -> replicas.put(backend.id(), ReplicaKey.of(backend.instance())));
    draining = new HashSet<>(replicas.keySet());
    backends.stream()
        .filter(backend -> backend.role() != FrontedPort.Role.DRAIN)
        .forEach(backend -> draining.remove(backend.id()));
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
    SortedMap<String, ProxyCounters.Server> servers = new TreeMap<>();
    now.servers().forEach((name, server) -> servers.put(name, caughtUp(name, server)));
    last = new ProxyCounters(servers, now.pages());
    replicas
        .keySet()
        .retainAll(
            Stream.concat(
                    backends.stream().map(FrontedPort.Backend::id),
                    now.servers().values().stream().map(ProxyCounters.Server::backend))
                .collect(Collectors.toSet()));
  }

  /** An error that has been counted stays so, though more open tries hide it again. */
  private ProxyCounters.Server caughtUp(String name, ProxyCounters.Server now) {
    ProxyCounters.Server was = last.servers().getOrDefault(name, UNUSED);
    long hidden = now.tries() < was.tries() ? 0 : Math.max(0, was.unanswered() - now.unanswered());
    return new ProxyCounters.Server(
        now.backend(),
        now.tries(),
        now.open(),
        now.good(),
        now.errors() + hidden,
        now.unanswered() + hidden,
        now.meanMillis());
  }

  private ServiceHistory.Reading read(ProxyCounters now, Predicate<String> isOwn) {
    RequestCounts counts = RequestCounts.NONE;
    long open = 0;
    long unanswered = 0;
    boolean reset = false;
    for (Map.Entry<String, ProxyCounters.Server> each : now.servers().entrySet()) {
      ProxyCounters.Server server = caughtUp(each.getKey(), each.getValue());
      ProxyCounters.Server was = last.servers().getOrDefault(each.getKey(), UNUSED);
      if (!isOwn.test(server.backend())) {
        continue;
      }
      open += draining.contains(server.backend()) ? server.open() : 0;
      if (server.tries() < was.tries() || server.errors() < was.errors()) {
        reset = true;
      } else {
        unanswered += server.unanswered() - was.unanswered();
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
    return new ServiceHistory.Reading(counts, unanswered, open, pageErrors, pages);
  }
}
