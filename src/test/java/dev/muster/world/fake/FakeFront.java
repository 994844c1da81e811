package dev.muster.world.fake;

import dev.muster.engine.reconcile.ReplicaKey;
import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.PortProxy;
import dev.muster.engine.runtime.ProxyCounters;
import dev.muster.engine.runtime.ProxyListener;
import dev.muster.model.Problem;
import dev.muster.model.ProblemCode;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.report.DoctorFinding;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** HAProxy as a table. It writes to its runtime's journal, as in {@code drain web.1}. */
public final class FakeFront implements PortProxy {
  public volatile HaProxyAvailability frontage = HaProxyAvailability.ABLE;

  /** The replicas, such as {@code web.1}, whose connections never end. */
  public final Set<String> clinging = new HashSet<>();

  /** The ports that something else holds. */
  public final Set<Integer> taken = new HashSet<>();

  /** What was done to traffic, and to replicas in between. */
  public final List<String> journal = new ArrayList<>();

  private final Map<ResourceOwner, Map<ProxyListener, SortedMap<String, String>>> doors =
      new HashMap<>();
  private final FakeRuntime runtime;
  private final Map<ProxyListener, FrontedPort> applied = new HashMap<>();
  private final Map<ResourceOwner, ProxyCounters> counters = new HashMap<>();
  private int copied;
  private int turn;

  public FakeFront(FakeRuntime runtime) {
    this.runtime = runtime;
  }

  /** Each listener as {@code HOST:PORT}. */
  public List<String> open() {
    return doors.values().stream()
        .flatMap(each -> each.keySet().stream())
        .map(it -> it.host() + ":" + it.port())
        .sorted()
        .toList();
  }

  /** The replicas that get the port's traffic, each with its {@code V}. */
  public List<String> behind(int port) {
    return doors.values().stream()
        .flatMap(each -> each.entrySet().stream())
        .filter(door -> door.getKey().port() == port)
        .flatMap(door -> door.getValue().values().stream())
        .distinct()
        .sorted()
        .toList();
  }

  /** The journal since this was last called. */
  public List<String> news() {
    note(List.of());
    List<String> news = List.copyOf(journal);
    journal.clear();
    return news;
  }

  public void reboot() {
    doors.values().forEach(each -> each.values().forEach(Map::clear));
  }

  @Override
  public State apply(
      ResourceOwner owner,
      List<FrontedPort> wanted,
      Function<FrontedPort.Backend, InetSocketAddress> reach) {
    Map<ProxyListener, SortedMap<String, String>> before = doors.getOrDefault(owner, Map.of());
    Map<ProxyListener, SortedMap<String, String>> after = new LinkedHashMap<>();
    SortedSet<String> busy = new TreeSet<>();
    List<Trouble> troubles = new ArrayList<>();
    for (FrontedPort door : wanted) {
      if (taken.contains(door.listener().port())) {
        troubles.add(
            new Trouble(
                door.listener(),
                Problem.of(ProblemCode.PORT_TAKEN, door.listener() + " is taken by a stranger")));
        continue;
      }
      SortedMap<String, String> servers = new TreeMap<>();
      for (FrontedPort.Backend backend : door.backends()) {
        boolean had =
            before.getOrDefault(door.listener(), new TreeMap<>()).containsKey(backend.id());
        if (backend.role() == FrontedPort.Role.SERVE
            || (had && backend.role() == FrontedPort.Role.KEEP)) {
          servers.put(backend.id(), runtime.label(backend.instance()));
        } else if (clinging.contains(ReplicaKey.of(backend.instance()).toString())) {
          busy.add(backend.id());
        }
      }
      after.put(door.listener(), servers);
      applied.put(door.listener(), door);
    }
    doors.put(owner, after);
    note(
        Stream.concat(difference("serve ", after, before), difference("drain ", before, after))
            .toList());
    return new State(listeners(owner), new TreeSet<>(servers(after).keySet()), busy, troubles);
  }

