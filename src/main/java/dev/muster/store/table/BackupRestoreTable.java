package dev.muster.store.table;

import dev.muster.model.Bytes;
import dev.muster.model.ModuleId;
import dev.muster.model.ProblemException;
import dev.muster.model.plan.Order;
import dev.muster.model.restore.BackupSchedule;
import dev.muster.model.restore.NodeInventory;
import dev.muster.model.restore.RestoreRecord;
import dev.muster.model.restore.WithheldModule;
import dev.muster.model.state.Assignment;
import dev.muster.support.AgeKey;
import dev.muster.support.Json;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The backup schedule and, after a restore, the nodes to compare and the modules withheld. */
public final class BackupRestoreTable {
  private final Sql sql;
  private final NodeTable nodes;
  private final AgeKey storeKey;

  public BackupRestoreTable(Sql sql, NodeTable nodes, AgeKey storeKey) {
    this.sql = sql;
    this.nodes = nodes;
    this.storeKey = storeKey;
  }

  public Optional<BackupSchedule> schedule() {
    return sql.firstParsed(BackupSchedule.class, "SELECT body FROM backup_schedule");
  }

  public void setSchedule(@Nullable BackupSchedule schedule) {
    sql.run("DELETE FROM backup_schedule");
    if (schedule != null) {
      sql.run("INSERT INTO backup_schedule (id, body) VALUES (1, ?)", Json.text(schedule));
    }
  }

  public Optional<RestoreRecord> last() {
    return sql.firstParsed(RestoreRecord.class, "SELECT body FROM restoration");
  }

  /** Records the current assignments, so that each node can be compared with them. */
  public void begin(RestoreRecord restore) {
    for (String table : List.of("restoration", "compared_nodes", "restored_assignments")) {
      sql.run("DELETE FROM " + table);
    }
    sql.run("INSERT INTO restoration (id, body) VALUES (1, ?)", Json.text(restore));
    sql.run(
        "INSERT INTO restored_assignments (org, module, installation, node, passed, is_awaited,"
            + " sealed) SELECT org, module, installation, node, passed, TRUE, sealed FROM"
            + " assignments WHERE node IN (SELECT name FROM nodes)");
    sql.run("DELETE FROM tasks");
    sql.run("DELETE FROM probations");
    // A run from the backup must not happen a second time.
    sql.run("DELETE FROM data_runs");
  }

  /** None in a mesh that was never restored. */
  public List<String> uncomparedNodes() {
    return sql.texts(
        "SELECT name FROM nodes, restoration WHERE name NOT IN (SELECT node FROM compared_nodes)"
            + " ORDER BY name");
  }

  public boolean isUncompared(String node) {
    return sql.number(
            "SELECT count(*) FROM restoration WHERE NOT EXISTS (SELECT 1 FROM compared_nodes WHERE"
                + " node = ?)",
            node)
        > 0;
  }

  /** The backup's assignments on a node that has not been compared. */
  public List<Assignment> expectedOn(String node) {
    return sql.list(
        row -> new Assignment(sql.unseal(row.getBytes(1), Order.class), row.getBoolean(2)),
        "SELECT sealed, passed FROM restored_assignments WHERE node = ? ORDER BY org, module,"
            + " installation",
        node);
  }

  /** The nodes that have not been compared, and on which the backup has something. */
  public List<String> expectedNodes() {
    return sql.texts("SELECT DISTINCT node FROM restored_assignments ORDER BY node");
  }

  public void compared(String node) {
    sql.run("DELETE FROM restored_assignments WHERE node = ?", node);
    sql.run("INSERT INTO compared_nodes (node) VALUES (?)", node);
    nodes.planChanged(node);
  }

  /** The nodes that have to be compared before the module takes a change. */
  public List<String> awaited(ModuleId module) {
    return sql.texts(
        "SELECT DISTINCT node FROM restored_assignments"
            + Sql.OF_MODULE
            + " AND is_awaited ORDER BY node",
        module);
  }

  public void stopAwaiting(ModuleId module, String node) {
    sql.run(
        "UPDATE restored_assignments SET is_awaited = FALSE" + Sql.OF_MODULE + " AND node = ?",
        module,
        node);
  }

  /** The modules that must not change automatically: those withheld or awaiting a node. */
  public SortedSet<ModuleId> withheldModules() {
    return new TreeSet<>(
        sql.modules(
            "SELECT org, module FROM withheld UNION SELECT org, module FROM restored_assignments"
                + " WHERE is_awaited"));
  }

  public boolean isWithheld(ModuleId module) {
    return !sql.texts(
            "SELECT org FROM withheld%1$s UNION ALL SELECT org FROM restored_assignments%1$s AND is_awaited LIMIT 1"
                .formatted(Sql.OF_MODULE),
            module,
            module)
        .isEmpty();
  }

  /** Whether the module's commands must not run automatically on the node. */
  public boolean isWithheldOrUncompared(ModuleId module, String node) {
    return isWithheld(module) || isUncompared(node);
  }

  public Optional<WithheldModule> withheld(ModuleId module) {
    return sql.firstUnsealed(
        WithheldModule.class, "SELECT sealed FROM withheld" + Sql.OF_MODULE, module);
  }

  public void save(WithheldModule withheld) {
    sql.run(
        "INSERT INTO withheld (org, module, sealed) VALUES (?, ?, ?)"
            + " ON CONFLICT (org, module) DO UPDATE SET sealed = excluded.sealed",
        withheld.module(),
        sql.seal(withheld));
  }

  public void release(ModuleId module) {
    sql.run("DELETE FROM withheld" + Sql.OF_MODULE, module);
    sql.run("UPDATE restored_assignments SET is_awaited = FALSE" + Sql.OF_MODULE, module);
  }

  /** Makes the module's nodes get new plans, after it was withheld or released. */
  public void replan(ModuleId module) {
    sql.run(
        "UPDATE nodes SET plan_sequence = plan_sequence + 1 WHERE name IN (SELECT node FROM"
            + " assignments"
            + Sql.OF_MODULE
            + ")",
        module);
  }

  /** The key that nodes encrypt their inventory to, since it holds secrets. */
  public String recipient() {
    return storeKey.recipient();
  }

  /** Empty if the store's key has changed since. The node is then asked again. */
  public Optional<NodeInventory> open(String node, Bytes sealed) {
    try {
      return Optional.of(Json.readWhole(storeKey.open(sealed), NodeInventory.class));
    } catch (ProblemException e) {
      nodes.planChanged(node);
      return Optional.empty();
    }
  }
}
