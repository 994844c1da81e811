package dev.muster.store.table;

import static java.util.Objects.requireNonNullElse;
import static java.util.function.Predicate.not;

import dev.muster.model.Digests;
import dev.muster.model.ModuleId;
import dev.muster.model.data.BackupWatch;
import dev.muster.model.data.DataRun;
import dev.muster.model.data.NodeDataPlan;
import dev.muster.model.data.Protection;
import dev.muster.model.data.Repository;
import dev.muster.model.data.RepositoryAccess;
import dev.muster.model.state.Mesh;
import dev.muster.support.Json;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;

/** Repositories, the rules for backups, and each node's work on data. */
public record DataTable(Sql sql, Mesh mesh, NodeTable nodes) {
  public List<Repository> repositories(String org) {
    return sql.unsealed(
        Repository.class, "SELECT sealed FROM repositories WHERE org = ? ORDER BY name", org);
  }

  public Optional<Repository> repository(String org, String name) {
    return sql.firstUnsealed(
        Repository.class, "SELECT sealed FROM repositories WHERE org = ? AND name = ?", org, name);
  }

  public void save(Repository repository) {
    delete(repository);
    sql.run(
        "INSERT INTO repositories (org, name, sealed) VALUES (?, ?, ?)",
        repository.org(),
        repository.name(),
        sql.seal(repository));
  }

  public void delete(Repository repository) {
    sql.run(
        "DELETE FROM repositories WHERE org = ? AND name = ?", repository.org(), repository.name());
  }

  /**
   * The password comes from the mesh's salt, so that every backup of the mesh has it, however old.
   */
  public RepositoryAccess access(Repository repository, ModuleId module) {
    String org =
        module.org()
            + "/"
            + sql.firstText("SELECT id FROM orgs WHERE name = ?", module.org()).orElse("");
    String folder =
        module.org()
            + "."
            + module.name()
            + "."
            + Digests.ofParts(mesh.id(), org, module.name()).substring(0, 12);
    return repository.part(folder, Digests.ofParts(mesh.salt(), "restic", org, module.name()));
  }

  public List<Protection> protections() {
    return sql.parsed(Protection.class, "SELECT body FROM protections ORDER BY org, module");
  }

  public void save(Protection rule) {
    delete(rule);
    sql.run(
        "INSERT INTO protections (org, module, body) VALUES (?, ?, ?)",
        rule.org(),
        requireNonNullElse(rule.module(), ""),
        Json.text(rule));
  }

  public void delete(Protection rule) {
    sql.run(
        "DELETE FROM protections" + Sql.OF_MODULE,
        rule.org(),
        requireNonNullElse(rule.module(), ""));
  }

  public List<BackupWatch> watches() {
    return sql.parsed(
        BackupWatch.class, "SELECT body FROM backup_watches ORDER BY org, module, node");
  }

  public void replaceWatches(List<BackupWatch> before, List<BackupWatch> after) {
    Set<BackupWatch> kept = new HashSet<>(before);
    kept.retainAll(new HashSet<>(after));
    before.stream()
        .filter(not(kept::contains))
        .forEach(old ->
            sql.run(
                "DELETE FROM backup_watches" + Sql.OF_MODULE + " AND node = ?",
                old.owner().module(),
                old.owner().node()));
    after.stream()
        .filter(not(kept::contains))
        .forEach(watch ->
            sql.run(
                "INSERT INTO backup_watches (org, module, node, body) VALUES (?, ?, ?, ?)",
                watch.owner().module(),
                watch.owner().node(),
                Json.text(watch)));
  }

  /** Oldest first. */
  public List<DataRun> runs() {
    return sql.unsealed(DataRun.class, "SELECT sealed FROM data_runs ORDER BY id").stream()
        .sorted(Comparator.comparing(DataRun::createdAt))
        .toList();
  }

  public void save(DataRun run) {
    delete(run);
    sql.run(
        "INSERT INTO data_runs (id, org, sealed) VALUES (?, ?, ?)",
        run.id(),
        run.module().org(),
        sql.seal(run));
  }

  public void delete(DataRun run) {
    sql.run("DELETE FROM data_runs WHERE id = ?", run.id());
  }

  /** By node. */
  public SortedMap<String, NodeDataPlan> plans() {
    return sql.map(
        row -> sql.unseal(row.getBytes(2), NodeDataPlan.class),
        "SELECT node, sealed FROM data_plans");
  }

  public Optional<NodeDataPlan> planOf(String node) {
    return sql.firstUnsealed(
        NodeDataPlan.class, "SELECT sealed FROM data_plans WHERE node = ?", node);
  }

  public void save(String node, NodeDataPlan plan) {
    sql.run("DELETE FROM data_plans WHERE node = ?", node);
    if (!plan.equals(NodeDataPlan.NONE)) {
      sql.run("INSERT INTO data_plans (node, sealed) VALUES (?, ?)", node, sql.seal(plan));
    }
    nodes.planChanged(node);
  }
}
