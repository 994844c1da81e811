package dev.muster.planner.rollout;

import static java.util.Objects.requireNonNull;

import dev.muster.model.plan.AssignmentDesiredState;
import dev.muster.model.plan.Order;
import dev.muster.model.plan.ServicePlan;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Writes the orders of a spread module's deployment, each over a bare one that has its generation.
 */
record StepOrders(SpreadProgress progress) {
  /** The last orders, which take replicas off the nodes that the module keeps. */
  SortedMap<String, UnaryOperator<Order>> clearing() {
    SortedMap<String, UnaryOperator<Order>> orders = new TreeMap<>();
    progress.goals.forEach((node, services) -> {
      if (!progress.current(node).equals(services)) {
        Order.Step last =
            progress.touched.contains(node)
                ? progress.rollout.assignment(node).order().step()
                : null;
        orders.put(
            node,
            order ->
                order
                    .withGoal(new AssignmentDesiredState.Run(services, false))
                    .withStep(
                        new Order.Step(
                            last == null ? order.generation() : last.since(),
                            false,
                            List.of(),
                            List.of(),
                            true)));
      }
    });
    return orders;
  }

  /** Gives these services their new plans, and holds the others that are still to change. */
  UnaryOperator<Order> going(String node, SortedSet<String> going, boolean crowded) {
    SortedMap<String, ServicePlan> goal = progress.goals.getOrDefault(node, progress.current(node));
    SortedMap<String, ServicePlan> services = new TreeMap<>(progress.current(node));
    // As on one node, what has left the file stops first, since its successor may need its port.
    if (CanaryRollout.of(progress.rollout, progress.deployment).isEmpty()) {
      services.keySet().retainAll(progress.spec.services().keySet());
    }
    going.forEach(service -> services.put(service, progress.goal(node, service)));
    goal.forEach((service, plan) -> {
      // It cannot outlive the container that it shares, and may not start yet.
      if (services.containsKey(service)
          && !going.contains(service)
          && progress.isPending(service, node)
          && going.stream().anyMatch(plan.shape()::isTiedTo)) {
        services.put(service, plan.withStopped(true));
      }
    });
    List<String> held =
        services.keySet().stream()
            .filter(service ->
                !going.contains(service)
                    && !requireNonNull(services.get(service)).equals(goal.get(service))
                    && requireNonNull(services.get(service))
                        .equals(progress.current(node).get(service)))
            .toList();
    Order.Step last =
        progress.touched.contains(node) ? progress.rollout.assignment(node).order().step() : null;
    List<String> delayed =
        Stream.concat(
                last == null ? Stream.empty() : last.delayed().stream(),
                going.stream()
                    .filter(service ->
                        progress.policyOf(progress.goal(node, service).spec()).delay().isPositive()
                            && followsAnother(service)))
            .distinct()
            .toList();
    return order ->
        order
            .withGoal(new AssignmentDesiredState.Run(services, false))
            .withStep(
                new Order.Step(
                    last == null ? order.generation() : last.since(),
                    crowded || (last != null && last.crowded()),
                    held,
                    delayed,
                    false));
  }

  private boolean followsAnother(String service) {
    return progress.layout.sitesOf(service).stream()
        .anyMatch(node -> progress.touched.contains(node) && !progress.isPending(service, node));
  }
}
