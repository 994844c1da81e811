package dev.muster.planner.wiring.demands;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.APPLYING_WITH;
import static dev.muster.model.ProblemCode.ROUTED_PORT_CLOSED;
import static dev.muster.model.ProblemCode.WITH_INCOMPLETE;
import static dev.muster.model.ProblemCode.WITH_NOT_APPLIED;

import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.plan.ApplyWithValuesCommand;
import dev.muster.model.report.NodeReport;
import dev.muster.model.report.OrderProgress;
import dev.muster.model.report.TaskResult;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.LastReport;
import dev.muster.model.state.ModuleState;
import dev.muster.model.state.NodeState;
import dev.muster.model.wiring.AssignmentWiring;
import dev.muster.model.wiring.Provider;
import dev.muster.planner.wiring.links.LastDeployedProvision;
import dev.muster.planner.workload.ModulePlanningContext;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Whether providers have applied a deployment's {@code with}. This is checked before the module is
 * removed from the nodes that it leaves, so that no proxy still sends traffic there.
 *
 * @param failures a provider's command has failed on values that this deployment changed
 */
public record ConsumerValuesAppliedCheck(
    List<Problem> waits, List<Problem> failures, List<Problem> warnings) {
  /** The exit code of a command that has stored the values, but cannot serve all of them yet. */
  private static final int INCOMPLETE = 75;

  public static ConsumerValuesAppliedCheck of(
      ModulePlanningContext context, ModuleState state, DeploymentProgressState attempt) {
    ConsumerValuesAppliedCheck delivery =
        new ConsumerValuesAppliedCheck(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    ConsumerValuesPlanner planner =
        new ConsumerValuesPlanner(context.meshView(), context.fleet(), state);
    RouteUpstreams upstreams = new RouteUpstreams(context.meshView(), context.fleet());
    List<DeploymentInputs> both = List.of(attempt.inputs(), attempt.fallback());
    SortedSet<String> provisions = new TreeSet<>();
    both.forEach(inputs -> provisions.addAll(with(context, inputs).keySet()));
    if (provisions.isEmpty()) {
      return delivery;
    }
    // Under a hold, inputs are not proven, and some nodes may never have had them.
    upstreams.of(context, attempt.inputs()).stream()
        .filter(_ -> attempt.phase() != DeploymentProgressState.Phase.SENDING)
        .filter(route -> upstreams.address(route).isEmpty())
        .forEach(route -> delivery.closed(route, context.fleet().node(route.consumer().node())));
    for (String provision : provisions) {
      Set<SortedMap<String, String>> asked = with(context, attempt.inputs()).get(provision);
      boolean changed =
          asked != null && !asked.equals(with(context, attempt.fallback()).get(provision));
      for (Provider provider :
          both.stream().flatMap(each -> upstreams.providers(each, provision)).distinct().toList()) {
        ApplyWithValuesCommand values = planner.valuesFor(provider, provision).orElse(null);
        if (values != null) {
          LastDeployedProvision provided =
              new LastDeployedProvision(provider, provision, context.meshView());
          delivery.judge(values, provider, provided, state.id(), changed);
        }
      }
    }
    return delivery;
  }

  /** Why a provider's apply command failed; empty if it succeeded or may still run. */
  static Optional<Problem> failure(
      ApplyWithValuesCommand values, Provider provider, LastReport report, String org) {
    return report
        .resultOf(values.id())
        .filter(result ->
            result.state() != TaskResult.State.SUCCEEDED
                && result.state() != TaskResult.State.NO_REPLICA)
        .map(result ->
            failure(values, provider.seenFrom(org), result)
                // What it printed may be about other orgs' modules.
                .withLogs(provider.module().org().equals(org) ? result.lines() : List.of()));
  }

  private static Problem failure(
      ApplyWithValuesCommand values, String provider, TaskResult result) {
    return Objects.equals(result.exitCode(), INCOMPLETE)
        ? Problem.of(
            WITH_INCOMPLETE,
            "%s has its values for %s, but does not serve all of them yet"
                .formatted(provider, values.provision()))
        : Problem.of(
            WITH_NOT_APPLIED,
            "the apply command of %s, for %s, %s"
                .formatted(provider, values.provision(), result.ending(values.service())));
  }

  private void closed(RouteUpstreams.Route route, NodeState node) {
    Problem closed =
        Problem.of(
            ROUTED_PORT_CLOSED,
            "port %d of %s on %s is not open to its proxy"
                .formatted(route.routed().port(), route.routed().service(), node.name()));
    Optional<Problem> why =
        obstacle(node)
            .or(() ->
                node.lastReport()
                    .progressOf(route.consumer())
                    .map(OrderProgress::ports)
                    .flatMap(ports -> ports.troubles().stream().findFirst()));
    why.ifPresentOrElse(
        cause -> warnings.add(closed.withMessage(closed.message() + ": " + cause.message())),
        () -> waits.add(closed));
  }

  private void judge(
      ApplyWithValuesCommand values,
      Provider provider,
      LastDeployedProvision provided,
      ModuleId consumer,
      boolean changed) {
    String name = provider.seenFrom(consumer.org());
    String what = name + " has not taken up `with` of " + values.provision();
    Optional<Problem> obstacle =
        obstacle(provided.node())
            .or(provided::withheld)
            .or(() ->
                provided
                    .unavailable(consumer.org())
                    .filter(each -> !each.passing())
                    .map(LastDeployedProvision.Obstacle::problem));
    Optional<Problem> failure =
        failure(values, provider, provided.node().lastReport(), consumer.org());
    if (obstacle.isPresent()) {
      warnings.add(
          Problem.of(WITH_NOT_APPLIED, what + ": " + obstacle.get().message())
              .withHint("It does so as soon as it can."));
    } else if (failure.isPresent()) {
      (changed && failure.get().is(WITH_NOT_APPLIED) ? failures : warnings)
          .add(failure.get().withKey("x-muster.requires." + values.provision() + ".with"));
    } else if (provided
        .node()
        .lastReport()
        .resultOf(values.id())
        .filter(result -> result.state() == TaskResult.State.SUCCEEDED)
        .isEmpty()) {
      waits.add(Problem.of(APPLYING_WITH, what + " yet"));
    }
  }

  private static Optional<Problem> obstacle(NodeState node) {
    return node.isAway()
        ? Optional.of(NodeState.unreachable(node.name()))
        : Optional.ofNullable(node.lastReport().report()).map(NodeReport::trouble);
  }

  /** By provision, the entries of all nodes. */
  private static SortedMap<String, Set<SortedMap<String, String>>> with(
      ModulePlanningContext context, DeploymentInputs inputs) {
    SortedMap<String, Set<SortedMap<String, String>>> all = new TreeMap<>();
    for (String node : inputs.wired().links().keySet()) {
      AssignmentWiring terms = context.renderer().terms(inputs, node);
      terms
          .with()
          .forEach((provision, entries) ->
              all.computeIfAbsent(provision, _ -> new HashSet<>()).addAll(entries));
    }
    return all;
  }
}
