// The machines, and what is on each.
import { get } from "../core/api.js";
import { app, may } from "../core/app.js";
import { count, number } from "../core/format.js";
import { h } from "../core/html.js";
import { moduleHref, nodePageHref } from "../core/links.js";
import { changeButton } from "../change/buttons.js";
import * as changes from "../change/changes.js";
import {
  command,
  empty,
  faint,
  filterBox,
  matches,
  mono,
  noMatch,
  paged,
  section,
  table,
  unseen,
} from "../ui/parts.js";
import { badge, BY_URGENCY, mark } from "../ui/states.js";
import { labelsOf, rowsOf } from "./grid.js";
import { drainButton } from "./node.js";

const MODULES_SHOWN = 4;
const CONTROLLERS = [
  { name: "Controller", class: "lead", cell: (controller) => controller.name },
  { name: "State", cell: (controller) => badge(controller.state) },
  { name: "Address", cell: (controller) => controller.address && mono(controller.address) },
];

export const title = () => "Nodes";
export const heading = () => [
  faint(count(app.overview.nodes.length, "node")),
  filterBox("Filter nodes"),
];

export const load = (_, signal) => (may("mesh-admin") ? get("/v1/controllers", signal) : {});

export function view({ controllers = [] }) {
  const { nodes, modules } = app.overview;
  const found = rowsOf(nodes, modules).filter(({ node }) =>
    matches(node.name, node.state, node.address, ...labelsOf(node)),
  );
  const [rows, more] = paged(
    "rows",
    found.sort((a, b) => (a.node.state === "ready") - (b.node.state === "ready")),
  );
  const columns = [
    {
      name: "Node",
      class: "lead",
      cell: ({ node }) => h("a", { href: nodePageHref(node.name) }, node.name),
    },
    { name: "State", cell: ({ node }) => badge(node.state) },
    { name: "Address", cell: ({ node }) => node.address && mono(node.address) },
    {
      name: "Labels",
      cell: ({ node }) =>
        labelsOf(node).length > 0 &&
        h(
          "span.badges",
          labelsOf(node).map((label) => h("span.chip.mono", label)),
        ),
    },
    { name: "Modules", cell: (row) => modulesOn(row, modules) },
    may("mesh-admin") && {
      name: "",
      class: "buttons",
      cell: ({ node }) => h("div.actions", labelButton(node.name), drainButton(node)),
    },
  ];
  return [
    rows.length > 0
      ? table("Nodes", columns, rows, ({ node }) => node.name)
      : nodes.length > 0 && noMatch(),
    more,
    nodes.length < 2 && growth(),
    controllers.length > 0 &&
      section("Controllers", null, table("Controllers", CONTROLLERS, controllers)),
  ];
}

function modulesOn({ node, states }, modules) {
  const here = modules
    .map(({ name }, column) => ({ name, state: states[column] }))
    .filter((each) => each.state)
    .sort((a, b) => BY_URGENCY.indexOf(a.state) - BY_URGENCY.indexOf(b.state));
  const link = ({ name, state }) =>
    h(
      "a.marked",
      { href: moduleHref(name, "", { filter: node.name }), title: state },
      mark(state),
      name,
      unseen(`: ${state}`),
    );
  return here.length === 0
    ? faint("none in this org")
    : h(
        "span.badges",
        here.slice(0, MODULES_SHOWN).map(link),
        here.length > MODULES_SHOWN && faint(`and ${number(here.length - MODULES_SHOWN)} more`),
      );
}

function labelButton(node) {
  const form = {
    title: `Label ${node}`,
    fields: [
      { label: "Label", name: "key", required: true },
      { label: "Value (empty to remove the label)", name: "value" },
    ],
    make: ({ key, value }) => changes.label(node, key, value),
  };
  return changeButton("Label", form, { role: "mesh-admin", label: `Label ${node}` });
}

function growth() {
  return may("mesh-admin")
    ? empty(
        "nodes",
        "Add a machine",
        "With `muster serve --listen HOST:PORT` running here, this prints a token. Give it to `muster node run --join` on the new machine.",
        command("muster node add east"),
      )
    : empty(
        "nodes",
        "Need more machines?",
        "A mesh admin adds them, and chooses those that this org may use.",
      );
}
