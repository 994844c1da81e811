// A module as it is now: its newest deployment, what is wrong, and its replicas.
import { get, modulePath, orgPath } from "../core/api.js";
import { app, moduleNamed } from "../core/app.js";
import { count, grouped, unique } from "../core/format.js";
import { h } from "../core/html.js";
import { href } from "../core/links.js";
import { conditions } from "../ui/conditions.js";
import {
  command,
  commandOf,
  empty,
  faint,
  filterBox,
  matches,
  moduleLink,
  noMatch,
  paged,
  section,
  table,
} from "../ui/parts.js";
import { BY_URGENCY } from "../ui/states.js";
import { deploymentPanel, isOpen } from "./deployment.js";
import { Replicas } from "./replicas.js";
import { loadServices, serviceControls } from "./service-controls.js";
import { servicesByNode } from "./spread.js";

const NODES_SHOWN = 20;

export const statusOf = (module, signal) =>
  get(orgPath(`/status?module=${encodeURIComponent(module)}`), signal);

export async function load({ module }, signal) {
  const [status, { deployments }, services] = await Promise.all([
    statusOf(module, signal),
    get(modulePath(module, "/deployments"), signal),
    loadServices(module, signal),
  ]);
  const newest =
    deployments.findLast(isOpen) ?? deployments.find((each) => each.state !== "unchanged");
  if (!newest || !isOpen(newest)) {
    return { status, services, deployments, deployment: newest };
  }
  const [deployment, detail] = await Promise.all(
    ["", "/detail"].map((rest) =>
      get(modulePath(module, `/deployments/${newest.number}${rest}`), signal),
    ),
  );
  return { status, services, deployments, deployment, detail };
}

export function view({ status, services, deployments, deployment, detail }, { module }) {
  // The deployment's panel says that its canary waits, and has the same buttons.
  const shown = (id) =>
    deployment?.problems.some(({ code }) => code === "canary-waiting" && id.endsWith(code));
  const own = status.conditions.filter((each) => each.module === module && !shown(each.id));
  return [
    own.length > 0 && h("div", { key: "conditions" }, conditions(own)),
    deployment && deploymentPanel(module, deployment, detail),
    earlier(module, deployments, deployment),
    servicesByNode(status.assignments),
    status.assignments.length > 0 ? replicas(module, status.assignments) : nowhere(module),
    serviceControls(module, services, status.assignments[0]?.spread),
    bindings(status.assignments),
  ];
}

/** A `scale` or a `restart` ends neither the probation of the version, nor its failure. */
function earlier(module, deployments, newest) {
  const failed = moduleNamed(module)?.failure?.deployment;
  return deployments
    .filter((each) => each.number !== newest?.number && !isOpen(each))
    .filter((each) => each.probation || each.number === failed)
    .map((each) => h("div", { key: each.number }, deploymentPanel(module, each)));
}

function nowhere(module) {
  const node = app.overview.nodes[0]?.name ?? "NODE";
  return empty(
    "nodes",
    "It is on no node",
    "The module is stored, and runs once it is assigned.",
    command(commandOf("assign", node, module)),
  );
}

function replicas(module, all) {
  const found = all
    .filter((each) => matches(each.node, each.state))
    .sort((a, b) => BY_URGENCY.indexOf(a.state) - BY_URGENCY.indexOf(b.state));
  const [assignments, more] = paged("nodes", found, NODES_SHOWN, "nodes");
  return section(
    "Replicas",
    (all.length > NODES_SHOWN || app.route.query.has("filter")) && filterBox("Filter nodes"),
    found.length > 0 ? h(Replicas, { module, assignments }) : noMatch(),
    more,
  );
}

function bindings(assignments) {
  const all = assignments.flatMap((each) =>
    each.bindings.map((binding) => ({ ...binding, consumer: each.node })),
  );
  const [rows, more] = paged(
    "bindings",
    grouped(all, ({ provision, module, node, rule }) =>
      [provision, module, rule, rule === "co-location" || node].join(),
    ),
    NODES_SHOWN,
  );
  const columns = [
    { name: "Requires", class: "lead", cell: ([first]) => first.provision },
    {
      name: "From",
      cell: (alike) => [
        moduleLink(alike[0].module),
        faint(
          ` on ${unique(alike.map((each) => each.node)).length > 1 ? "each node" : alike[0].node}`,
        ),
      ],
    },
    { name: "Rule", cell: ([first]) => h("span.chip", first.rule) },
    {
      name: "For",
      cell: (alike) => (alike.length > 1 ? count(alike.length, "node") : alike[0].consumer),
    },
  ];
  return (
    rows.length > 0 &&
    section(
      "Providers",
      h("a", { href: href("wiring") }, "See the wiring"),
      table("Providers", columns, rows),
      more,
    )
  );
}
