package dev.muster.planner.traffic;

import dev.muster.model.traffic.ErrorRule;
import dev.muster.model.traffic.RequestCounts;
import dev.muster.model.traffic.ServiceTraffic;
import dev.muster.model.traffic.TrafficWindow;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** One service's requests under one release, summed over the nodes. */
final class ServiceRequestTotals {
  /** A node at rest reports every 10 s, while its counts change. */
  private static final long FRESH_MILLIS = 12_000;

  private final List<ServiceTraffic> released = new ArrayList<>();
  private final List<ServiceTraffic> fresh = new ArrayList<>();
  private RequestCounts baseline = RequestCounts.NONE;

  static SortedMap<String, ServiceRequestTotals> byService(
      List<ReceivedTraffic> reports, int deployment, long now) {
    SortedMap<String, ServiceRequestTotals> all = new TreeMap<>();
    for (ReceivedTraffic report : reports) {
      for (ServiceTraffic service : report.traffic().services()) {
        all.computeIfAbsent(service.service(), _ -> new ServiceRequestTotals())
            .add(
                service,
                report.traffic().release() >= deployment,
                now - report.at() <= FRESH_MILLIS);
      }
    }
    all.values().removeIf(each -> each.released.isEmpty());
    return all;
  }

  ErrorRule rule() {
    return new ErrorRule(released.getFirst().limits(), baseline);
  }

  boolean has(ServiceTraffic.Change change) {
    return released.stream().anyMatch(each -> each.change() == change);
  }

  /** The windows that are no longer than {@code millis}. */
  List<TrafficWindow> windows(long millis) {
    return sum(fresh, millis);
  }

  /** The same, of the nodes where the old revision still serves. */
  List<TrafficWindow> sideBySide(long millis) {
    return sum(fresh.stream().filter(ServiceTraffic::oldServes).toList(), millis);
  }

  TrafficWindow step(int percent) {
    return released.stream()
        .filter(each -> Objects.equals(each.percent(), percent))
        .map(ServiceTraffic::step)
        .reduce(TrafficWindow.NONE, TrafficWindow::plus);
  }

  /** All that a node has from before its wave is the old revision's. */
  private void add(ServiceTraffic service, boolean hasRelease, boolean isFresh) {
    baseline =
        baseline.plus(hasRelease ? service.baseline() : service.windows().getLast().current());
    if (hasRelease) {
      released.add(service);
    }
    if (hasRelease && isFresh) {
      fresh.add(service);
    }
  }

  private static List<TrafficWindow> sum(List<ServiceTraffic> parts, long millis) {
    return IntStream.range(0, TrafficWindow.LENGTHS.size())
        .filter(index -> TrafficWindow.LENGTHS.get(index).toMillis() <= millis)
        .mapToObj(index ->
            parts.stream()
                .map(each -> each.windows().get(index))
                .reduce(TrafficWindow.NONE, TrafficWindow::plus))
        .toList();
  }
}
