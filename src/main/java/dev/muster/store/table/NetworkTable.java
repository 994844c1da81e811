package dev.muster.store.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.muster.model.network.MeshNetwork;
import dev.muster.model.network.NetworkPlan;
import dev.muster.model.network.Subnet;
import dev.muster.support.Json;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import tools.jackson.core.JacksonException;

/** The private network's settings, and each node's part of it. */
public record NetworkTable(Sql sql, NodeTable nodes) {
  public MeshNetwork settings() {
    return sql.firstParsed(MeshNetwork.class, "SELECT body FROM network").orElse(MeshNetwork.NEW);
  }

  public void save(MeshNetwork settings) {
    sql.run(
        "INSERT INTO network (id, body) VALUES (1, ?) ON CONFLICT (id) DO UPDATE SET body = excluded.body",
        Json.text(settings));
  }

  /** Also those of removed nodes. A damaged one is left out, and so is planned again. */
  public SortedMap<String, NetworkPlan> plans() {
    SortedMap<String, NetworkPlan> plans = new TreeMap<>();
    sql.map(row -> row.getString(2), "SELECT node, body FROM network_plans")
        .forEach((node, body) -> parse(body).ifPresent(plan -> plans.put(node, plan)));
    return plans;
  }

  public void save(String node, NetworkPlan plan) {
    delete(node);
    sql.run("INSERT INTO network_plans (node, body) VALUES (?, ?)", node, Json.text(plan));
  }

  public void delete(String node) {
    sql.run("DELETE FROM network_plans WHERE node = ?", node);
    nodes.planChanged(node);
  }

  private static Optional<NetworkPlan> parse(String body) {
    try {
      return Optional.of(Json.readWhole(body.getBytes(UTF_8), NetworkPlan.class))
          .filter(plan ->
              plan.ranges()
                  .allMatch(range -> Subnet.isAddress(range) || Subnet.parse(range).isPresent()));
    } catch (JacksonException damaged) {
      return Optional.empty();
    }
  }
}
