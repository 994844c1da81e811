// What a drain does with each module on its node, and why some stay.
import { some } from "../core/format.js";
import { h } from "../core/html.js";
import { faint } from "./parts.js";
import { problems } from "./problems.js";
import { badge } from "./states.js";

const LOOKS = {
  moving: "rolling",
  waiting: "waiting",
  stuck: "failed",
  stays: "warning",
  moved: "done",
};

/** A node has the modules of every org, so those of any but the default one are org/module. */
export function drainPlan({ modules, problems: stuck, warnings }) {
  const row = ({ org, module, state, to, why }) =>
    h(
      "li",
      badge(LOOKS[state], state),
      h(
        "span",
        h("strong", org === "default" ? module : `${org}/${module}`),
        to.length > 0 && faint(` to ${some(to)}`),
        state === "waiting" && why && faint(` ${why.message}`),
      ),
    );
  return [
    modules.length > 0 && h("ul.card.steps", modules.map(row)),
    problems(stuck),
    problems(warnings, "wary"),
  ];
}
