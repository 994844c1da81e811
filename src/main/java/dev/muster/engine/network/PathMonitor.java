package dev.muster.engine.network;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.muster.engine.host.InboundAddressFinder;
import dev.muster.model.network.NetworkPath;
import dev.muster.model.network.NetworkPeer;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.NetworkStatus;
import dev.muster.support.Failures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Probes each tunnel at full packet size, and finds the largest size that a narrow one takes. */
final class PathMonitor implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PathMonitor.class);
  private static final Duration INTERVAL = Duration.ofSeconds(3);
  private static final Duration QUICK_INTERVAL = Duration.ofMillis(200);
  private static final Duration TIMEOUT = Duration.ofSeconds(1);

  /** WireGuard repeats a lost handshake after 5 s. */
  private static final Duration DEAD_AFTER = Duration.ofSeconds(8);

  private static final List<Integer> SIZES = List.of(1380, 1340, 1280, 1200, 1000, 576);
  private static final int TINY = 64;

  /**
   * What is known of one tunnel.
   *
   * @param verdict null until there is one
   * @param largest of the last round's answers
   */
  private record Probed(
      NetworkPeer peer,
      @Nullable NetworkPath verdict,
      long answeredAt,
      int largest,
      @Nullable Duration roundTrip) {}

  private final WireGuardDevice device;
  private final EndpointResolver endpoints;
  private final Runnable onChange;
  private final Semaphore wake = new Semaphore(0);
  private final Thread thread =
      Thread.ofPlatform().daemon().name("network-probes").unstarted(this::run);
  private volatile @Nullable NetworkPlan plan;
  private volatile SortedMap<String, Probed> probed = new TreeMap<>();

  PathMonitor(WireGuardDevice device, EndpointResolver endpoints, Runnable onChange) {
    this.device = device;
    this.endpoints = endpoints;
    this.onChange = onChange;
  }

  void follow(NetworkPlan next) {
    NetworkPlan last = plan;
    plan = next;
    if (!next.peers().equals(last == null ? List.of() : last.peers())) {
      if (thread.getState() == Thread.State.NEW) {
        thread.start();
      }
      wake.release();
    }
  }

  List<NetworkPath> paths() {
    return probed.values().stream().flatMap(each -> Stream.ofNullable(each.verdict())).toList();
  }

  Set<String> deadPeers() {
    return paths().stream()
        .filter(not(NetworkPath::isUp))
        .map(NetworkPath::peer)
        .collect(Collectors.toSet());
  }

  /** By peer, for those whose tunnel is up. */
  Map<String, Integer> mtus() {
    return paths().stream()
        .filter(NetworkPath::isUp)
        .collect(Collectors.toMap(NetworkPath::peer, NetworkPath::mtu));
  }

  List<NetworkStatus.Tunnel> tunnels() throws IOException {
    Map<String, WireGuardDevice.LivePeer> live = device.peers();
    NetworkPlan current = plan;
    return (current == null ? List.<NetworkPeer>of() : current.peers())
        .stream()
            .map(peer -> {
              Optional<Probed> last = Optional.ofNullable(probed.get(peer.node()));
              Optional<NetworkPath> verdict = last.map(Probed::verdict);
              Optional<WireGuardDevice.LivePeer> its = Optional.ofNullable(live.get(peer.key()));
              return new NetworkStatus.Tunnel(
                  peer.node(),
                  peer.via(),
                  verdict.map(NetworkPath::state).orElse(null),
                  verdict.map(NetworkPath::mtu).orElse(0),
                  its.map(WireGuardDevice.LivePeer::handshakeSeconds).orElse(null),
                  last.map(Probed::roundTrip).map(TimeUnit.MICROSECONDS::convert).orElse(null),
                  its.map(WireGuardDevice.LivePeer::received).orElse(0L),
                  its.map(WireGuardDevice.LivePeer::sent).orElse(0L));
            })
            .toList();
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void run() {
    try {
      while (true) {
        wake.drainPermits();
        List<NetworkPath> before = paths();
        probed = probe(requireNonNull(plan));
        if (!paths().equals(before)) {
          onChange.run();
        }
        boolean steady =
            probed.values().stream()
                .allMatch(each ->
                    each.verdict() != null
                        && each.verdict().isUp()
                        && each.largest() == each.verdict().mtu());
        var _ =
            wake.tryAcquire((steady ? INTERVAL : QUICK_INTERVAL).toMillis(), TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException closed) {
      Thread.currentThread().interrupt();
    }
  }

  private SortedMap<String, Probed> probe(NetworkPlan current) {
    Map<NetworkPeer, Integer> limits = new HashMap<>();
    current.peers().forEach(peer -> limits.put(peer, limitOf(peer)));
    List<Pinger.Echo> echoes = new ArrayList<>();
    limits.forEach((peer, limit) -> {
      Probed last = probed.get(peer.node());
      Stream<Integer> smaller =
          last != null && last.largest() == limit
              ? Stream.empty()
              : Stream.concat(SIZES.stream().filter(size -> size < limit), Stream.of(TINY));
      Stream.concat(Stream.of(limit), smaller)
          .forEach(size -> echoes.add(new Pinger.Echo(peer.addresses().probe(), size)));
    });
    Map<String, List<Map.Entry<Pinger.Echo, Duration>>> answers = Map.of();
    Map<String, WireGuardDevice.LivePeer> live = Map.of();
    try (Pinger pinger = new Pinger()) {
      answers =
          pinger.ping(current.addresses().probe(), echoes, TIMEOUT).entrySet().stream()
              .collect(Collectors.groupingBy(each -> each.getKey().address()));
      live = answers.size() < limits.size() ? device.peers() : live;
    } catch (IOException | RuntimeException e) {
      LOG.debug("cannot probe the tunnels: {}", Failures.reason(e));
    }
    SortedMap<String, Probed> next = new TreeMap<>();
    for (NetworkPeer peer : current.peers()) {
      next.put(
          peer.node(),
          judge(
              peer,
              answers.getOrDefault(peer.addresses().probe(), List.of()),
              live.get(peer.key())));
    }
    return next;
  }

  private Probed judge(
      NetworkPeer peer,
      List<Map.Entry<Pinger.Echo, Duration>> answers,
      WireGuardDevice.@Nullable LivePeer live) {
    long now = System.nanoTime();
    Probed last =
        Optional.ofNullable(probed.get(peer.node()))
            .filter(each -> Objects.equals(each.peer().via(), peer.via()))
            .orElse(new Probed(peer, null, now, 0, null));
    int largest = answers.stream().mapToInt(each -> each.getKey().size()).max().orElse(0);
    Duration roundTrip =
        answers.stream().map(Map.Entry::getValue).min(Comparator.naturalOrder()).orElse(null);
    NetworkPath verdict = last.verdict();
    if (largest > TINY) {
      // One lost packet does not lower the MTU.
      boolean doubtful = verdict != null && largest < verdict.mtu() && largest != last.largest();
      return new Probed(
          peer,
          doubtful
              ? verdict
              : new NetworkPath(peer.node(), peer.via(), NetworkPath.State.UP, largest),
          now,
          largest,
          roundTrip);
    }
    if (now - last.answeredAt() > DEAD_AFTER.toNanos()) {
      // A handshake from before the silence proves nothing.
      boolean shaken =
          live != null
              && live.handshakeSeconds() != null
              && live.handshakeSeconds() + 2 < Duration.ofNanos(now - last.answeredAt()).toSeconds()
              && live.hasSession();
      NetworkPath.State state =
          largest == TINY
              ? NetworkPath.State.NARROW
              : shaken ? NetworkPath.State.FILTERED : NetworkPath.State.NO_HANDSHAKE;
      verdict = new NetworkPath(peer.node(), peer.via(), state, 0);
    }
    return new Probed(peer, verdict, last.answeredAt(), largest, roundTrip);
  }

  /** Larger packets would pass as fragments, which is slow. */
  private int limitOf(NetworkPeer peer) {
    if (peer.via() != null) {
      return WireGuardDevice.MTU - WireGuardDevice.OVERHEAD;
    }
    try {
      InetAddress endpoint = endpoints.of(peer.endpoint()).orElse(null);
      NetworkInterface link =
          endpoint == null
              ? null
              : NetworkInterface.getByInetAddress(
                  InboundAddressFinder.receiving(endpoint.getHostAddress()));
      return link == null
          ? WireGuardDevice.MTU
          : Math.clamp(
              (link.getMTU() - WireGuardDevice.OVERHEAD) & ~1,
              SIZES.getLast(),
              WireGuardDevice.MTU);
    } catch (IOException | UncheckedIOException noRoute) {
      return WireGuardDevice.MTU;
    }
  }
}
