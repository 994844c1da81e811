// A deployment as it happens: its stages, its waves, and each node's way through the gate.
import { count, duration, number, words } from "../core/format.js";
import { h } from "../core/html.js";
import { moduleHref } from "../core/links.js";
import { changeButton, remedy } from "../change/buttons.js";
import * as changes from "../change/changes.js";
import { authorOf } from "../ui/author.js";
import { faint, since, unseen } from "../ui/parts.js";
import { problem } from "../ui/problems.js";
import { badge, mark } from "../ui/states.js";
import { canaries } from "./canary.js";

const OPEN = ["queued", "preparing", "rolling", "deferred", "halting", "rolling-back"];
const UNDOING = ["halting", "rolling-back", "rolled-back"];
/** These are no faults, and the canary's comparison has their buttons. */
const CANARY_WAITS = ["canary-running", "canary-waiting"];
const NODES_A_WAVE = 4;
const PROBLEMS_SHOWN = 5;

const VERDICTS = {
  "rolled-back": "It did not pass, and every node is back at the version before.",
  "rolling-back":
    "It did not pass. The nodes that it reached are going back to the version before.",
  halting: "It did not pass. The rollout is being stopped.",
  paused: "It stopped half way, and waits for you.",
  deferred: "It goes on by itself when the missing nodes are back.",
  failed: "It did not pass.",
};

export const isOpen = (deployment) => OPEN.includes(deployment.state);

export function deploymentPanel(module, deployment, detail) {
  const { number: its, state, cause, probation } = deployment;
  const open = isOpen(deployment);
  return h(
    "section.card.deployment",
    { key: "deployment" },
    h(
      "div.deployment-head",
      h("h2", `Deployment ${its}`),
      h("span", { role: "status" }, badge(state)),
      faint(
        cause,
        " · ",
        since(deployment.endedAt ?? deployment.createdAt),
        probation && ` · on probation for ${duration(probation)} more`,
      ),
      h(
        "div.actions",
        h("a", { href: moduleHref(module, "history", { deployment: its }) }, "What changed"),
        open && !UNDOING.includes(state) && changeButton("Cancel", changes.cancel(module)),
      ),
    ),
    authorOf(deployment),
    open && stages(state),
    VERDICTS[state] && h("p", VERDICTS[state]),
    ["rolling", "deferred"].includes(state) && canaries(module, its),
    open && waves(deployment, detail),
    causes(deployment),
  );
}

export function causes({ problems, warnings }) {
  const all = [
    ...problems.map((each) =>
      CANARY_WAITS.includes(each.code)
        ? problem({ message: each.message }, "calm")
        : problem(each, "bad", remedy),
    ),
    ...warnings.map((each) => problem(each, "wary", remedy)),
  ];
  return (
    all.length > 0 &&
    h(
      "div.causes",
      all.slice(0, PROBLEMS_SHOWN),
      all.length > PROBLEMS_SHOWN &&
        h("p.faint", `And ${number(all.length - PROBLEMS_SHOWN)} more.`),
    )
  );
}

function stages(state) {
  const undoing = UNDOING.includes(state);
  const prepared = !["queued", "preparing"].includes(state);
  const all = [
    ["Prepare", prepared ? "done" : state],
    ["Waves and gate", undoing ? "failed" : prepared ? state : "waiting"],
    undoing ? ["Roll back", "rolling-back"] : ["Probation", "waiting"],
  ];
  return h(
    "ol.stages",
    all.map(([name, its]) => h("li", mark(its), name, unseen(`: ${words(its)}`))),
  );
}

function waves({ progress }, detail) {
  const byNode = Map.groupBy(progress, (each) => each.node);
  if (detail.waves.length === 0) {
    return (
      byNode.size > 0 &&
      h(
        "ol.waves",
        h(
          "li.wave",
          h("h3", "Images"),
          [...byNode].map(([node, services]) => nodeAtGate(node, services, false)),
        ),
      )
    );
  }
  const wave = ({ nodes, passed }, place) => {
    const through = new Set(passed);
    const shown = nodes.toSorted((a, b) => through.has(a) - through.has(b)).slice(0, NODES_A_WAVE);
    return h(
      "li.wave",
      h(
        "h3",
        `Wave ${place + 1}`,
        faint(`${number(passed.length)} of ${number(nodes.length)} passed`),
      ),
      shown.map((node) => nodeAtGate(node, byNode.get(node) ?? [], through.has(node))),
      nodes.length > shown.length &&
        h("p.faint", `and ${number(nodes.length - shown.length)} more`),
    );
  };
  return h(
    "ol.waves",
    detail.waves.map(wave),
    detail.untouched > 0 &&
      h(
        "li.wave.later",
        h("h3", "Not touched so far"),
        h("p.faint", count(detail.untouched, "node")),
      ),
  );
}

function nodeAtGate(node, services, passed) {
  const failing = services.some((each) => each.step === "failing");
  const line = ({ service, step, detail, ready, replicas, remaining }) =>
    h(
      "p.note",
      `${service}: ${step}`,
      replicas > 1 && `, ${ready} of ${replicas} passed`,
      remaining && `, ${duration(remaining)} to go`,
      detail && `: ${detail}`,
    );
  return h(
    "div.gate",
    { key: node },
    mark(passed ? "passed" : failing ? "failing" : "rolling"),
    h("div", h("strong", node), passed ? faint(" passed") : services.map(line)),
  );
}
