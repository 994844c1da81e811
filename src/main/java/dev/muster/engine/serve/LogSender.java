package dev.muster.engine.serve;

import static java.util.Objects.requireNonNullElse;

import dev.muster.engine.runtime.KeptLogs;
import dev.muster.engine.runtime.NodeRuntimes;
import dev.muster.engine.runtime.ReplicaInstance;
import dev.muster.model.ProblemException;
import dev.muster.model.StreamPart;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.plan.NodeCallRequest;
import dev.muster.model.report.LogLine;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Sends the log lines of an assignment's replicas, following them through restarts and updates. */
final class LogSender {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  private final NodeRuntimes runtimes;
  private final NodeCallRequest.Logs request;
  private final Consumer<StreamPart> sink;
  private final LogFilter filter;
  private final Map<String, Follower> followers = new HashMap<>();

  LogSender(NodeRuntimes runtimes, NodeCallRequest.Logs request, Consumer<StreamPart> sink) {
    this.runtimes = runtimes;
    this.request = request;
    this.sink = sink;
    this.filter = new LogFilter(request.query());
  }

  /** Returns how many replicas there were. When following, it ends only by an interrupt. */
  int send() {
    if (!request.query().follow()) {
      return sendAll(true);
    }
    if (request.query().since() != null) {
      sendAll(false);
    }
    try {
      for (boolean first = true; true; first = false) {
        follow(first);
        Thread.sleep(POLL_INTERVAL);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return followers.size();
    } finally {
      followers.values().forEach(follower -> follower.thread.interrupt());
    }
  }

  /**
   * Each slot's kept logs come before those of the replicas that it has now, and {@code tail}
   * counts over both.
   */
  private int sendAll(boolean withPresent) {
    LogQuery query = request.query();
    List<KeptLogs.Log> logs =
        new ArrayList<>(runtimes.logs().of(request.owner(), runtimes.instancesOf(request.owner())));
    logs.removeIf(log -> !isAsked(log.service(), log.revision()));
    LogQuery direct = new LogQuery(query.filters() ? null : query.tail(), query.since(), false);
    for (ReplicaInstance each : withPresent ? instances() : List.<ReplicaInstance>of()) {
      logs.add(
          new KeptLogs.Log(
              each.service(),
              each.slot(),
              each.revision(),
              lines -> runtimes.of(each.runtime()).logs(each, direct, lines)));
    }
    logs.stream()
        .collect(
            Collectors.groupingBy(
                log -> List.of(log.service(), log.slot()), LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(this::sendSlot);
    return logs.size();
  }

  private void sendSlot(List<KeptLogs.Log> logs) {
    Integer tail = request.query().tail();
    String replica = nameOf(logs.getFirst().service(), logs.getFirst().slot());
    try (LogBatcher batcher =
        new LogBatcher(
            request.owner().node(), logs.getFirst().service(), logs.getFirst().slot(), sink)) {
      if (tail == null) {
        logs.forEach(log -> log.lines().accept(matching(replica, batcher)));
        return;
      }
      Deque<LogLine> last = new ArrayDeque<>();
      for (KeptLogs.Log log : logs.reversed()) {
        int wanted = tail - last.size();
        Deque<LogLine> own = new ArrayDeque<>();
        if (wanted > 0) {
          log.lines()
              .accept(
                  matching(
                      replica,
                      line -> {
                        own.add(line);
                        if (own.size() > wanted) {
                          own.removeFirst();
                        }
                      }));
        }
        own.reversed().forEach(last::addFirst);
      }
      last.forEach(batcher);
    }
  }

  private String nameOf(String service, int slot) {
    return request.owner().node() + " " + service + "." + slot;
  }

  private Consumer<LogLine> matching(String replica, Consumer<LogLine> lines) {
    return line -> {
      if (filter.matches(replica, line)) {
        lines.accept(line);
      }
    };
  }

  private boolean isAsked(String service, String revision) {
    return (request.services().isEmpty() || request.services().contains(service))
        && filter.hasRevision(service, revision);
  }

  private void follow(boolean first) {
    for (ReplicaInstance instance : instances()) {
      Follower last = followers.get(instance.id());
      if (last == null) {
        LogQuery query = first ? request.query() : new LogQuery(null, null, true);
        followers.put(instance.id(), new Follower(instance, query));
      } else if (!last.run.equals(instance.run()) && !last.thread.isAlive()) {
        followers.put(
            instance.id(), new Follower(instance, new LogQuery(null, last.readUpTo, true)));
      }
    }
  }

  private List<ReplicaInstance> instances() {
    return runtimes.instancesOf(request.owner()).stream()
        .filter(each -> isAsked(each.service(), each.revision()))
        .toList();
  }

  private void read(ReplicaInstance instance, LogQuery query, Consumer<LogLine> seen) {
    try (LogBatcher batcher =
        new LogBatcher(request.owner().node(), instance.service(), instance.slot(), sink)) {
      runtimes
          .of(instance.runtime())
          .logs(
              instance,
              query,
              seen.andThen(matching(nameOf(instance.service(), instance.slot()), batcher)));
    }
  }

  /** Reads one run of one instance. */
  private final class Follower {
    final String run;
    final Thread thread;
    volatile Instant readUpTo;

    Follower(ReplicaInstance instance, LogQuery query) {
      run = instance.run();
      readUpTo = requireNonNullElse(query.since(), Instant.now());
      thread = Thread.startVirtualThread(() -> follow(instance, query));
    }

    private void follow(ReplicaInstance instance, LogQuery query) {
      try {
        read(
            instance,
            query,
            line -> readUpTo = requireNonNullElse(line.time(), Instant.now()).plusNanos(1));
      } catch (ProblemException e) {
        // The replica was removed, or the reader has gone. The polling loop handles both.
      }
    }
  }
}
