package dev.muster.store.table;

import static java.util.Objects.requireNonNull;

import dev.muster.model.ModuleId;
import dev.muster.model.state.Deployment;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Deployments, open and ended. */
public record DeploymentTable(Sql sql) {
  private static final String SELECT = "SELECT sealed FROM deployments" + Sql.OF_MODULE;

  public List<ModuleId> busyModules() {
    return sql.modules(
        "SELECT DISTINCT org, module FROM deployments WHERE is_open = ? ORDER BY org, module",
        true);
  }

  public boolean isOpen(ModuleId module, int number) {
    String query =
        "SELECT count(*) FROM deployments" + Sql.OF_MODULE + " AND number = ? AND is_open = ?";
    return sql.number(query, module, number, true) > 0;
  }

  public Optional<Deployment> find(ModuleId module, int number) {
    return sql.firstUnsealed(Deployment.class, SELECT + " AND number = ?", module, number);
  }

  /**
   * The one whose verdict came last, which after a probation need not be the newest; none while one
   * is open.
   */
  public Optional<Deployment> lastEnded(ModuleId module) {
    List<Deployment> recent =
        sql.unsealed(Deployment.class, SELECT + " ORDER BY number DESC LIMIT 5", module);
    return recent.stream().anyMatch(each -> each.endedAt() == null)
        ? Optional.empty()
        : recent.stream().max(Comparator.comparing(each -> requireNonNull(each.endedAt())));
  }

  /** Newest first. */
  public List<Deployment> history(ModuleId module) {
    return sql.unsealed(Deployment.class, SELECT + " ORDER BY number DESC", module);
  }

  public void deleteEndedBefore(ModuleId module, int number) {
    sql.run(
        "DELETE FROM deployments" + Sql.OF_MODULE + " AND number < ? AND is_open = ?",
        module,
        number,
        false);
  }

  List<Deployment> open(ModuleId module) {
    return sql.unsealed(
        Deployment.class, SELECT + " AND is_open = ? ORDER BY number", module, true);
  }

  void save(ModuleId module, Deployment deployment) {
    sql.run(
        "INSERT INTO deployments (org, module, number, is_open, sealed) VALUES (?, ?, ?, ?, ?)"
            + " ON CONFLICT (org, module, number) DO UPDATE SET is_open = excluded.is_open, sealed = excluded.sealed",
        module,
        deployment.number(),
        deployment.stage().isOpen(),
        sql.seal(deployment));
  }
}
