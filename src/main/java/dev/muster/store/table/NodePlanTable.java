package dev.muster.store.table;

import dev.muster.model.Digests;
import dev.muster.model.ModuleId;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.ImageJob;
import dev.muster.model.plan.Order;
import dev.muster.model.state.Assignment;
import dev.muster.model.state.Installation;
import dev.muster.model.state.Mesh;
import dev.muster.model.state.PlacedImageJob;
import dev.muster.support.Json;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The orders and image jobs in each node's plan. Every change increments the plan's sequence. */
public record NodePlanTable(Sql sql, Mesh mesh, NodeTable nodes) {
  private static final String OF_INSTALLATION = Sql.OF_MODULE + " AND installation = ?";
  private static final String OF_OWNER = OF_INSTALLATION + " AND node = ?";

  /** An order as a plan lists it. */
  public record Listed(ResourceOwner owner, long generation, String hash) {}

  /** What is known of an assignment without reading its order. */
  public record Mark(String node, long generation, boolean passed) {}

  public List<Listed> on(String node) {
    return sql.list(
        row ->
            new Listed(
                new ResourceOwner(
                    mesh.id(),
                    node,
                    new ModuleId(row.getString(1), row.getString(2)),
                    row.getString(3)),
                row.getLong(4),
                row.getString(5)),
        "SELECT org, module, installation, generation, hash FROM assignments WHERE node = ? ORDER"
            + " BY org, module, installation",
        node);
  }

  /** Those of every installation of a module. */
  public List<Listed> listedOf(ModuleId module) {
    return sql.list(
        row ->
            new Listed(
                new ResourceOwner(mesh.id(), row.getString(1), module, row.getString(2)),
                row.getLong(3),
                row.getString(4)),
        "SELECT node, installation, generation, hash FROM assignments"
            + Sql.OF_MODULE
            + " ORDER BY node, installation",
        module);
  }

  /** Of every installation of a module. */
  public long count(ModuleId module) {
    return sql.number("SELECT count(*) FROM assignments" + Sql.OF_MODULE, module);
  }

  public List<Mark> marks(Installation installation) {
    return sql.list(
        row -> new Mark(row.getString(1), row.getLong(2), row.getBoolean(3)),
        "SELECT node, generation, passed FROM assignments" + OF_INSTALLATION,
        installation);
  }

  public boolean haveAllPassed(Installation installation) {
    String query = "SELECT count(*) FROM assignments" + OF_INSTALLATION + " AND passed = ?";
    return sql.number(query, installation, false) == 0;
  }

  public boolean hasPassed(ResourceOwner owner) {
    return sql.number(
            "SELECT count(*) FROM assignments" + OF_OWNER + " AND passed = ?", owner, true)
        > 0;
  }

  public Optional<Long> generation(ResourceOwner owner) {
    return sql.first(row -> row.getLong(1), "SELECT generation FROM assignments" + OF_OWNER, owner);
  }

  public Order order(ResourceOwner owner) {
    return sql.unsealed(Order.class, "SELECT sealed FROM assignments" + OF_OWNER, owner).getFirst();
  }

  public List<ImageJob> jobsOn(String node) {
    String query = "SELECT sealed FROM image_jobs WHERE node = ? ORDER BY org, module";
    return sql.unsealed(PlacedImageJob.class, query, node).stream()
        .map(PlacedImageJob::job)
        .toList();
  }

  public void delete(ResourceOwner owner) {
    sql.run("DELETE FROM assignments" + OF_OWNER, owner);
    nodes.planChanged(owner.node());
  }

  SortedMap<String, Assignment> of(Installation installation) {
    SortedMap<String, Assignment> byNode = new TreeMap<>();
    sql.list(
            row -> new Assignment(sql.unseal(row.getBytes(1), Order.class), row.getBoolean(2)),
            "SELECT sealed, passed FROM assignments" + OF_INSTALLATION,
            installation)
        .forEach(assignment -> byNode.put(assignment.node(), assignment));
    return byNode;
  }

  void save(@Nullable Assignment before, Assignment after) {
    Order order = after.order();
    ResourceOwner owner = order.owner();
    if (before != null && before.order().generation() == order.generation()) {
      if (before.passed() != after.passed() && before.order().equals(order)) {
        // The same bytes stay in the cache of decoded values.
        sql.run("UPDATE assignments SET passed = ?" + OF_OWNER, after.passed(), owner);
      } else if (before.passed() != after.passed()) {
        sql.run(
            "UPDATE assignments SET passed = ?, sealed = ?" + OF_OWNER,
            after.passed(),
            sql.seal(order),
            owner);
      }
      return;
    }
    sql.run(
        "INSERT INTO assignments (org, module, installation, node, generation, hash, passed,"
            + " sealed) VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (org, module, installation,"
            + " node) DO UPDATE SET generation = excluded.generation, hash = excluded.hash, passed"
            + " = excluded.passed, sealed = excluded.sealed",
        owner,
        order.generation(),
        Digests.ofParts(mesh.salt(), Json.text(order)),
        after.passed(),
        sql.seal(order));
    nodes.planChanged(owner.node());
  }

  Optional<PlacedImageJob> job(ModuleId module) {
    return sql.firstUnsealed(
        PlacedImageJob.class, "SELECT sealed FROM image_jobs" + Sql.OF_MODULE, module);
  }

  void replaceJob(
      ModuleId module, @Nullable PlacedImageJob before, @Nullable PlacedImageJob after) {
    if (before != null) {
      sql.run("DELETE FROM image_jobs" + Sql.OF_MODULE, module);
      nodes.planChanged(before.node());
    }
    if (after != null) {
      sql.run(
          "INSERT INTO image_jobs (org, module, node, sealed) VALUES (?, ?, ?, ?)",
          module,
          after.node(),
          sql.seal(after));
      nodes.planChanged(after.node());
    }
  }
}
