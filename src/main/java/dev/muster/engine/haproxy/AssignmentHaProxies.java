package dev.muster.engine.haproxy;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.PORT_CLOSED;
import static java.util.Objects.requireNonNull;

import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.PortProxy;
import dev.muster.engine.runtime.ProxyCounters;
import dev.muster.engine.runtime.ProxyListener;
import dev.muster.model.Digests;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.PortFrontingRules;
import dev.muster.support.Json;
import dev.muster.support.ProcessId;
import dev.muster.support.Randoms;
import dev.muster.support.SafeFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One assignment's HAProxy processes. None is ever reloaded, since a reload races with kept-alive
 * connections: new listeners get a new process, and a process ends with its last listener.
 */
final class AssignmentHaProxies {
  static final String SUFFIX = ".json";

  /** A process with its listeners. */
  record Proxy(String name, List<ProxySection> sections) {}

  /** The state, saved before any process starts. Server addresses are valid for one boot. */
  record Stored(ResourceOwner owner, String boot, List<Proxy> proxies) {}

  private final Path files;
  private final Path sockets;
  private final HaProxyLocator locator;
  private volatile Stored stored;
  private volatile boolean intact;

  AssignmentHaProxies(Stored stored, Path files, Path sockets, HaProxyLocator locator) {
    this.stored = stored;
    this.files = files;
    this.sockets = sockets;
    this.locator = locator;
  }

  List<ProxyListener> listeners() {
    return openSections().map(ProxySection::listener).toList();
  }

  void addCounters(ProxyCounters counters) throws IOException {
    for (Proxy proxy : stored.proxies()) {
      if (proxy.sections().stream()
              .anyMatch(section -> section.listener().mode() != ProxyListener.Mode.TCP)
          && process(proxy).isUsable()) {
        process(proxy).api().addCounters(proxy.name(), counters);
      }
    }
  }

  boolean isIntact() {
    return intact || stored.proxies().isEmpty();
  }

  /** Whether a process has just been found gone. False while the group is being changed. */
  boolean hasJustBroken() {
    Stored checked = stored;
    if (intact
        && !checked.proxies().stream().allMatch(proxy -> process(proxy).isUsable())
        && checked.equals(stored)) {
      intact = false;
      return true;
    }
    return false;
  }

  PortProxy.State apply(
      List<FrontedPort> ports, Function<FrontedPort.Backend, InetSocketAddress> reach)
      throws IOException {
    forgetAnEarlierBoot();
    List<PortProxy.Trouble> troubles = new ArrayList<>();
    Map<ProxyListener, SortedMap<String, String>> wanted = new LinkedHashMap<>();
    ports.forEach(port -> wanted.put(port.listener(), servers(port, reach, troubles)));
    Set<ProxyListener> translated =
        ports.stream()
            .filter(FrontedPort::demanded)
            .map(FrontedPort::listener)
            .collect(Collectors.toSet());
    Set<String> present =
        ports.stream()
            .flatMap(port -> port.backends().stream())
            .map(FrontedPort.Backend::id)
            .collect(Collectors.toSet());
    Map<ProxyListener, List<String>> peers = new HashMap<>();
    ports.forEach(port -> peers.put(port.listener(), peers(port, troubles)));
    Map<ProxyListener, FrontedPort> byListener = new HashMap<>();
    ports.forEach(port -> byListener.put(port.listener(), port));
    closeAllBut(wanted.keySet());
    replaceThoseThatCannotSplit(byListener);
    open(
        wanted,
        byListener,
        peers,
        listener -> ListenAddressTester.of(listener, translated.contains(listener)),
        troubles);
    SortedSet<String> busy = new TreeSet<>();
    for (Proxy proxy : stored.proxies()) {
      updateServers(proxy, wanted, byListener, peers, present, busy);
    }
    SortedSet<String> serving = new TreeSet<>();
    openSections().forEach(section -> serving.addAll(section.servers().keySet()));
    for (FrontedPort port : ports) {
      port.backends().stream()
          .filter(backend -> !requireNonNull(wanted.get(port.listener())).containsKey(backend.id()))
          .forEach(backend -> serving.remove(backend.id()));
    }
    intact = true;
    return new PortProxy.State(listeners(), serving, busy, troubles);
  }

  /** A process that does not start stays on record, to be tried again. */
  PortProxy.State restore() throws IOException {
    forgetAnEarlierBoot();
    for (Proxy proxy : stored.proxies()) {
      List<ProxySection> open =
          proxy.sections().stream().filter(section -> !section.closed()).toList();
      if (!process(proxy).isUsable()) {
        process(proxy).remove();
        replace(proxy, open.isEmpty() ? null : new Proxy(proxy.name(), open));
        if (!open.isEmpty()) {
          process(proxy).start(locator.program(), open);
        }
      }
    }
    intact = true;
    SortedSet<String> serving = new TreeSet<>();
    openSections().forEach(section -> serving.addAll(section.servers().keySet()));
    return new PortProxy.State(listeners(), serving, serving, List.of());
  }

