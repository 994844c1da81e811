// The last hour of a module or a node, with its deployments marked.
import { modulePath } from "../core/api.js";
import { bytes, count, number, words } from "../core/format.js";
import { h } from "../core/html.js";
import { moduleHref } from "../core/links.js";
import { chart } from "../ui/chart.js";
import { faint, paged, section, since, table } from "../ui/parts.js";
import { polled } from "../ui/polled.js";
import { problems } from "../ui/problems.js";
import { badge, lookOf } from "../ui/states.js";

const REFRESH_SECONDS = 6;
const DEPLOYMENTS_SHOWN = 10;
const MEBIBYTE = 1024 * 1024;

const percent = (value) => `${value.toFixed(value < 10 ? 1 : 0)}%`;

const DEPLOYMENTS = [
  {
    name: "Deployment",
    class: "lead",
    cell: ({ module, number: its }) =>
      h("a", { href: moduleHref(module, "history", { deployment: its }) }, `${module} ${its}`),
  },
  { name: "Cause", cell: ({ cause }) => cause },
  { name: "State", cell: ({ state }) => badge(state) },
  { name: "Began", cell: ({ at }) => since(at) },
];

export const load = () => ({});

export const view = (_, { module }) =>
  lastHour(modulePath(module, "/last-hour"), {
    cpu: "of one core, all replicas together",
    memory: "all replicas together",
    disk: "of the fullest disk of its nodes",
  });

/** `notes` say what the figures for `cpu`, `memory` and `disk` are of. */
export function lastHour(path, notes) {
  return polled(path, REFRESH_SECONDS, (hour) => {
    const [deployments, more] = paged("marks", hour.deployments.toReversed(), DEPLOYMENTS_SHOWN);
    return [
      problems(hour.warnings, "wary"),
      section(
        "The last hour",
        faint("A dashed line is a deployment"),
        h("div.charts", charts(hour, notes)),
      ),
      deployments.length > 0 &&
        section("Deployments", null, table("Deployments", DEPLOYMENTS, deployments), more),
    ];
  });
}

function charts({ until, minutes, deployments }, notes) {
  const marks = deployments.map(({ module, number: its, state, at }) => ({
    ago: (Date.parse(until) - Date.parse(at)) / 60_000,
    tone: lookOf(state).tone === "bad" ? "bad" : "calm",
    text: `Deployment ${its} of ${module}: ${words(state)}`,
  }));
  const pointsOf = (field) =>
    minutes
      .filter((minute) => minute[field] !== undefined)
      .map((minute) => ({ ago: minute.ago, value: minute[field] }));
  const level = (name, field, format, least, note) => {
    const points = pointsOf(field);
    const headline = points[0]?.ago === 0 ? format(points[0].value) : "–";
    return chart({ name, headline, note, points, marks, format, least });
  };
  const tally = (name, field, noun, note, tone) => {
    const points = pointsOf(field);
    const all = points.reduce((sum, point) => sum + point.value, 0);
    const format = (value) => `${count(value, noun)} a minute`;
    const headline = points.length > 0 ? number(all) : "–";
    return chart({ name, headline, note, points, marks, format, least: 10, tone });
  };
  return [
    level("CPU", "cpuPercent", percent, 10, notes.cpu),
    level("Memory", "memoryBytes", bytes, MEBIBYTE, notes.memory),
    level("Disk", "diskPercent", percent, 100, notes.disk),
    tally("Requests", "requests", "request", "in this hour, on ports fronted as HTTP"),
    tally("Errors", "errors", "error", "of those requests", "bad"),
  ];
}
