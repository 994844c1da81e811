// A deployment's canaries: their requests and errors beside the old revision's.
import { modulePath } from "../core/api.js";
import { number } from "../core/format.js";
import { h } from "../core/html.js";
import { changeButton } from "../change/buttons.js";
import * as changes from "../change/changes.js";
import { faint, table } from "../ui/parts.js";
import { polled } from "../ui/polled.js";
import { badge } from "../ui/states.js";

const REFRESH_SECONDS = 2;

const OUTCOMES = {
  open: ["monitoring", "being judged"],
  "too-little-traffic": ["pending", "too little traffic to say"],
  passed: ["passed", "passed"],
};

const COLUMNS = [
  { name: "Revision", class: "lead", cell: ({ name }) => name },
  { name: "Share", class: "figure", cell: ({ percent }) => `${percent}%` },
  { name: "Requests", class: "figure", cell: ({ requests }) => number(requests) },
  {
    name: "Errors",
    class: "figure",
    cell: ({ requests, errors }) => [
      number(errors),
      errors > 0 && faint(` (${((100 * errors) / requests).toFixed(1)}%)`),
    ],
  },
  {
    name: "Mean time",
    class: "figure",
    cell: ({ requests, millis }) =>
      requests > 0 ? `${number(Math.round(millis / requests))} ms` : faint("–"),
  },
];

/** Shows nothing unless a canary shares the requests. */
export function canaries(module, deployment) {
  const view = (answer) => {
    const own = answer.canaries.filter((each) => each.deployment === deployment);
    return (
      own.length > 0 &&
      h(
        "div.canaries",
        own.map(comparison),
        h(
          "div.actions",
          own[0].stage === "trying" &&
            changeButton("Promote", changes.promote(module), { style: "primary" }),
          changeButton("Cancel the canary", changes.cancel(module)),
        ),
      )
    );
  };
  return polled(modulePath(module, "/canaries"), REFRESH_SECONDS, view, { waiting: null });
}

function comparison({ service, percent, step, steps, stage, outcome, current, previous }) {
  return [
    h(
      "div.deployment-head",
      h("h3", `The canary of ${service}`),
      stage === "trying" ? badge(...OUTCOMES[outcome]) : badge(stage),
      faint(`step ${step} of ${steps}, counted since it began`),
    ),
    table(`The canary of ${service}`, COLUMNS, [
      { name: "Canary", percent, ...current },
      { name: "Old", percent: 100 - percent, ...previous },
    ]),
  ];
}