  private SortedMap<String, String> servers(
      FrontedPort port,
      Function<FrontedPort.Backend, InetSocketAddress> reach,
      List<PortProxy.Trouble> troubles) {
    Map<String, String> known = new HashMap<>();
    openSections()
        .filter(section -> section.listener().equals(port.listener()))
        .forEach(section -> known.putAll(section.servers()));
    SortedMap<String, String> servers = new TreeMap<>();
    for (FrontedPort.Backend backend : port.backends()) {
      String address = known.get(backend.id());
      if (address != null && backend.role() != FrontedPort.Role.DRAIN) {
        servers.put(backend.id(), address);
      } else if (backend.role() == FrontedPort.Role.SERVE) {
        try {
          InetSocketAddress found = reach.apply(backend);
          servers.put(
              backend.id(),
              ProxySection.literal(found.getAddress(), found.getPort())
                  + (backend.proxyProtocol() ? " send-proxy-v2" : ""));
        } catch (ProblemException e) {
          troubles.add(new PortProxy.Trouble(port.listener(), e.problems().getFirst()));
        }
      }
    }
    return servers;
  }

  /** Loopback is always among them, so that the list is never empty. */
  private static List<String> peers(FrontedPort port, List<PortProxy.Trouble> troubles) {
    SortedSet<String> addresses = new TreeSet<>();
    for (String peer : port.peers()) {
      addresses.add(PortFrontingRules.LOOPBACK);
      try {
        Stream.of(InetAddress.getAllByName(peer)).map(ProxySection::digits).forEach(addresses::add);
      } catch (UnknownHostException e) {
        String message =
            "%s is closed to the node at %s, whose name does not resolve here"
                .formatted(port.listener(), peer);
        troubles.add(new PortProxy.Trouble(port.listener(), Problem.of(PORT_CLOSED, message)));
      }
    }
    return List.copyOf(addresses);
  }

  private void closeAllBut(Set<ProxyListener> wanted) throws IOException {
    for (Proxy proxy : stored.proxies()) {
      if (!process(proxy).isUsable()) {
        discard(proxy);
        continue;
      }
      List<ProxySection> sections = new ArrayList<>();
      for (ProxySection section : proxy.sections()) {
        sections.add(wanted.contains(section.listener()) ? section : section.withClosed(true));
      }
      replace(proxy, new Proxy(proxy.name(), sections));
      for (ProxySection section : sections) {
        if (section.closed()) {
          process(proxy).api().close(section);
        }
      }
    }
  }

  /**
   * A process from an earlier Muster has no rules for a canary. Only a canary is worth a handover.
   */
  private void replaceThoseThatCannotSplit(Map<ProxyListener, FrontedPort> ports)
      throws IOException {
    for (Proxy old : stored.proxies()) {
      List<ProxySection> open =
          old.sections().stream().filter(section -> !section.closed()).toList();
      if (open.stream()
          .anyMatch(section ->
              section.canaries() == null
                  && section.listener().mode() != ProxyListener.Mode.TCP
                  && requireNonNull(ports.get(section.listener())).split() != null)) {
        Proxy next =
            new Proxy(
                Randoms.id(),
                open.stream()
                    .map(
                        section -> section.splitting(requireNonNull(ports.get(section.listener()))))
                    .toList());
        save(Stream.concat(stored.proxies().stream(), Stream.of(next)).toList());
        process(next).replace(process(old), locator.program(), next.sections());
        replace(old, null);
      }
    }
  }

  private void open(
      Map<ProxyListener, SortedMap<String, String>> wanted,
      Map<ProxyListener, FrontedPort> ports,
      Map<ProxyListener, List<String>> peers,
      Function<ProxyListener, List<String>> binds,
      List<PortProxy.Trouble> troubles)
      throws IOException {
    List<ProxyListener> open = listeners();
    List<ProxySection> sections = new ArrayList<>();
    wanted.forEach((listener, servers) -> {
      try {
        if (!open.contains(listener)) {
          List<String> admitted = requireNonNull(peers.get(listener));
          sections.add(
              new ProxySection(
                      listener,
                      binds.apply(listener),
                      false,
                      servers,
                      admitted,
                      requireNonNull(ports.get(listener)).block(),
                      false,
                      null)
                  .splitting(requireNonNull(ports.get(listener))));
        }
      } catch (ProblemException e) {
        troubles.add(new PortProxy.Trouble(listener, e.problems().getFirst()));
      }
    });
    if (sections.isEmpty()) {
      return;
    }
    Proxy proxy = new Proxy(Randoms.id(), sections);
    save(Stream.concat(stored.proxies().stream(), Stream.of(proxy)).toList());
    try {
      process(proxy).start(locator.program(), sections);
    } catch (IOException e) {
      discard(proxy);
      for (ProxySection section : sections) {
        Problem problem = ListenAddressTester.cannotListen(section.listener(), e);
        troubles.add(new PortProxy.Trouble(section.listener(), problem.withFixes("muster doctor")));
      }
    }
  }

