package dev.muster.controller.query;

import static dev.muster.model.ProblemCode.*;
import static dev.muster.model.ProblemCode.NOT_STARTED;

import dev.muster.controller.nodes.NodeRegistry;
import dev.muster.controller.state.ChangedFiles;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentProgressState;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.view.DeploymentDetail;
import dev.muster.planner.admission.InputsDiff;
import dev.muster.store.Store;
import dev.muster.store.table.NodePlanTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Builds the details of one deployment for the console's history. */
public final class DeploymentDetailsQuery {
  private final Store store;
  private final NodeRegistry registry;

  public DeploymentDetailsQuery(Store store, NodeRegistry registry) {
    this.store = store;
    this.registry = registry;
  }

  /** {@code base} is another deployment, or null for what had last passed before this one. */
  public DeploymentDetail of(ModuleId module, int number, @Nullable Integer base) {
    return store.query(tx -> {
      Deployment deployment = DeploymentQueries.find(tx, module, number);
      DeploymentProgressState attempt = deployment.attempt();
      Installation installation = tx.modules().installation(module).orElseThrow();
      if (attempt == null || hasPurged(deployment)) {
        return new DeploymentDetail(number, base, List.of(), List.of(), 0);
      }
      DeploymentInputs old =
          base == null ? attempt.fallback() : inputsOf(DeploymentQueries.find(tx, module, base));
      List<DeploymentDetail.Difference> differences =
          InputsDiff.of(
              ModuleContextFactory.of(tx, installation, registry.fleet()),
              old,
              attempt.inputs(),
              new ChangedFiles(tx, module.org()));
      Set<String> passed =
          deployment.stage().isOpen()
              ? tx.assignments().marks(installation).stream()
                  .filter(NodePlanTable.Mark::passed)
                  .map(NodePlanTable.Mark::node)
                  .collect(Collectors.toSet())
              : Set.of();
      int untouched =
          (int)
              attempt.inputs().placement().nodes().stream()
                  .filter(node -> !attempt.touched().contains(node))
                  .count();
      return new DeploymentDetail(
          number, base, differences, waves(List.copyOf(attempt.touched()), passed), untouched);
    });
  }

  /** A finished purge stays in the history, but the versions that it names are gone. */
  private static boolean hasPurged(Deployment deployment) {
    return deployment.purges() && deployment.stage() == DeploymentStage.DONE;
  }

  private static DeploymentInputs inputsOf(Deployment base) {
    if (hasPurged(base)) {
      return DeploymentInputs.NONE;
    }
    if (base.attempt() == null) {
      throw Problem.of(
              NOT_STARTED,
              "deployment "
                  + base.number()
                  + " has not started, so there is nothing to compare with")
          .exception();
    }
    return base.attempt().inputs();
  }

  /** Waves take nodes in order of name, and each is one larger than all before it together. */
  private static List<DeploymentDetail.Wave> waves(List<String> touched, Set<String> passed) {
    List<DeploymentDetail.Wave> waves = new ArrayList<>();
    for (int sent = 0; sent < touched.size(); sent = 2 * sent + 1) {
      List<String> nodes = touched.subList(sent, Math.min(2 * sent + 1, touched.size()));
      waves.add(new DeploymentDetail.Wave(nodes, nodes.stream().filter(passed::contains).toList()));
    }
    return waves;
  }
}
