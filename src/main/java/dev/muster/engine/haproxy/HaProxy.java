package dev.muster.engine.haproxy;

import dev.muster.engine.host.HostPortOwnerFinder;
import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.NodeContext;
import dev.muster.engine.runtime.PortProxy;
import dev.muster.engine.runtime.ProxyCounters;
import dev.muster.engine.runtime.ProxyListener;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.HaProxyAvailability;
import dev.muster.model.report.DoctorFinding;
import dev.muster.support.Failures;
import dev.muster.support.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.core.JacksonException;

/** Fronts a node's ports with HAProxy. All its state is in its folder and its processes. */
public final class HaProxy implements PortProxy {
  private static final Logger LOG = LoggerFactory.getLogger(HaProxy.class);
  private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);
  private static final int ROUNDS_BETWEEN_SEARCHES = 4;

  private final Path files;
  private final Path sockets;
  private final HaProxyLocator locator;
  private final Map<ResourceOwner, AssignmentHaProxies> proxies = new ConcurrentHashMap<>();
  private @Nullable Thread watcher;

  public HaProxy(NodeContext node) throws IOException {
    files = node.stateDir().toAbsolutePath();
    sockets = node.memoryDir().toAbsolutePath();
    locator = new HaProxyLocator(node.environment());
    try (DirectoryStream<Path> records =
        Files.newDirectoryStream(files, "*" + AssignmentHaProxies.SUFFIX)) {
      records.forEach(this::load);
    }
  }

  @Override
  public void watch(Runnable onChange) {
    watcher =
        Thread.ofPlatform()
            .daemon()
            .name("haproxy-exits")
            .start(() -> watchUntilInterrupted(onChange));
  }

  @Override
  public HaProxyAvailability frontage() {
    return locator.support();
  }

  @Override
  public List<ProxyListener> listeners(ResourceOwner owner) {
    return Optional.ofNullable(proxies.get(owner))
        .map(AssignmentHaProxies::listeners)
        .orElse(List.of());
  }

  @Override
  public boolean isIntact(ResourceOwner owner) {
    return Optional.ofNullable(proxies.get(owner)).map(AssignmentHaProxies::isIntact).orElse(true);
  }

  @Override
  public State apply(
      ResourceOwner owner,
      List<FrontedPort> ports,
      Function<FrontedPort.Backend, InetSocketAddress> reach) {
    try {
      State state = of(owner).apply(ports, reach);
      if (ports.isEmpty()) {
        proxies.remove(owner);
      }
      return state;
    } catch (IOException e) {
      throw Failures.cannot("set up HAProxy for " + owner.module(), e);
    }
  }

  @Override
  public State restore(ResourceOwner owner) {
    try {
      return of(owner).restore();
    } catch (IOException e) {
      throw Failures.cannot("start HAProxy for " + owner.module(), e);
    }
  }

  @Override
  public ProxyCounters counters(ResourceOwner owner) {
    ProxyCounters counters = new ProxyCounters(new TreeMap<>(), new TreeMap<>());
    AssignmentHaProxies own = proxies.get(owner);
    try {
      if (own != null) {
        own.addCounters(counters);
      }
    } catch (IOException e) {
      throw Failures.cannot("read HAProxy's counters for " + owner.module(), e);
    }
    return counters;
  }

  @Override
  public boolean isFree(int port) {
    return HostPortOwnerFinder.holder("tcp", null, port).isEmpty();
  }

  @Override
  public List<DoctorFinding> diagnose() {
    locator.refresh();
    return List.of(locator.finding());
  }

  @Override
  public void close() {
    if (watcher != null) {
      watcher.interrupt();
    }
  }

  private AssignmentHaProxies of(ResourceOwner owner) {
    return proxies.computeIfAbsent(
        owner,
        _ ->
            new AssignmentHaProxies(
                new AssignmentHaProxies.Stored(owner, "", List.of()), files, sockets, locator));
  }

  /** A damaged file is skipped, so that other modules are not affected. */
  private void load(Path file) {
    try {
      AssignmentHaProxies.Stored stored =
          Json.read(Files.readAllBytes(file), AssignmentHaProxies.Stored.class);
      proxies.put(stored.owner(), new AssignmentHaProxies(stored, files, sockets, locator));
    } catch (IOException | JacksonException e) {
      LOG.error("cannot read {}: {}", file, Failures.reason(e));
    }
  }

  private void watchUntilInterrupted(Runnable onChange) {
    try {
      for (long round = 1; ; round++) {
        Thread.sleep(WATCH_INTERVAL);
        boolean changed = round % ROUNDS_BETWEEN_SEARCHES == 0 && locator.refresh();
        for (AssignmentHaProxies each : proxies.values()) {
          changed |= each.hasJustBroken();
        }
        if (changed) {
          onChange.run();
        }
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }
}