  /** Gives a running process its servers, and adds to {@code busy} those with connections. */
  private void updateServers(
      Proxy proxy,
      Map<ProxyListener, SortedMap<String, String>> wanted,
      Map<ProxyListener, FrontedPort> ports,
      Map<ProxyListener, List<String>> peers,
      Set<String> present,
      Set<String> busy)
      throws IOException {
    HaProxyApi api = process(proxy).api();
    List<ProxySection> sections = new ArrayList<>();
    for (ProxySection section : proxy.sections()) {
      if (section.closed()) {
        sections.add(section.withServers(new TreeMap<>()).withPassesOn(false));
      } else {
        List<String> admitted = requireNonNull(peers.get(section.listener()));
        api.admit(section, admitted);
        ProxySection next =
            section.canaries() == null
                ? section
                : section.splitting(requireNonNull(ports.get(section.listener())));
        if (next.canaries() != null) {
          api.split(next, next.canaries());
        }
        sections.add(
            next.withServers(requireNonNull(wanted.get(section.listener())))
                .withPeers(admitted)
                .withPassesOn(requireNonNull(ports.get(section.listener())).passesOn()));
      }
    }
    Map<String, String> addresses = new TreeMap<>();
    sections.forEach(section ->
        section
            .servers()
            .forEach((id, address) ->
                addresses.put(section.backendOf(id) + "/" + id, address + " " + section.checks())));
    sections.forEach(section ->
        section
            .otherNodes()
            .ifPresent(address ->
                addresses.put(section.fallback() + "/" + ProxySection.OTHER_NODES, address)));
    Map<String, HaProxyApi.Server> servers =
        api.servers().stream().collect(Collectors.toMap(HaProxyApi.Server::path, server -> server));
    for (Map.Entry<String, String> entry : addresses.entrySet()) {
      HaProxyApi.Server server = servers.remove(entry.getKey());
      if (server == null) {
        api.add(entry.getKey(), entry.getValue());
      }
      if (server == null || !server.enabled()) {
        api.enable(entry.getKey());
      }
    }
    boolean awaited = false;
    for (HaProxyApi.Server leaving : servers.values()) {
      if (leaving.enabled()) {
        api.disable(leaving.path());
      }
      // The count predates the disabling, so only the next pass can tell that it is idle.
      if (present.contains(leaving.id()) && (leaving.enabled() || leaving.connections() > 0)) {
        busy.add(leaving.id());
        awaited = true;
      } else if (!leaving.enabled()) {
        api.tryToDelete(leaving.path());
      }
    }
    if (!awaited && sections.stream().allMatch(ProxySection::closed)) {
      discard(proxy);
    } else {
      replace(proxy, new Proxy(proxy.name(), sections));
    }
  }

  private void forgetAnEarlierBoot() throws IOException {
    if (!stored.boot().equals(ProcessId.bootId())) {
      save(
          stored.proxies().stream()
              .map(proxy ->
                  new Proxy(
                      proxy.name(),
                      proxy.sections().stream()
                          .map(section -> section.withServers(new TreeMap<>()))
                          .toList()))
              .toList());
    }
  }

  private Stream<ProxySection> openSections() {
    return stored.proxies().stream()
        .flatMap(proxy -> proxy.sections().stream())
        .filter(section -> !section.closed());
  }

  private HaProxyProcess process(Proxy proxy) {
    return new HaProxyProcess(files, sockets, proxy.name());
  }

  private void discard(Proxy proxy) throws IOException {
    process(proxy).remove();
    replace(proxy, null);
  }

  private void replace(Proxy old, @Nullable Proxy next) throws IOException {
    save(
        stored.proxies().stream()
            .flatMap(
                each -> each.name().equals(old.name()) ? Stream.ofNullable(next) : Stream.of(each))
            .toList());
  }

  private void save(List<Proxy> proxies) throws IOException {
    ResourceOwner owner = stored.owner();
    Stored next = new Stored(owner, ProcessId.bootId(), proxies);
    if (next.equals(stored)) {
      return;
    }
    String id =
        Digests.ofParts(owner.module().org(), owner.module().name(), owner.installation())
            .substring(0, 20);
    Path file = files.resolve(owner.module().name() + "-" + id + SUFFIX);
    if (proxies.isEmpty()) {
      Files.deleteIfExists(file);
    } else {
      SafeFiles.write(file, Json.bytes(next));
    }
    stored = next;
  }
}