  @Override
  public State restore(ResourceOwner owner) {
    SortedSet<String> serving =
        new TreeSet<>(servers(doors.getOrDefault(owner, Map.of())).keySet());
    return new State(listeners(owner), serving, serving, List.of());
  }

  private void note(List<String> lines) {
    List<String> done = runtime.history();
    journal.addAll(done.subList(copied, done.size()));
    copied = done.size();
    journal.addAll(lines);
  }

  private static Stream<String> difference(
      String verb,
      Map<ProxyListener, SortedMap<String, String>> with,
      Map<ProxyListener, SortedMap<String, String>> without) {
    SortedMap<String, String> servers = servers(with);
    servers.keySet().removeAll(servers(without).keySet());
    return servers.values().stream().sorted().map(label -> verb + label);
  }

  private static SortedMap<String, String> servers(
      Map<ProxyListener, SortedMap<String, String>> listeners) {
    SortedMap<String, String> servers = new TreeMap<>();
    listeners.values().forEach(servers::putAll);
    return servers;
  }

  /** Sends one request to a port, and returns the replica that has answered. Null if none has. */
  public String request(int port, long page, Predicate<String> fails) {
    for (var owned : doors.entrySet()) {
      for (var door : owned.getValue().entrySet()) {
        if (door.getKey().port() == port) {
          FrontedPort wanted = applied.get(door.getKey());
          Set<String> canaries =
              wanted.backends().stream()
                  .filter(FrontedPort.Backend::canary)
                  .map(FrontedPort.Backend::id)
                  .filter(door.getValue()::containsKey)
                  .collect(Collectors.toSet());
          boolean canary =
              !canaries.isEmpty()
                  && wanted.split() != null
                  && turn * 37 % 100 < wanted.split().percent();
          List<String> ids =
              door.getValue().keySet().stream()
                  .filter(id -> canaries.contains(id) == canary)
                  .toList();
          turn++;
          if (ids.isEmpty()) {
            return null;
          }
          String id = ids.get(turn % ids.size());
          count(
              counters.computeIfAbsent(
                  owned.getKey(), _ -> new ProxyCounters(new TreeMap<>(), new TreeMap<>())),
              id,
              page,
              fails.test(door.getValue().get(id)) ? 1 : 0);
          return door.getValue().get(id);
        }
      }
    }
    return null;
  }

  /** As when HAProxy is restarted. */
  public void resetCounters() {
    counters.clear();
  }

  private static void count(ProxyCounters all, String id, long page, int errors) {
    all.servers()
        .merge(
            id,
            new ProxyCounters.Server(id, 1, 0, 1 - errors, errors, 0, 7),
            (old, one) ->
                new ProxyCounters.Server(
                    id, old.tries() + 1, 0, old.good() + one.good(), old.errors() + errors, 0, 7));
    if (errors > 0 || all.pages().containsKey(id + page)) {
      all.pages()
          .merge(
              id + page,
              new ProxyCounters.Page(id, page, errors, 1 - errors),
              (old, one) ->
                  new ProxyCounters.Page(id, page, old.errors() + errors, old.good() + one.good()));
    }
  }

  @Override
  public ProxyCounters counters(ResourceOwner owner) {
    ProxyCounters own = counters.get(owner);
    return new ProxyCounters(
        own == null ? new TreeMap<>() : new TreeMap<>(own.servers()),
        own == null ? new TreeMap<>() : new TreeMap<>(own.pages()));
  }

  @Override
  public HaProxyAvailability frontage() {
    return frontage;
  }

  @Override
  public List<ProxyListener> listeners(ResourceOwner owner) {
    return List.copyOf(doors.getOrDefault(owner, Map.of()).keySet());
  }

  @Override
  public boolean isIntact(ResourceOwner owner) {
    return true;
  }

  @Override
  public boolean isFree(int port) {
    return !taken.contains(port);
  }

  @Override
  public List<DoctorFinding> diagnose() {
    return List.of();
  }

  @Override
  public void watch(Runnable onChange) {}

  @Override
  public void close() {}
}
