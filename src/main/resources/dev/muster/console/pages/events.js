// What has happened, newest first.
import { get, orgPath } from "../core/api.js";
import { app } from "../core/app.js";
import { h } from "../core/html.js";
import { search } from "../core/live.js";
import {
  cutOff,
  empty,
  filterBox,
  moduleLink,
  mono,
  nodeLink,
  noMatch,
  paged,
  picker,
  stamp,
  table,
} from "../ui/parts.js";
import { sentence } from "../ui/problems.js";
import { badge } from "../ui/states.js";

const LEVELS = [
  ["", "Every level"],
  ["warning", "Warnings and errors"],
  ["error", "Errors"],
];

export const title = () => "Events";
export const heading = () =>
  h(
    "div.actions",
    picker("Level", app.ui.level ?? "", LEVELS, (level) => search({ level })),
    filterBox("Filter events", search),
  );

export async function load(_, signal) {
  const { filter, level } = app.ui;
  const query = new URLSearchParams({ search: filter, ...(level && { level }) });
  return { ...(await get(orgPath(`/events?${query}`), signal)), searched: filter || level };
}

export function view({ events, searched }) {
  if (events.length === 0 && !searched) {
    return empty(
      "events",
      "Nothing has happened yet",
      "Deployments, conditions and changes of wiring appear here as they happen. `muster notify` sends them to you.",
    );
  }
  const [rows, more] = paged("rows", events.toReversed());
  const columns = [
    {
      name: "Event",
      class: "lead wide",
      cell: (each) => [
        h("p.plain", sentence(each.message)),
        h(
          "p.facts",
          mono(each.kind),
          each.module && moduleLink(each.module),
          each.node && nodeLink(each.node),
        ),
      ],
    },
    { name: "Level", cell: (each) => badge(each.level) },
    { name: "When", cell: (each) => stamp(each.time) },
  ];
  return [
    rows.length > 0 ? table("Events", columns, rows, (each) => each.sequence) : noMatch(),
    more || cutOff(events),
  ];
}
