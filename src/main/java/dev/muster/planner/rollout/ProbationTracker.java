package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.PROBATION_FAILED;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.muster.model.ClockReading;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.report.Health;
import dev.muster.model.report.ReplicaHealth;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.Probation;
import dev.muster.planner.traffic.ExternalFailures;
import dev.muster.planner.traffic.ExternalFailures.Seen;
import dev.muster.planner.workload.ModulePlanningContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Tracks a module on probation. Times are on one controller's clock, so they restart on failover.
 *
 * @param illSince by node and replica
 * @param runs by node and replica, as last seen
 * @param excusedUntil until when failures are ignored, after a problem with a provider or the data,
 *     or a stop from outside
 * @param suspectSince since when some replica has been past a limit
 * @param suspects those that have been past one for long enough to be judged
 * @param quiet whether replicas were seen and all was well, so that only news can change that
 */
public record ProbationTracker(
    Probation probation,
    long seenAt,
    SortedMap<String, Long> illSince,
    SortedMap<String, Run> runs,
    long excusedUntil,
    long suspectSince,
    List<Suspect> suspects,
    boolean quiet) {
  private static final int MOST_CRASHES = 3;
  private static final long UNHEALTHY_MILLIS = 30_000;

  /** A replica that is past a limit, and what it did. */
  public record Suspect(String node, ReplicaHealth replica, String offence) {}

  /** One start of a replica, and how often it had crashed by then. */
  public record Run(String id, int crashes) {}

  public static ProbationTracker of(Probation probation, long now) {
    return new ProbationTracker(
        probation,
        now,
        new TreeMap<>(),
        new TreeMap<>(),
        Long.MIN_VALUE,
        ClockReading.NEVER,
        List.of(),
        false);
  }

  /** Starts probation for a passed deployment. If no revision changed, an earlier one continues. */
  public static Optional<Probation> begin(
      ModuleState state, Deployment passed, ModulePlanningContext context) {
    DeploymentProgressState attempt = passed.started();
    List<Order> orders =
        state.running().stream()
            .map(Assignment::order)
            .filter(order -> !order.services().isEmpty())
            .toList();
    boolean renews =
        !attempt.touched().isEmpty()
            && passed.transfer().isEmpty()
            && !orders.isEmpty()
            && state.installation().hold() == null
            && !(passed.onlyMoves() && attempt.fallback().version() == attempt.inputs().version())
            && (Collections.disjoint(
                    attempt.fallback().placement().nodes(), attempt.inputs().placement().nodes())
                || orders.stream()
                    .anyMatch(order -> isRevised(order, attempt.fallback(), context)));
    return renews
        ? Optional.of(
            new Probation(
                state.id(),
                passed.number(),
                Duration.ZERO,
                state.installation().deployments(),
                restarts(ExternalFailures.replicas(state.installation(), context.fleet()))))
        : Optional.empty();
  }

  /** With {@code busy}, another deployment is under way, whose own gate judges the replicas. */
  public ProbationTracker next(
      Installation installation, boolean busy, NodeStatesSnapshot fleet, long now) {
    List<Seen> seen = ExternalFailures.replicas(installation, fleet);
    Probation later =
        probation.after(
            Duration.ofMillis(
                seen.isEmpty() || ClockReading.isStall(now - seenAt) ? 0 : now - seenAt));
    SortedMap<String, Run> latest = new TreeMap<>(runs);
    seen.stream()
        .filter(each -> !requireNonNullElse(each.replica().run(), "").isEmpty())
        .forEach(each ->
            latest.put(
                each.key(),
                new Run(requireNonNull(each.replica().run()), each.replica().crashCount())));
    boolean interrupted =
        seen.stream().anyMatch(each -> each.replica().stoppedFromOutside())
            || (!busy
                && later.countedAt() == installation.deployments()
                && isRestartedWithoutCrash(latest));
    long excused =
        interrupted || ExternalFailures.affects(installation, fleet)
            ? now + ExternalFailures.RECOVERY_MILLIS
            : excusedUntil;
    if (busy || now < excused || later.countedAt() != installation.deployments()) {
      SortedMap<String, Integer> baseline = new TreeMap<>(later.restarts());
      baseline.putAll(restarts(seen));
      return new ProbationTracker(
          later.counting(busy ? 0 : installation.deployments(), baseline),
          now,
          new TreeMap<>(),
          latest,
          excused,
          ClockReading.NEVER,
          List.of(),
          false);
    }
    SortedMap<String, Long> unhealthy = new TreeMap<>();
    List<Suspect> found = new ArrayList<>();
    for (Seen each : seen) {
      ReplicaHealth replica = each.replica();
      // A recovered replica is still reported unhealthy for a while, which does not count.
      if (replica.health() == Health.UNHEALTHY && replica.healthyFor() == null) {
        unhealthy.put(each.key(), illSince.getOrDefault(each.key(), now));
      }
      int crashes = replica.crashCount() - later.restarts().getOrDefault(each.key(), 0);
      if (crashes >= MOST_CRASHES) {
        found.add(new Suspect(each.node(), replica, "crashed " + crashes + " times"));
      } else if (now - unhealthy.getOrDefault(each.key(), now) >= UNHEALTHY_MILLIS) {
        found.add(
            new Suspect(
                each.node(),
                replica,
                "was unhealthy for " + Words.duration(Duration.ofMillis(UNHEALTHY_MILLIS))));
      }
    }
    long since = found.isEmpty() ? ClockReading.NEVER : Math.min(suspectSince, now);
    boolean due =
        (installation.inputs().wired().all().findAny().isEmpty()
                && installation.inputs().layout() == null)
            || now - since >= ExternalFailures.LAG_MILLIS;
    return new ProbationTracker(
        later,
        now,
        unhealthy,
        latest,
        excused,
        since,
        due ? found : List.of(),
        !seen.isEmpty() && unhealthy.isEmpty() && found.isEmpty());
  }

  /** What {@link #next} gives while it is {@link #quiet} and nothing that it reads has changed. */
  public ProbationTracker waited(long now) {
    Duration time = Duration.ofMillis(ClockReading.isStall(now - seenAt) ? 0 : now - seenAt);
    return new ProbationTracker(
        probation.after(time), now, illSince, runs, excusedUntil, suspectSince, suspects, quiet);
  }

  /** Whether a verdict can become due without a new report from a node. */
  public boolean needsFrequentChecks() {
    return !illSince.isEmpty() || suspectSince != ClockReading.NEVER;
  }

  /** A replica that is past a limit when the time is up is still judged. */
  public boolean isServed() {
    return probation.remaining().isZero()
        && (suspectSince == ClockReading.NEVER || !suspects.isEmpty());
  }

  /**
   * One problem for each service that has more suspects on a node, or in the fleet if it is spread,
   * than {@code max_failure_ratio} allows.
   */
  public List<Problem> failures(ModuleState state) {
    List<Problem> problems = new ArrayList<>();
    Set<String> spread = new HashSet<>();
    for (Assignment assignment : state.running()) {
      for (ServicePlan plan : assignment.order().services().values()) {
        boolean whole = plan.role() != null;
        if (whole && !spread.add(plan.name())) {
          continue;
        }
        suspects.stream()
            .filter(each -> (whole || each.node().equals(assignment.node())) && !plan.stopped())
            .filter(each -> each.replica().service().equals(plan.name()))
            .skip(plan.tolerated())
            .findFirst()
            .ifPresent(first -> problems.add(problem(first)));
      }
    }
    return problems;
  }

  /** For example by a reboot, after which apps often crash until their database is up. */
  private boolean isRestartedWithoutCrash(SortedMap<String, Run> latest) {
    return runs.entrySet().stream()
        .anyMatch(was -> {
          Run now = requireNonNull(latest.get(was.getKey()));
          return !now.id().equals(was.getValue().id()) && now.crashes() == was.getValue().crashes();
        });
  }

  private static Problem problem(Suspect suspect) {
    ReplicaHealth replica = suspect.replica();
    String detail = replica.detail().isEmpty() ? "" : ": " + replica.detail();
    return Problem.of(
            PROBATION_FAILED,
            "on %s, %s %s after it had passed the gate%s"
                .formatted(suspect.node(), replica.name(), suspect.offence(), detail))
        .withKey("services." + replica.service())
        .withLogs(replica.fault() == null ? List.of() : replica.fault().logs());
  }

  private static boolean isRevised(
      Order order, DeploymentInputs before, ModulePlanningContext context) {
    if (!before.placement().includes(order.owner().node())) {
      return before.layout() != null
          && !before.layout().replicas().keySet().containsAll(order.services().keySet());
    }
    SortedMap<String, ServicePlan> old;
    try {
      old = context.renderer().everyService(before, order.owner().node()).services();
    } catch (ProblemException e) {
      // A version that can no longer be planned, as with a damaged secret, counts as different.
      return true;
    }
    return order.services().values().stream()
        .anyMatch(plan ->
            !old.containsKey(plan.name())
                || !requireNonNull(old.get(plan.name())).revision().equals(plan.revision()));
  }

  private static SortedMap<String, Integer> restarts(List<Seen> seen) {
    SortedMap<String, Integer> counts = new TreeMap<>();
    seen.stream()
        .filter(each -> each.replica().crashCount() > 0)
        .forEach(each -> counts.put(each.key(), each.replica().crashCount()));
    return counts;
  }
}
