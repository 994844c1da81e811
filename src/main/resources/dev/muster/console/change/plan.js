// What a dry run says would happen.
import { count, some } from "../core/format.js";
import { h } from "../core/html.js";
import { faint } from "../ui/parts.js";
import { problems } from "../ui/problems.js";
import { badge } from "../ui/states.js";

const UPTAKE = {
  roll: "rolls to a new revision",
  restart: "restarts, batch by batch",
  none: "gets the new file, and keeps what it has read until it next starts",
};

const CANCELS = {
  dropped: ["cancelled", "is dropped, and has touched no replica"],
  undone: [
    "rolling-back",
    "stops, and the replicas that it has updated go back to the version before. Where that is not safe for the data, the module is paused",
  ],
  halted: ["halting", "is rolling back. That stops where it is, and the module waits for you"],
};

export function plan(result) {
  const results = [result, ...(result.related ?? [])];
  const steps = [
    ...(result.cancels ?? []).map(cancelStep),
    ...(result.promotes ? [promoteStep(result.promotes)] : []),
    ...results.flatMap(moduleSteps),
    ...(result.secrets ?? []).flatMap(secretSteps),
  ];
  const warnings = results.flatMap((each) => each.warnings ?? []);
  return [
    result.rollbackTo && h("p", h("strong", target(result.rollbackTo))),
    result.outcome === "unchanged"
      ? h("p.card.nothing", "This would change nothing.")
      : steps.length > 0
        ? h("ul.card.steps", steps)
        : warnings.length === 0 && h("p.card.nothing", "No replica is touched."),
    problems(warnings, "wary"),
  ];
}

/** A secret's target is a version's number, and a module's a version with its deployment. */
function target(to) {
  return typeof to === "number"
    ? `It goes back to the value of version ${to}.`
    : `It goes back to version ${to.version}${to.deployment ? `, as in deployment ${to.deployment}` : ""}.`;
}

function cancelStep({ deployment, cause, effect }) {
  const [look, text] = CANCELS[effect];
  return h(
    "li",
    badge(look, "cancel"),
    h("span", h("strong", `Deployment ${deployment} (${cause})`), " ", faint(text)),
  );
}

function promoteStep(deployment) {
  return step("update", `Deployment ${deployment}`, "replaces the replicas of the old revision");
}

function step(action, subject, ...details) {
  return h(
    "li",
    badge(action),
    h("span", h("strong", subject), " ", faint(details.filter(Boolean).join(" · "))),
  );
}

function moduleSteps({ module, plan: steps = [] }) {
  return steps.map(({ action, service, replicas, nodes, reasons }) =>
    step(
      action,
      `${module} / ${service}`,
      replicas > 1 && count(replicas, "replica"),
      `on ${some(nodes)}`,
      reasons.join(", "),
    ),
  );
}

function secretSteps({ name, from, to, hooks, services }) {
  return [
    step("update", name, `version ${from} to version ${to}`),
    ...hooks.map((hook) =>
      step("hook", `${hook.module} / ${hook.service}`, `runs its rotate command on ${hook.node}`),
    ),
    ...services.map((each) =>
      step(
        each.onChange === "none" ? "keep" : "restart",
        `${each.module} / ${each.service}`,
        UPTAKE[each.onChange],
      ),
    ),
  ];
}
