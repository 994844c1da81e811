package dev.muster.store.table;

import dev.muster.model.access.Org;
import dev.muster.store.dump.Schema;
import dev.muster.support.Json;
import dev.muster.support.Randoms;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** The orgs, with their limits. */
public record OrgTable(Sql sql) {
  private static final String SELECT = "SELECT name, allow_host, nodes, networks FROM orgs";

  public List<Org> all() {
    return sql.list(OrgTable::read, SELECT + " ORDER BY name");
  }

  public Optional<Org> find(String name) {
    return sql.first(OrgTable::read, SELECT + " WHERE name = ?", name);
  }

  public void save(Org org) {
    sql.run(
        "INSERT INTO orgs (name, allow_host, nodes, networks, id) VALUES (?, ?, ?, ?, ?) ON CONFLICT (name) DO UPDATE"
            + " SET allow_host = excluded.allow_host, nodes = excluded.nodes, networks = excluded.networks",
        org.name(),
        org.allowHost(),
        Json.text(org.on()),
        Json.text(org.networks()),
        Randoms.id());
  }

  /** With every row of every table that belongs to it. */
  public void delete(String name) {
    // From the schema, so that a table added later cannot be forgotten.
    Schema.tablesOf(sql.connection()).reversed().stream()
        .filter(table -> table.has("org"))
        .forEach(table -> sql.run("DELETE FROM " + table.name() + " WHERE org = ?", name));
    new ConditionTable(sql).deleteOf(name);
    new AuditTable(sql).moveToMesh(name);
    new WiringTable(sql).touch();
    sql.run("DELETE FROM orgs WHERE name = ?", name);
  }

  private static Org read(ResultSet row) throws SQLException {
    List<String> nodes = List.of(Json.read(row.getString(3), String[].class));
    return new Org(
        row.getString(1),
        row.getBoolean(2),
        nodes,
        List.of(Json.read(row.getString(4), String[].class)));
  }
}
