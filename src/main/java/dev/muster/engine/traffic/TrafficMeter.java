package dev.muster.engine.traffic;

import dev.muster.engine.disk.EngineDisk;
import dev.muster.engine.disk.TrafficBaseline;
import dev.muster.engine.reconcile.ReplicaKey;
import dev.muster.engine.runtime.FrontedPort;
import dev.muster.engine.runtime.PortProxy;
import dev.muster.engine.runtime.ProxyCounters;
import dev.muster.engine.runtime.ProxyListener;
import dev.muster.link.Message;
import dev.muster.link.Uplink;
import dev.muster.model.ClockReading;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.Release;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.traffic.AssignmentTraffic;
import dev.muster.model.traffic.RequestCounts;
import dev.muster.model.traffic.ServiceTraffic;
import dev.muster.support.Failures;
import dev.muster.support.PolledTask;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one assignment's counters from HAProxy, off the loop, and reports them. */
public final class TrafficMeter {
  private static final Logger LOG = LoggerFactory.getLogger(TrafficMeter.class);
  private static final long COMPARING_MILLIS = 500;
  private static final long WATCHING_MILLIS = 1_000;
  private static final long RESTING_MILLIS = 10_000;

  /**
   * How long counters are read often after a release: enough for its waves and a usual probation.
   */
  private static final long WATCHED_MILLIS = 15 * 60_000;

  /** Reports are repeated, because a controller loses them when it restarts. */
  private static final long REPEAT_MILLIS = 30_000;

  /** What a meter needs of its engine. */
  public record Tools(
      PortProxy proxy,
      EngineDisk disk,
      Uplink link,
      BiConsumer<ModuleId, RequestCounts> counted,
      Executor executor,
      Runnable wake) {}

  private final ResourceOwner owner;
  private final Tools tools;
  private final SortedMap<String, ServiceHistory> services = new TreeMap<>();
  private final CounterDifferences differences = new CounterDifferences();
  private List<FrontedPort> ports = List.of();
  private @Nullable PolledTask<Optional<ProxyCounters>> reading;
  private List<ServiceTraffic> sent = List.of();
  private boolean first;
  private int release;
  private long watchedUntil;
  private long readAt = Long.MIN_VALUE;
  private long sentAt;

  public TrafficMeter(ResourceOwner owner, Tools tools, long now) {
    this.owner = owner;
    this.tools = tools;
    first = !tools.proxy().listeners(owner).isEmpty();
    tools
        .disk()
        .baselines(owner)
        .forEach(stored -> services.put(stored.service(), new ServiceHistory(stored, now)));
  }

  /** Takes the order and the last reading. Returns, by service, why its new revision has failed. */
  public SortedMap<String, Problem> failures(Order order, long now) {
    follow(order, now);
    if (reading != null && reading.result().isPresent()) {
      reading.result().orElseThrow().ifPresent(counters -> take(counters, now));
      reading = null;
    }
    SortedMap<String, Problem> failures = new TreeMap<>();
    services.forEach(
        (name, history) -> history.failure().ifPresent(why -> failures.put(name, why)));
    return failures;
  }

  /** Starts a reading if one is due, and returns when to call again. Null keeps the last ports. */
  public long step(Order order, @Nullable List<FrontedPort> wanted, long now) {
    if (wanted != null) {
      ports =
          wanted.stream().filter(port -> port.listener().mode() != ProxyListener.Mode.TCP).toList();
      differences.know(backends());
      follow(order, now);
    }
    if (reading != null || ports.isEmpty()) {
      return ClockReading.NEVER;
    }
    long every =
        services.values().stream().anyMatch(ServiceHistory::isComparing)
            ? COMPARING_MILLIS
            : now < watchedUntil ? WATCHING_MILLIS : RESTING_MILLIS;
    // Readings are aligned to the interval, so that one pass starts all of a node's.
    long due = (Math.floorDiv(readAt, every) + 1) * every;
    if (readAt != Long.MIN_VALUE && now < due) {
      return due;
    }
    readAt = now;
    reading = PolledTask.start(tools.executor(), this::read, tools.wake());
    return ClockReading.NEVER;
  }

  private void follow(Order order, long now) {
    Release ordered = order.lastRelease();
    if (ordered.deployment() != release) {
      release = ordered.deployment();
      watchedUntil = now + WATCHED_MILLIS;
    }
    boolean changed = services.keySet().retainAll(order.services().keySet());
    for (ServicePlan plan : order.services().values()) {
      if (!services.containsKey(plan.name())
          && ports.stream().anyMatch(port -> port.service().equals(plan.name()))) {
        services.put(
            plan.name(),
            new ServiceHistory(
                new TrafficBaseline(
                    plan.name(),
                    release,
                    plan.revision(),
                    ServiceTraffic.Change.ADDED,
                    RequestCounts.NONE,
                    new TreeSet<>()),
                now));
        changed = true;
      }
      ServiceHistory history = services.get(plan.name());
      changed |= history != null && history.follow(plan, ordered, serving(plan.name()));
    }
    if (changed) {
      try {
        tools
            .disk()
            .saveBaselines(owner, services.values().stream().map(ServiceHistory::toStore).toList());
      } catch (IOException e) {
        LOG.warn("cannot store the request counts of {}: {}", owner.module(), Failures.reason(e));
      }
    }
  }

  private void take(ProxyCounters counters, long now) {
    services.forEach((name, history) -> {
      Map<String, ServiceHistory.Reading> gained = differences.of(name, counters);
      history.add(gained, first, now);
      // A first reading has all that HAProxy counted before this engine started.
      if (!first) {
        gained.values().forEach(each -> tools.counted().accept(owner.module(), each.counts()));
      }
    });
    differences.moveOn(counters, backends());
    first = false;
    List<ServiceTraffic> reports =
        services.values().stream()
            .map(each -> each.report(now))
            .filter(each -> !each.revisions().isEmpty())
            .toList();
    if (!reports.equals(sent) || (!reports.isEmpty() && now - sentAt >= REPEAT_MILLIS)) {
      sent = reports;
      sentAt = now;
      tools.link().send(new Message.Traffic(new AssignmentTraffic(owner, release, now, reports)));
    }
  }

  private Optional<ProxyCounters> read() {
    try {
      return Optional.of(tools.proxy().counters(owner));
    } catch (RuntimeException e) {
      // The process has just ended. If it stays away, its ports raise a condition.
      LOG.debug("cannot read the request counts of {}", owner.module(), e);
      return Optional.empty();
    }
  }

  private List<FrontedPort.Backend> backends() {
    return ports.stream().flatMap(port -> port.backends().stream()).toList();
  }

  private Set<String> serving(String service) {
    return backends().stream()
        .filter(backend -> backend.role() == FrontedPort.Role.SERVE)
        .map(backend -> ReplicaKey.of(backend.instance()))
        .filter(key -> key.service().equals(service))
        .map(ReplicaKey::revision)
        .collect(Collectors.toSet());
  }
}
