package dev.muster.store.table;

import dev.muster.model.ModuleId;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Installation;
import dev.muster.model.state.ModuleState;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Modules, loaded and saved whole with their assignments and open deployments. */
public record ModuleTable(Sql sql, NodePlanTable assignments, DeploymentTable deployments) {

  public List<Installation> installations(String org) {
    return sql.unsealed(
        Installation.class, "SELECT sealed FROM modules WHERE org = ? ORDER BY module", org);
  }

  /** Those of every org. */
  public List<Installation> installations() {
    return sql.unsealed(Installation.class, "SELECT sealed FROM modules ORDER BY org, module");
  }

  public Optional<Installation> installation(ModuleId module) {
    return sql.firstUnsealed(
        Installation.class, "SELECT sealed FROM modules" + Sql.OF_MODULE, module);
  }

  public ModuleState load(Installation installation) {
    ModuleId module = installation.module();
    return new ModuleState(
        installation,
        assignments.of(installation),
        deployments.open(module),
        assignments.job(module).orElse(null));
  }

  /** Without its assignments and its job, which are by far the most to read. */
  public ModuleState outline(Installation installation) {
    return new ModuleState(
        installation, new TreeMap<>(), deployments.open(installation.module()), null);
  }

  /** Writes what differs between the two. */
  public void save(ModuleState before, ModuleState after) {
    ModuleId module = after.id();
    if (!after.installation().equals(before.installation())) {
      save(after.installation());
    }
    for (Assignment assignment : after.assignments().values()) {
      assignments.save(before.assignments().get(assignment.node()), assignment);
    }
    before.assignments().values().stream()
        .filter(old -> !after.assignments().containsKey(old.node()))
        .forEach(old -> assignments.delete(old.order().owner()));
    after.deployments().stream()
        .filter(deployment -> !before.deployments().contains(deployment))
        .forEach(deployment -> deployments.save(module, deployment));
    if (!Objects.equals(before.job(), after.job())) {
      assignments.replaceJob(module, before.job(), after.job());
    }
  }

  public void save(Installation installation) {
    sql.run(
        "INSERT INTO modules (org, module, sealed) VALUES (?, ?, ?)"
            + " ON CONFLICT (org, module) DO UPDATE SET sealed = excluded.sealed",
        installation.module(),
        sql.seal(installation));
  }
}
