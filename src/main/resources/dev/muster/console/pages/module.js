// One module: its head and its tabs.
import { mayChange, moduleNamed } from "../core/app.js";
import { h } from "../core/html.js";
import { moduleHref } from "../core/links.js";
import { changeButton } from "../change/buttons.js";
import * as changes from "../change/changes.js";
import { moduleBadges } from "../ui/states.js";
import * as charts from "./charts.js";
import * as history from "./history.js";
import * as logs from "./logs.js";
import * as data from "./module-data.js";
import * as jobs from "./module-jobs.js";
import * as settings from "./module-settings.js";
import * as running from "./running.js";
import * as terminal from "./terminal.js";

const TABS = [
  { path: "", name: "Replicas", page: running },
  { path: "charts", name: "Charts", page: charts },
  { path: "history", name: "History", page: history },
  { path: "logs", name: "Logs", page: logs },
  { path: "settings", name: "Settings", page: settings },
  { path: "data", name: "Data", page: data },
  { path: "jobs", name: "Jobs", page: jobs },
  { path: "terminal", name: "Terminal", page: terminal, offered: mayChange },
];

const tabOf = (route) => TABS.find((tab) => tab.path === route.tab) ?? TABS[0];

export const title = (route) => route.module;
export const load = (route, signal) => tabOf(route).page.load(route, signal);
export const view = (loaded, route) => tabOf(route).page.view(loaded, route);

export function heading({ module: name }) {
  const module = moduleNamed(name);
  if (!module) {
    return null;
  }
  const has = (state) => module.assignments.some((cells) => cells.state === state);
  const placed = module.assignments.length > 0;
  return [
    moduleBadges(module),
    h(
      "div.actions",
      has("paused") && changeButton("Resume", changes.resume(name), { style: "primary" }),
      has("stopped") && changeButton("Start", changes.start(name)),
      placed && !has("stopped") && changeButton("Restart", changes.restart(name)),
      placed && changeButton("Roll back", changes.rollback(name)),
      placed && !has("stopped") && changeButton("Stop", changes.stop(name)),
    ),
  ];
}

export function tabs(route) {
  return h(
    "nav.tabs",
    { "aria-label": route.module },
    TABS.filter((tab) => tab.offered?.(route.module) ?? true).map((tab) =>
      h(
        "a",
        {
          href: moduleHref(route.module, tab.path),
          "aria-current": tab === tabOf(route) ? "page" : undefined,
        },
        tab.name,
      ),
    ),
  );
}
