// Where the services of a spread module are: a row for each node, and a column for each service.
import { number, unique, words } from "../core/format.js";
import { h } from "../core/html.js";
import { faint, nodeLink, paged, section, table } from "../ui/parts.js";
import { badge, BY_URGENCY, isTroubled, lookOf } from "../ui/states.js";

const NODES_SHOWN = 12;

/** Shows nothing for a module that each of its nodes has whole. */
export function servicesByNode(assignments) {
  if (!assignments.some((each) => each.spread)) {
    return null;
  }
  const services = unique(
    assignments.flatMap((each) => each.replicas.map((replica) => replica.service)),
  ).sort();
  const [rows, more] = paged(
    "spread",
    assignments.toSorted((a, b) => BY_URGENCY.indexOf(a.state) - BY_URGENCY.indexOf(b.state)),
    NODES_SHOWN,
    "nodes",
  );
  const columns = [
    { name: "Node", class: "lead", cell: ({ node }) => nodeLink(node) },
    ...services.map((service) => ({ name: service, cell: (row) => replicasOf(row, service) })),
  ];
  return section(
    "Services by node",
    null,
    h(
      "div.spread",
      table("Services by node", columns, rows, ({ node }) => node),
    ),
    more,
  );
}

/** What a silent node last said of its replicas is not their state. */
function replicasOf({ state, replicas }, service) {
  const byHealth = Map.groupBy(
    replicas.filter((each) => each.service === service),
    (each) => (state === "unknown" ? state : each.health),
  );
  const rank = (health) => (isTroubled(health) ? 0 : lookOf(health).tone === "good" ? 2 : 1);
  return byHealth.size === 0
    ? faint("–")
    : h(
        "span.badges",
        [...byHealth]
          .sort(([a], [b]) => rank(a) - rank(b))
          .map(([health, alike]) => badge(health, `${number(alike.length)} ${words(health)}`)),
      );
}
