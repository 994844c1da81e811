package dev.muster.controller.query;

import static dev.muster.model.ProblemCode.NOT_STARTED;

import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.LogQuery;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.planner.workload.ModulePlanningContext;
import dev.muster.store.Tx;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the replicas of {@code logs --deployment}. */
final class DeploymentLogs {
  /**
   * The nodes' clocks stamp the lines, and may be behind. Earlier lines of the same revision do
   * less harm than a failed release that seems to have printed nothing.
   */
  private static final Duration SKEW = Duration.ofMinutes(1);

  private DeploymentLogs() {}

  /** By the nodes that a deployment ran on, the query for the replicas at its revisions. */
  static Map<ResourceOwner, LogQuery> of(
      Tx tx, ModuleId module, int number, LogQuery asked, NodeStatesSnapshot fleet) {
    Deployment deployment = DeploymentQueries.find(tx, module, number);
    DeploymentProgressState attempt = deployment.attempt();
    if (attempt == null
        || attempt.inputs().placement().isNowhere()
        || attempt.inputs().version() == 0) {
      throw Problem.of(NOT_STARTED, "deployment " + number + " of " + module + " ran no replica")
          .withFixes(module.command("history"))
          .exception();
    }
    ModulePlanningContext context =
        ModuleContextFactory.of(tx, tx.modules().installation(module).orElseThrow(), fleet);
    Instant began = deployment.createdAt().minus(SKEW);
    Map<ResourceOwner, LogQuery> queries = new HashMap<>();
    for (String node : attempt.inputs().placement().nodes()) {
      List<String> revisions =
          context.renderer().workload(attempt.inputs(), node).services().values().stream()
              .map(plan -> plan.name() + "@" + plan.revision())
              .toList();
      if (!revisions.isEmpty() && fleet.nodes().containsKey(node)) {
        queries.put(
            context.owner(node),
            asked
                .withRevisions(revisions)
                .withSince(
                    asked.since() == null || asked.since().isBefore(began)
                        ? began
                        : asked.since()));
      }
    }
    return queries;
  }
}
