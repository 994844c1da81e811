package dev.muster.store.table;

import dev.muster.model.ModuleId;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.state.GracePeriod;
import dev.muster.model.state.NodeLoad;
import dev.muster.support.Json;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/** What each module reserves on its current and planned nodes, and the mesh's grace period. */
public record CpuMemoryReservationTable(Sql sql) {

  /** By node. */
  public SortedMap<String, NodeLoad> loadOfOthersThan(ModuleId module) {
    return sql.map(
        row -> new NodeLoad(row.getInt(2), new CpuAndMemory(row.getLong(3), row.getLong(4))),
        "SELECT node, count(*), sum(nano_cpus), sum(memory) FROM bookings WHERE NOT (org = ?"
            + " AND module = ?) GROUP BY node",
        module);
  }

  /** By node. */
  public SortedMap<String, CpuAndMemory> bookingsOf(ModuleId module) {
    return sql.map(
        row -> new CpuAndMemory(row.getLong(2), row.getLong(3)),
        "SELECT node, nano_cpus, memory FROM bookings" + Sql.OF_MODULE,
        module);
  }

  public List<String> nodesOf(String org) {
    return sql.texts("SELECT DISTINCT node FROM bookings WHERE org = ?", org);
  }

  public List<ModuleId> modulesOn(String node) {
    return sql.modules("SELECT org, module FROM bookings WHERE node = ?", node).stream()
        .sorted()
        .toList();
  }

  /** Adds to a module's bookings, and gives none of them up. */
  public void raise(ModuleId module, SortedMap<String, CpuAndMemory> wanted) {
    SortedMap<String, CpuAndMemory> all = bookingsOf(module);
    wanted.forEach((node, amount) -> all.merge(node, amount, CpuAndMemory::atLeast));
    replace(module, all);
  }

  public void replace(ModuleId module, SortedMap<String, CpuAndMemory> bookings) {
    SortedMap<String, CpuAndMemory> before = bookingsOf(module);
    bookings.forEach((node, amount) -> {
      if (!amount.equals(before.remove(node))) {
        sql.run(
            "INSERT INTO bookings (org, module, node, nano_cpus, memory) VALUES (?, ?, ?, ?, ?) ON"
                + " CONFLICT (org, module, node) DO UPDATE SET nano_cpus = excluded.nano_cpus,"
                + " memory = excluded.memory",
            module,
            node,
            amount.nanoCpus(),
            amount.memory());
      }
    });
    before
        .keySet()
        .forEach(node ->
            sql.run("DELETE FROM bookings" + Sql.OF_MODULE + " AND node = ?", module, node));
  }

  public void deleteOn(String node) {
    sql.run("DELETE FROM bookings WHERE node = ?", node);
  }

  /** Empty until the operator sets one. */
  public Optional<GracePeriod> grace() {
    return sql.firstParsed(GracePeriod.class, "SELECT body FROM grace");
  }

  public void save(GracePeriod grace) {
    sql.run(
        "INSERT INTO grace (id, body) VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET body ="
            + " excluded.body",
        Json.text(grace));
  }
}
