package dev.muster.planner.rollout;

import static dev.muster.model.ProblemCode.CONSUMER_LEAVING;
import static java.util.function.Predicate.not;

import dev.muster.model.Problem;
import dev.muster.model.plan.ServicePlan;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.Placement;
import dev.muster.planner.wiring.links.ConsumerMoveAndRevokeWaits;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** When a spread module's replicas may be taken off a node. */
final class RemovalOrder {
  private RemovalOrder() {}

  /**
   * Those of the nodes whose services no service on another of them depends on; all, if they need
   * each other.
   */
  static Set<String> first(Set<String> nodes, MutableRolloutState rollout) {
    Map<String, Set<String>> dependents = new HashMap<>();
    for (String node : nodes) {
      SortedMap<String, ServicePlan> services = rollout.servicesOn(node);
      services.values().stream()
          .filter(plan -> plan.role() != null)
          .flatMap(plan -> plan.spec().dependsOn().keySet().stream())
          .filter(not(services::containsKey))
          .forEach(needed -> dependents.computeIfAbsent(needed, _ -> new HashSet<>()).add(node));
    }
    Set<String> free =
        nodes.stream()
            .filter(node ->
                rollout.servicesOn(node).keySet().stream().noneMatch(dependents::containsKey))
            .collect(Collectors.toSet());
    return free.isEmpty() ? new TreeSet<>(nodes) : free;
  }

  /** Who still sends new connections to what is to leave these nodes. */
  static List<Problem> waits(
      SortedSet<String> nodes, DeploymentInputs next, MutableRolloutState rollout) {
    List<String> flows = new ArrayList<>();
    SortedSet<String> unbound = new TreeSet<>();
    for (String node : nodes) {
      rollout.servicesOn(node).keySet().stream()
          .filter(service -> !next.placement().sitesOf(service).contains(node))
          .forEach(service -> flows.add(" " + rollout.module() + " " + node + " " + service + ":"));
      Placement passed = rollout.installation.passed().placement();
      if (rollout
          .context
          .renderer()
          .declared(rollout.installation.passed())
          .provides()
          .keySet()
          .stream()
          .anyMatch(provision ->
              passed.provides(provision, node) && !next.placement().provides(provision, node))) {
        unbound.add(node);
      }
    }
    Stream<Problem> callers =
        rollout.fleet.nodes().values().stream()
            .filter(node -> node.isReady() && !flows.isEmpty())
            .filter(node ->
                node.lastReport().network().filter(report -> report.trouble() == null).stream()
                    .flatMap(report -> report.flows().keySet().stream())
                    .anyMatch(id ->
                        id.startsWith(rollout.module() + " ")
                            && flows.stream().anyMatch(id::contains)))
            .limit(1)
            .map(node ->
                Problem.of(
                    CONSUMER_LEAVING,
                    node.name() + " still sends connections to the replicas that are to stop"));
    return Stream.concat(
            callers, ConsumerMoveAndRevokeWaits.consumersLeaving(rollout.context, unbound).stream())
        .toList();
  }
}
