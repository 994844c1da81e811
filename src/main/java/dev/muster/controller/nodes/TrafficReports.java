package dev.muster.controller.nodes;

import dev.muster.model.ModuleId;
import dev.muster.model.state.Installation;
import dev.muster.model.traffic.AssignmentTraffic;
import dev.muster.model.traffic.RevisionTraffic;
import dev.muster.planner.traffic.ReceivedTraffic;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The newest request counts of each assignment. They change each second, so they are not stored.
 */
public final class TrafficReports {
  /**
   * Within this time, a report with an earlier time was overtaken. After it, the engine has
   * restarted.
   */
  private static final long REORDERED_MILLIS = 5_000;

  /** An engine repeats its counts twice a minute. */
  private static final long KEPT_MILLIS = 100_000;

  private final Map<ModuleId, SortedMap<String, ReceivedTraffic>> byModule = new HashMap<>();
  private long sweptAt;

  synchronized void add(AssignmentTraffic traffic, long now) {
    byModule
        .computeIfAbsent(traffic.owner().module(), _ -> new TreeMap<>())
        .merge(
            traffic.owner().node(),
            new ReceivedTraffic(traffic, now),
            (old, next) ->
                old.traffic().time() > traffic.time() && now - old.at() < REORDERED_MILLIS
                    ? old
                    : next);
  }

  synchronized void forgetOld(long now) {
    if (now - sweptAt >= REORDERED_MILLIS) {
      sweptAt = now;
      byModule
          .values()
          .forEach(byNode -> byNode.values().removeIf(each -> now - each.at() > KEPT_MILLIS));
      byModule.values().removeIf(Map::isEmpty);
    }
  }

  public synchronized boolean has(ModuleId module) {
    return byModule.containsKey(module);
  }

  public synchronized List<ReceivedTraffic> of(Installation installation) {
    return byModule
        .getOrDefault(installation.module(), Collections.emptySortedMap())
        .values()
        .stream()
        .filter(each -> each.traffic().owner().installation().equals(installation.id()))
        .toList();
  }

  /** By node. */
  public Map<String, List<RevisionTraffic>> revisions(Installation installation) {
    return of(installation).stream()
        .map(ReceivedTraffic::traffic)
        .collect(
            Collectors.toMap(
                each -> each.owner().node(),
                each ->
                    each.services().stream()
                        .flatMap(service -> service.revisions().stream())
                        .toList()));
  }
}
