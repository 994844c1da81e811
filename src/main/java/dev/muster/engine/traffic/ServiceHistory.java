package dev.muster.engine.traffic;

import static java.util.function.Predicate.not;

import dev.muster.engine.disk.TrafficBaseline;
import dev.muster.engine.runtime.ProxyCounters;
import dev.muster.model.Problem;
import dev.muster.model.plan.Release;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.spec.ErrorLimits;
import dev.muster.model.traffic.ErrorRule;
import dev.muster.model.traffic.RequestCounts;
import dev.muster.model.traffic.RevisionTraffic;
import dev.muster.model.traffic.ServiceTraffic;
import dev.muster.model.traffic.TrafficWindow;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * One service's requests on this node, split at its last release. Only the engine's loop uses it.
 */
final class ServiceHistory {
  private record Sample(long time, TrafficWindow counts) {}

  /**
   * What one revision's counters have gained since they were last read.
   *
   * @param unanswered those of the errors that got no answer
   * @param draining the requests that are open on its replicas that get no more
   * @param pageErrors by page
   * @param pages the counters themselves
   */
  record Reading(
      RequestCounts counts,
      long unanswered,
      long draining,
      Map<Long, Long> pageErrors,
      List<ProxyCounters.Page> pages) {}

  private final String service;
  private final RecentRequests baseline = new RecentRequests();
  private final RetryBurstAllowance allowance = new RetryBurstAllowance();
  private final Deque<Sample> samples = new ArrayDeque<>();
  private final Map<String, FailingUrls> broken = new HashMap<>();
  private final SortedMap<String, RequestCounts> totals = new TreeMap<>();
  private final SortedSet<Long> brokenBefore = new TreeSet<>();

  /** The baseline of the next release. */
  private RecentRequests sinceRelease = new RecentRequests();

  private int release;
  private String revision;
  private ServiceTraffic.Change change;
  private ErrorLimits limits = ErrorLimits.DEFAULT;
  private @Nullable Integer percent;
  private TrafficWindow step = TrafficWindow.NONE;
  private boolean oldServes;
  private @Nullable Problem failure;

  ServiceHistory(TrafficBaseline stored, long now) {
    service = stored.service();
    release = stored.release();
    revision = stored.revision();
    change = stored.change();
    baseline.add(now, stored.counts());
    brokenBefore.addAll(stored.brokenPages());
  }

  /**
   * Takes the current order. Returns whether the baseline has to be stored.
   *
   * @param serving the revisions that get requests
   */
  boolean follow(ServicePlan plan, Release ordered, Set<String> serving) {
    boolean begins = ordered.deployment() != release || !plan.revision().equals(revision);
    if (begins) {
      begin(ordered.deployment(), plan.revision(), serving);
    }
    limits = plan.spec().update().errorLimits();
    if (!Objects.equals(percent, ordered.canaries().get(service))) {
      percent = ordered.canaries().get(service);
      step = TrafficWindow.NONE;
    }
    boolean oldServed = oldServes;
    oldServes = serving.stream().anyMatch(not(revision::equals));
    if (oldServes) {
      change = ServiceTraffic.Change.REVISED;
    }
    return begins || (oldServed && !oldServes);
  }

  /** {@code first} readings cover an unknown time, so they count only towards a baseline. */
  void add(Map<String, Reading> byRevision, boolean first, long now) {
    byRevision.forEach((its, reading) -> {
      broken.computeIfAbsent(its, _ -> new FailingUrls()).update(reading.pages());
      totals.merge(its, reading.counts(), RequestCounts::plus);
      (its.equals(revision) ? sinceRelease : baseline).add(now, reading.counts());
      if (!its.equals(revision)) {
        allowance.expect(reading.draining(), now);
      }
    });
    Set<Long> excused = failedBefore();
    TrafficWindow gained = TrafficWindow.NONE;
    for (Map.Entry<String, Reading> each :
        first ? Set.<Map.Entry<String, Reading>>of() : byRevision.entrySet()) {
      Reading reading = each.getValue();
      RequestCounts counts =
          reading
              .counts()
              .withoutErrors(
                  reading.pageErrors().entrySet().stream()
                      .filter(page -> excused.contains(page.getKey()))
                      .mapToLong(Map.Entry::getValue)
                      .sum());
      gained =
          gained.plus(
              each.getKey().equals(revision)
                  ? new TrafficWindow(
                      counts.withoutErrors(allowance.excuse(reading.unanswered(), now)),
                      RequestCounts.NONE)
                  : new TrafficWindow(RequestCounts.NONE, reading.counts()));
    }
    samples.removeIf(old -> now - old.time() >= TrafficWindow.LENGTHS.getLast().toMillis());
    if (!gained.equals(TrafficWindow.NONE)) {
      samples.add(new Sample(now, gained));
      step = step.plus(gained);
    }
    // The engine does not know how providers are. The old replicas depend on the same ones.
    if (failure == null && oldServes && release != 0) {
      ErrorRule rule = new ErrorRule(limits, baseline.sum());
      failure =
          rule.evidenceSideBySide(windows(now))
              .map(found -> rule.problem(service, found))
              .orElse(null);
    }
  }

  /** It lasts until the next release. */
  Optional<Problem> failure() {
    return Optional.ofNullable(failure);
  }

  boolean isComparing() {
    return oldServes;
  }

  ServiceTraffic report(long now) {
    List<RevisionTraffic> revisions =
        totals.entrySet().stream()
            .filter(each -> each.getValue().requests() > 0)
            .map(each -> RevisionTraffic.of(service, each.getKey(), each.getValue().clamped()))
            .toList();
    return new ServiceTraffic(
        service,
        change,
        limits,
        oldServes,
        windows(now),
        baseline.sum(),
        percent,
        step.clamped(),
        revisions);
  }

  TrafficBaseline toStore() {
    return new TrafficBaseline(service, release, revision, change, baseline.sum(), failedBefore());
  }

  private void begin(int deployment, String next, Set<String> serving) {
    Set<String> known = new HashSet<>(serving);
    known.add(revision);
    broken.keySet().retainAll(known);
    // The requests of a release that was rolled back stay out of the next release's baseline.
    if (deployment != 0) {
      baseline.takeOver(sinceRelease);
      brokenBefore.clear();
      brokenBefore.addAll(
          next.equals(revision) && serving.stream().allMatch(next::equals)
              ? broken.getOrDefault(next, new FailingUrls()).all()
              : Set.of());
    } else {
      known.add(next);
    }
    totals.keySet().retainAll(known);
    change =
        next.equals(revision) ? ServiceTraffic.Change.UNCHANGED : ServiceTraffic.Change.REVISED;
    release = deployment;
    revision = next;
    sinceRelease = new RecentRequests();
    samples.clear();
    step = TrafficWindow.NONE;
    failure = null;
  }

  private SortedSet<Long> failedBefore() {
    SortedSet<Long> pages = new TreeSet<>(brokenBefore);
    broken.forEach((its, each) -> pages.addAll(its.equals(revision) ? Set.of() : each.all()));
    return pages;
  }

  /**
   * Each begins at the new revision's first request in it, so that both sides cover the same time.
   */
  private List<TrafficWindow> windows(long now) {
    return TrafficWindow.LENGTHS.stream()
        .map(length ->
            samples.stream()
                .dropWhile(each ->
                    now - each.time() >= length.toMillis()
                        || each.counts().current().requests() <= 0)
                .map(Sample::counts)
                .reduce(TrafficWindow.NONE, TrafficWindow::plus)
                .clamped())
        .toList();
  }
}
