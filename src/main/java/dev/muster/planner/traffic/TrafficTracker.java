package dev.muster.planner.traffic;

import dev.muster.model.Problem;
import dev.muster.model.report.Health;
import dev.muster.model.state.CanaryProgress;
import dev.muster.model.state.Installation;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.traffic.ErrorRule;
import dev.muster.model.traffic.ServiceTraffic;
import dev.muster.model.traffic.TrafficWindow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Follows the requests of one release, at its gate and on probation. Times are on one controller's
 * clock.
 *
 * @param troubledAt when a provider or the module's data was last unwell, or another change under
 *     way
 * @param unwellAt by service, when one of its replicas was last starting or unhealthy
 * @param suspectSince by service, since when its errors have been clearly too many
 * @param failures the verdict; empty while there is none
 */
public record TrafficTracker(
    int deployment,
    long since,
    long troubledAt,
    SortedMap<String, Long> unwellAt,
    SortedMap<String, Long> suspectSince,
    List<Problem> failures) {

  /** Long enough ago that every window begins after it. */
  private static final long LONG_AGO_MILLIS = 3_600_000;

  /** With no old replica to compare with, a short outage of something else is no verdict. */
  private static final long PROBATION_LAG_MILLIS = 10_000;

  /** An unchanged service also fails while another, with no health check, is still starting. */
  private static final long UNCHANGED_RECOVERY_MILLIS = 120_000;

  /**
   * What the controller knows of the module now.
   *
   * @param installation with the release's inputs
   * @param disturbed whether a later change is under way, or has stopped a service
   */
  public record Situation(
      Installation installation,
      boolean onProbation,
      boolean disturbed,
      List<ReceivedTraffic> reports,
      NodeStatesSnapshot fleet) {}

  public static TrafficTracker of(int deployment, long now) {
    return new TrafficTracker(
        deployment, now, now - LONG_AGO_MILLIS, new TreeMap<>(), new TreeMap<>(), List.of());
  }

  public TrafficTracker next(Situation situation, long now) {
    Installation installation = situation.installation();
    long troubled =
        situation.disturbed() || ExternalFailures.affects(installation, situation.fleet())
            ? now
            : troubledAt;
    SortedMap<String, Long> unwell = new TreeMap<>(unwellAt);
    for (ExternalFailures.Seen seen : ExternalFailures.replicas(installation, situation.fleet())) {
      Health health = seen.replica().health();
      unwell.merge(
          seen.replica().service(),
          health == Health.STARTING || health == Health.UNHEALTHY ? now : now - LONG_AGO_MILLIS,
          Math::max);
    }
    long lag =
        unwell.size() > 1 || installation.inputs().wired().all().findAny().isPresent()
            ? ExternalFailures.LAG_MILLIS
            : situation.onProbation() ? PROBATION_LAG_MILLIS : 0;
    long calm = now - troubled - ExternalFailures.RECOVERY_MILLIS;
    SortedMap<String, Long> suspects = new TreeMap<>();
    List<Problem> found = new ArrayList<>();
    ServiceRequestTotals.byService(situation.reports(), deployment, now)
        .forEach((service, traffic) -> {
          ErrorRule rule = traffic.rule();
          Optional<TrafficWindow> evidence = rule.evidenceSideBySide(traffic.sideBySide(calm));
          if (evidence.isEmpty()) {
            evidence =
                rule.evidence(
                    traffic.windows(Math.min(calm, calmOf(service, traffic, unwell, now))));
            evidence.ifPresent(_ -> suspects.put(service, suspectSince.getOrDefault(service, now)));
            evidence = evidence.filter(_ -> now - suspects.getOrDefault(service, now) >= lag);
          }
          evidence.ifPresent(window -> found.add(rule.problem(service, window)));
        });
    return new TrafficTracker(deployment, since, troubled, unwell, suspects, found);
  }

  /**
   * The canaries after {@code elapsed} more. A step's time stands still while its errors could have
   * another cause.
   */
  public CanaryProgress advance(
      CanaryProgress canary, List<ReceivedTraffic> reports, Duration elapsed, long now) {
    SortedMap<String, ServiceRequestTotals> traffic =
        ServiceRequestTotals.byService(reports, deployment, now);
    SortedMap<String, CanaryProgress.Step> steps = new TreeMap<>(canary.steps());
    steps.replaceAll((service, step) -> {
      if (step.outcome() == CanaryProgress.Outcome.PASSED || troubledAt == now) {
        return step;
      }
      if (step.served().plus(elapsed).compareTo(step.policy().each()) < 0) {
        return step.withServed(step.served().plus(elapsed));
      }
      ServiceRequestTotals counted = traffic.get(service);
      return counted != null
              && !suspectSince.containsKey(service)
              && counted.rule().isGood(counted.step(step.percent()))
          ? step.passed()
          : step.withServed(step.policy().each())
              .withOutcome(CanaryProgress.Outcome.TOO_LITTLE_TRAFFIC);
    });
    return canary.withSteps(steps);
  }

  /** For how long no other service of the module can have caused its errors. */
  private long calmOf(
      String service, ServiceRequestTotals traffic, SortedMap<String, Long> unwell, long now) {
    long others =
        unwell.entrySet().stream()
            .filter(each -> !each.getKey().equals(service))
            .mapToLong(Map.Entry::getValue)
            .max()
            .orElse(now - LONG_AGO_MILLIS);
    if (traffic.has(ServiceTraffic.Change.REVISED)) {
      return now - others - ExternalFailures.RECOVERY_MILLIS;
    }
    return traffic.has(ServiceTraffic.Change.UNCHANGED)
        ? now - Math.max(others, since) - UNCHANGED_RECOVERY_MILLIS
        : 0;
  }
}
