package dev.muster.sim.invariant;

import dev.muster.model.ModuleId;
import dev.muster.model.spec.ShippedBind;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.DeploymentInputs;
import dev.muster.model.state.DeploymentStage;
import dev.muster.model.state.ModuleState;
import dev.muster.model.view.Status;
import dev.muster.sim.operator.Folders;
import dev.muster.sim.operator.Kind;
import dev.muster.sim.rig.Records;
import dev.muster.sim.rig.Rig;
import dev.muster.sim.rig.Run;
import dev.muster.sim.rig.Site;
import dev.muster.sim.rig.Violation;
import dev.muster.sim.rig.Witness;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * After a deployment is done or rolled back, every replica has started with the files of the
 * version in force. In place it may also have an edit that no deployment has carried yet.
 */
public final class FilesAreCurrent implements Witness {
  private static final ModuleId MODULE = Kind.SITE.id();

  private final Rig rig;
  private final Site site;
  private final Folders folders;
  private final Map<Run, Integer> inFolderAtStart = new HashMap<>();
  private int inFolder;
  private int newestDeployed;

  public FilesAreCurrent(Rig rig, Site site, Folders folders) {
    this.rig = rig;
    this.site = site;
    this.folders = folders;
  }

  @Override
  public void edited(int edit) {
    inFolder = edit;
  }

  @Override
  public void started(Run run) {
    inFolderAtStart.put(run, inFolder);
  }

  /** What the backup lacks was never deployed, as far as Muster can know. */
  @Override
  public void restored(Records backup) {
    newestDeployed = 0;
  }

  @Override
  public void stored(Records before, Records after) {
    after.movedSince(
        before,
        (module, deployment) -> {
          if (module.id().equals(MODULE)
              && (deployment.stage() == DeploymentStage.DONE
                  || deployment.stage() == DeploymentStage.ROLLED_BACK)
              && !module.installation().inputs().nodes().isEmpty()) {
            newestDeployed =
                Math.max(newestDeployed, editOf(deployment.started().inputs()).orElse(0));
            check(after);
          }
        });
  }

  @Override
  public void atRest(Records records, Status status) {
    check(records);
  }

  private void check(Records records) {
    ModuleState module = records.modules().get(MODULE);
    if (module == null
        || !module.isIdle()
        || module.installation().hold() != null
        || records.hasCondition(MODULE, ".restored", ".damaged")) {
      return;
    }
    for (Assignment assignment : module.running()) {
      for (Run run : site.host(assignment.node()).containers.alive()) {
        if (assignment.passed() && run.owner().equals(assignment.order().owner())) {
          editOf(module.installation().inputs()).ifPresent(edit -> check(run, edit));
        }
      }
    }
  }

  private void check(Run run, int inForce) {
    ShippedBind copy = run.launch.service().shape().binds().getFirst().shipment();
    int has = copy == null ? inFolderAtStart.get(run) : folders.editOf(copy.bundle());
    rig.trace.count(
        copy == null
            ? "checked files in place"
            : copy.restored() ? "checked restored files" : "checked shipped files");
    if (has != inForce && (copy != null || has <= Math.max(newestDeployed, inForce))) {
      throw new Violation(
          "files are current",
          run + " runs with edit " + has + ", and edit " + inForce + " is in force");
    }
  }

  /** Empty if this very reading finds the version damaged. */
  private Optional<Integer> editOf(DeploymentInputs inputs) {
    return site.controllers.template(MODULE, inputs.version()).bundles().values().stream()
        .findFirst()
        .map(folders::editOf);
  }
}
