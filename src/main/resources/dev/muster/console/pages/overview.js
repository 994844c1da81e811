// The overview: what is wrong, and what to do about it.
import { app } from "../core/app.js";
import { count, number } from "../core/format.js";
import { h } from "../core/html.js";
import { remedy } from "../change/buttons.js";
import { conditions } from "../ui/conditions.js";
import { icon } from "../ui/icons.js";
import { command, commandOf, empty, moduleLink, paged, section, since } from "../ui/parts.js";
import { problem, problems } from "../ui/problems.js";
import { isTroubled } from "../ui/states.js";
import { grid } from "./grid.js";

/** This notice is only advice. Every other one means that the controller cannot work. */
const REMINDER = "not-installed";
const FAILURES_SHOWN = 3;

export const title = () => "Overview";

export function view() {
  const { overview } = app;
  const troubles = overview.notices.filter((notice) => notice.code !== REMINDER);
  const failed = overview.modules.filter((module) => module.failure);
  return [
    verdict(overview, troubles, failed),
    problems(troubles, "bad", remedy),
    overview.conditions.length > 0 && section("Conditions", null, conditions(overview.conditions)),
    failed.length > 0 && section("Failed deployments", null, failures(failed)),
    overview.modules.length > 0 ? grid(overview) : firstSteps(),
    problems(
      overview.notices.filter((notice) => notice.code === REMINDER),
      "calm",
    ),
  ];
}

function failures(modules) {
  const newest = modules.toSorted(
    (a, b) => Date.parse(b.failure.endedAt) - Date.parse(a.failure.endedAt),
  );
  const [shown, more] = paged("failures", newest, FAILURES_SHOWN);
  return [h("div.card.problems", shown.map(failure)), more];
}

function failure({ name, failure: { deployment, cause, state, endedAt, why } }) {
  const ended = state === "rolled-back" ? "was rolled back" : "failed";
  return problem(
    {
      message: `deployment ${deployment} of ${name} (${cause}) ${ended}: ${why}`,
      hint: "This stays until the next `up` or rollback passes, or the same change does.",
    },
    "wary",
    null,
    h("p.facts", moduleLink(name), since(endedAt)),
  );
}

function verdict({ nodes, modules, conditions: held }, troubles, failed) {
  const cells = modules.flatMap((module) => module.assignments);
  const total = (wanted) =>
    cells.filter((each) => wanted(each.state)).reduce((sum, each) => sum + each.nodes.length, 0);
  const wrong = held.length + troubles.length;
  const troubled = total(isTroubled);
  const busy = modules.filter((module) => module.deployment).length;
  let look = ["good", "check", "Nothing is wrong"];
  if (wrong > 0) {
    look = [
      "bad",
      "warning",
      `${count(wrong, "thing")} ${wrong === 1 ? "needs" : "need"} your attention`,
    ];
  } else if (troubled > 0) {
    look = ["wary", "query", `${count(troubled, "assignment")} may be unhealthy`];
  } else if (failed.length > 0) {
    look = ["wary", "back", `${count(failed.length, "deployment")} did not pass`];
  }
  const ready = nodes.filter((node) => node.state === "ready").length;
  const facts = [
    share(ready, nodes.length, "node", "ready"),
    cells.length > 0 &&
      share(
        total((state) => state === "healthy"),
        total(() => true),
        "assignment",
        "healthy",
      ),
    busy > 0 && `${count(busy, "deployment")} under way`,
  ];
  const [tone, shape, text] = look;
  return h(
    `div.verdict.${tone}`,
    h("span.emblem", icon(shape)),
    h(
      "div",
      h("p.verdict-text", { role: "status" }, text),
      h("p", facts.filter(Boolean).join(" · ")),
    ),
  );
}

function share(part, whole, noun, state) {
  return `${part === whole ? "" : `${number(part)} of `}${count(whole, noun)} ${state}`;
}

export function firstSteps() {
  return empty(
    "modules",
    "Nothing runs here yet",
    "A module is a folder with a Compose file. Run this in one, and it appears here as it starts.",
    command(commandOf("up", ".")),
  );
}
