// The data that the org's modules keep, and how each copy is backed up.
import { get, orgPath } from "../core/api.js";
import { words } from "../core/format.js";
import { h } from "../core/html.js";
import {
  empty,
  faint,
  filterBox,
  matches,
  moduleLink,
  nodeLink,
  noMatch,
  paged,
  since,
  table,
} from "../ui/parts.js";
import { badge, isTroubled } from "../ui/states.js";

/** Each state of a copy or of its backup, with the state whose look it has. */
const LOOKS = {
  "in-use": "healthy",
  "left-behind": "stopped",
  missing: "failed",
  unprotected: "warning",
  "not-copied": "warning",
  pending: "waiting",
  unverified: "waiting",
  verified: "passed",
  failing: "failed",
};

const look = (state) => badge(LOOKS[state], words(state));
const needsCare = ({ state, backup }) => isTroubled(LOOKS[state]) || isTroubled(LOOKS[backup]);
const rank = (row) => (needsCare(row) ? 0 : row.inUse ? 1 : 2);

/** Without a schedule, only the repository knows of snapshots, and the module's page asks it. */
function when(time, { backup }) {
  if (time) {
    return since(time);
  }
  return backup && faint({ unprotected: "not scheduled", "not-copied": "–" }[backup] ?? "none yet");
}

export const title = () => "Data";
export const heading = () => filterBox("Filter data");
export const load = (_, signal) => get(orgPath("/data"), signal);

export function view({ data }) {
  if (data.length === 0) {
    return noData("No module keeps any data");
  }
  const found = data.filter((row) => matches(row.module, row.node, row.key, row.state, row.backup));
  const module = { name: "Module", class: "lead", cell: (row) => moduleLink(row.module, "data") };
  return found.length > 0 ? copies(found, module) : noMatch();
}

export const noData = (heading) =>
  empty("data", heading, "Volumes and data folders appear here, each with its last backup.");

/** The table of copies, the worst first. `first` and `last` are more columns. */
export function copies(all, first, last) {
  const [rows, more] = paged(
    "copies",
    all.toSorted((a, b) => rank(a) - rank(b)),
  );
  const columns = [
    first,
    {
      name: "Name",
      class: first ? undefined : "lead",
      cell: ({ key, kind, location }) =>
        h("span", { title: location }, key, faint(` ${words(kind)}`)),
    },
    { name: "Node", cell: ({ node }) => nodeLink(node) },
    { name: "State", cell: ({ state }) => look(state) },
    { name: "Backup", cell: ({ backup }) => backup && look(backup) },
    { name: "Last backup", cell: (row) => when(row.backedUpAt, row) },
    { name: "Last verified", cell: (row) => when(row.verifiedAt, row) },
    last,
  ];
  const keyOf = (row) => [row.module, row.node, row.kind, row.key, row.location].join();
  return [table("Data", columns, rows, keyOf), more];
}
