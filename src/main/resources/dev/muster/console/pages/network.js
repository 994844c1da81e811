// The private network: each tunnel as its node sees it, the dead ones first.
import { app } from "../core/app.js";
import { bytes, count, words } from "../core/format.js";
import { h } from "../core/html.js";
import { conditions } from "../ui/conditions.js";
import { icon } from "../ui/icons.js";
import {
  command,
  empty,
  faint,
  filterBox,
  matches,
  mono,
  nodeLink,
  noMatch,
  paged,
  section,
  table,
} from "../ui/parts.js";
import { polled } from "../ui/polled.js";
import { sentence } from "../ui/problems.js";
import { badge } from "../ui/states.js";

const REFRESH_SECONDS = 5;

const CAUSES = {
  "no-handshake": "No handshake passes",
  filtered: "Handshakes pass, but no traffic",
  narrow: "Only packets too small for traffic pass",
};

const isDead = ({ state }) => state !== undefined && state !== "up";
const stateOf = (path) => (isDead(path) ? "dead" : (path.state ?? "new"));
const LOOKS = { dead: "failed", new: "waiting", up: "healthy" };

const PATHS = [
  {
    name: "Path",
    class: "lead",
    cell: ({ from, node, via }) => [
      nodeLink(from),
      " to ",
      nodeLink(node),
      via && faint(` via ${via}`),
    ],
  },
  {
    name: "State",
    cell: (path) => [
      badge(LOOKS[stateOf(path)], stateOf(path)),
      isDead(path) && h("p.note", CAUSES[path.state] ?? words(path.state)),
    ],
  },
  {
    name: "Handshake",
    cell: ({ handshakeSeconds: age }) => (age === undefined ? faint("never") : `${age} s ago`),
  },
  {
    name: "Round trip",
    class: "figure",
    cell: ({ roundTripMicros: time }) =>
      time === undefined ? faint("–") : `${(time / 1000).toFixed(1)} ms`,
  },
  { name: "MTU", class: "figure", cell: ({ mtu }) => mtu || faint("–") },
  { name: "Received", class: "figure", cell: ({ received }) => bytes(received) },
  { name: "Sent", class: "figure", cell: ({ sent }) => bytes(sent) },
];

const MEMBERS = [
  { name: "Node", class: "lead", cell: ({ name }) => nodeLink(name) },
  { name: "Address", cell: ({ address }) => (address ? mono(address) : faint("not joined")) },
  { name: "Tunnels", cell: ({ peers }) => peers.length },
  {
    name: "State",
    cell: ({ address, problem, rotating }) => [
      problem ? badge("warning") : address && badge("ready", "joined"),
      problem && h("p", sentence(problem.message)),
      problem?.hint && h("p.note", sentence(problem.hint)),
      rotating && h("p", "It has yet to change its key."),
    ],
  },
];

export const title = () => "Network";
export const heading = () => filterBox("Filter paths");
export const view = () => polled("/v1/network", REFRESH_SECONDS, network);

function network({ mode, range, nodes }) {
  if (mode !== "private") {
    return empty(
      "network",
      "The private network is off",
      "Traffic between machines is not encrypted. This turns it on:",
      command("muster network private"),
    );
  }
  const paths = nodes.flatMap(({ name, peers }) => peers.map((peer) => ({ from: name, ...peer })));
  const held = app.overview.conditions.filter(({ id }) => id.startsWith("network."));
  const [members, more] = paged(
    "members",
    nodes
      .filter(({ name, address }) => matches(name, address))
      .sort((a, b) => !a.problem - !b.problem),
  );
  return [
    verdict(paths, nodes, range),
    held.length > 0 && section("Conditions", null, conditions(held)),
    paths.length > 0 && pathTable(paths),
    members.length > 0 && section("Nodes", null, table("Nodes", MEMBERS, members), more),
  ];
}

function verdict(paths, nodes, range) {
  const dead = paths.filter(isDead).length;
  const troubled = nodes.filter((node) => node.problem).length;
  let look = ["good", "check", "No path is dead"];
  if (dead > 0) {
    look = ["bad", "warning", `${count(dead, "path")} ${dead === 1 ? "is" : "are"} dead`];
  } else if (troubled > 0) {
    look = ["wary", "query", `${count(troubled, "node")} may be cut off`];
  } else if (paths.length === 0) {
    look = ["calm", "info", "No module needs a tunnel yet"];
  }
  const [tone, shape, text] = look;
  return h(
    `div.verdict.${tone}`,
    h("span.emblem", icon(shape)),
    h(
      "div",
      h("p.verdict-text", { role: "status" }, text),
      h("p", "Traffic between machines is encrypted.", range && ` Addresses come from ${range}.`),
    ),
  );
}

function pathTable(paths) {
  const [rows, more] = paged(
    "paths",
    paths
      .filter((path) => matches(path.from, path.node, path.via, stateOf(path)))
      .sort((a, b) => isDead(b) - isDead(a)),
  );
  return section(
    "Paths",
    null,
    rows.length > 0
      ? table("Paths", PATHS, rows, ({ from, node }) => `${from} ${node}`)
      : noMatch(),
    more,
  );
}
