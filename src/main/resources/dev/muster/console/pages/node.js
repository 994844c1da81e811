// One node: its last hour, and how far its drain has got.
import { app, may } from "../core/app.js";
import { orgPath } from "../core/api.js";
import { h } from "../core/html.js";
import { nodeHref } from "../core/links.js";
import { changeButton } from "../change/buttons.js";
import * as changes from "../change/node-changes.js";
import { drainPlan } from "../ui/drain-plan.js";
import { icon } from "../ui/icons.js";
import { section } from "../ui/parts.js";
import { polled } from "../ui/polled.js";
import { badge } from "../ui/states.js";
import { lastHour } from "./charts.js";

const REFRESH_SECONDS = 2;

const STAGES = {
  accepted: ["busy", "turn", "is draining."],
  failed: ["bad", "cross", "is not drained. The rest moves as soon as it can."],
  partly: ["wary", "warning", "is drained, but these modules stay."],
  done: ["good", "check", "is drained."],
};

const nodeNamed = (name) => app.overview.nodes.find((node) => node.name === name);

export const title = (route) => route.node;

export function heading({ node: name }) {
  const node = nodeNamed(name);
  return (
    node && [
      badge(node.state),
      h("a", { href: nodeHref(name) }, "Its labels and modules"),
      h("div.actions", drainButton(node)),
    ]
  );
}

export function drainButton({ name, draining }) {
  const change = draining ? changes.undrain(name) : changes.drain(name);
  return changeButton(change.verb, change, { role: "mesh-admin", label: change.title });
}

export function view(_, { node: name }) {
  return [
    nodeNamed(name)?.draining &&
      may("mesh-admin") &&
      section("Drain", null, polled(changes.drainPath(name), REFRESH_SECONDS, progress)),
    lastHour(orgPath(`/nodes/${encodeURIComponent(name)}/last-hour`), {
      cpu: "of all its cores",
      memory: "used on the whole machine",
      disk: "of its fullest disk",
    }),
  ];
}

function progress(drain) {
  const { outcome, node, modules } = drain;
  const [tone, shape, text] = STAGES[outcome === "done" && modules.length > 0 ? "partly" : outcome];
  return [
    h(`p.banner.${tone}`, { role: "status" }, icon(shape), h("span", `${node} ${text}`)),
    drainPlan(drain),
  ];
}
