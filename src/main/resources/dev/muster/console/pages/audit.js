// Who did what, newest first.
import { get, orgPath } from "../core/api.js";
import { app, may } from "../core/app.js";
import { words } from "../core/format.js";
import { search } from "../core/live.js";
import {
  cutOff,
  empty,
  faint,
  filterBox,
  mono,
  noMatch,
  paged,
  stamp,
  table,
} from "../ui/parts.js";
import { badge } from "../ui/states.js";

export const title = () => "Audit";
export const heading = () => filterBox("Filter entries", search);

/** A mesh admin sees the mesh's own entries beside those of the chosen org. */
export async function load(_, signal) {
  const { filter } = app.ui;
  const query = new URLSearchParams({ search: filter });
  const path = may("mesh-admin")
    ? `/v1/audit?${query}&with=${encodeURIComponent(app.org)}`
    : orgPath(`/audit?${query}`);
  return { ...(await get(path, signal)), searched: filter };
}

export function view({ entries, searched }) {
  if (entries.length === 0 && !searched) {
    return empty(
      "audit",
      "Nobody has changed anything",
      "Every change is recorded here with who made it, and so is every read of a secret.",
    );
  }
  const [rows, more] = paged("rows", entries.toReversed());
  const columns = [
    { name: "Action", class: "lead", cell: (each) => mono(each.action) },
    { name: "Who", cell: (each) => [each.who, faint(` ${words(each.role)}`)] },
    may("mesh-admin") && { name: "Org", cell: (each) => each.org ?? faint("the mesh") },
    {
      name: "Outcome",
      cell: (each) => [
        badge(each.outcome ?? "unknown"),
        each.deployment && faint(` as deployment ${each.deployment}`),
      ],
    },
    { name: "When", cell: (each) => stamp(each.time) },
  ];
  return [
    rows.length > 0 ? table("Audit", columns, rows, (each) => each.sequence) : noMatch(),
    more || cutOff(entries),
  ];
}
