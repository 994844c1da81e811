package dev.muster.controller.data;

import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.controller.state.StoredModuleFinder;
import dev.muster.model.data.DataJob;
import dev.muster.model.data.NodeDataPlan;
import dev.muster.model.data.Protection;
import dev.muster.model.data.Snapshot;
import dev.muster.model.data.TransferPart;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.state.Deployment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.Installation;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.model.state.TransferProgress;
import dev.muster.planner.workload.WorkloadRenderer;
import dev.muster.store.Tx;
import java.util.List;
import java.util.Map;

/** Finds the jobs that open deployments wait for. */
record DeploymentDataJobs(Tx tx, NodeStatesSnapshot fleet, Map<String, NodeDataPlan> stored) {
  /** The spare copies that a deployment needs, with their nodes. */
  static List<TransferPart> copiesOf(Deployment deployment) {
    return deployment.transferStep().isPresent()
        ? deployment.transfer().orElseThrow().parts()
        : List.of();
  }

  List<DataJob> of(Installation installation, Deployment deployment) {
    TransferProgress progress = deployment.started().transfer();
    if (progress == null) {
      return deployment.backups().stream()
          .filter(
              each -> each.snapshot() == null && deployment.stage() == DeploymentStage.PREPARING)
          .flatMap(each ->
              Protection.of(each.owner().module(), tx.data().protections())
                  .flatMap(policy ->
                      tx.data().repository(each.owner().module().org(), policy.repository()))
                  .map(repository ->
                      new DataJob(
                          each.job(),
                          each.owner(),
                          new DataJob.BackUp(
                              tx.data().access(repository, each.owner().module()),
                              Snapshot.Reason.UPDATE)))
                  .stream())
          .toList();
    }
    boolean fills = progress.step() == TransferProgress.Step.COPY;
    if (!fills
        && !(progress.step() == TransferProgress.Step.SWAP
            && deployment.stage() == DeploymentStage.ROLLING)) {
      return List.of();
    }
    return copiesOf(deployment).stream()
        .filter(part -> fleet.nodes().containsKey(part.to()))
        .map(part -> {
          String id = fills ? part.fillJob() : part.swapJob();
          return stored.getOrDefault(part.to(), NodeDataPlan.NONE).jobs().stream()
              .filter(job -> job.id().equals(id))
              .findFirst()
              .orElseGet(() -> {
                DataJob.Copy copy = copy(installation, progress.other(), part);
                return new DataJob(
                    id,
                    copy.draft().owner(),
                    fills ? new DataJob.Fill(copy) : new DataJob.Swap(copy));
              });
        })
        .toList();
  }

  private DataJob.Copy copy(Installation installation, DeploymentInputs next, TransferPart part) {
    WorkloadRenderer renderer = ModuleContextFactory.of(tx, installation, fleet).renderer();
    ModuleWorkload draft = renderer.workload(next, part.to());
    TransferPart.Origin origin = part.snapshot();
    return new DataJob.Copy(
        part.copy(),
        draft,
        part.services(),
        part.isMove() ? part.from() : null,
        origin == null
            ? null
            : new DataJob.Stored(
                tx.data()
                    .access(
                        StoredModuleFinder.repository(
                            tx, origin.module().org(), origin.repository()),
                        origin.module()),
                origin.snapshot()),
        part.kept(),
        RestoreHookFinder.of(tx, renderer.spec(next), draft, part.secrets()).stream()
            .filter(each -> part.services().contains(each.service()))
            .toList());
  }
}
