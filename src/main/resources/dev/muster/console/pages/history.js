// A module's deployments, and the difference between any two.
import { get, modulePath } from "../core/api.js";
import { app, moduleNamed, setUi } from "../core/app.js";
import { h } from "../core/html.js";
import { follow } from "../core/live.js";
import { changeButton } from "../change/buttons.js";
import * as changes from "../change/changes.js";
import { authorOf } from "../ui/author.js";
import { icon } from "../ui/icons.js";
import { faint, picker, since, stamp, table, unseen } from "../ui/parts.js";
import { problems } from "../ui/problems.js";
import { badge } from "../ui/states.js";
import { causes } from "./deployment.js";

export async function load({ module }, signal) {
  const { deployments } = await get(modulePath(module, "/deployments"), signal);
  const wanted = Number(app.ui.deployment);
  const chosen = deployments.find((each) => each.number === wanted) ?? deployments[0];
  const path = modulePath(
    module,
    `/deployments/${chosen.number}/detail${app.ui.base ? `?base=${Number(app.ui.base)}` : ""}`,
  );
  // The list is still of use where two versions cannot be compared.
  const detail = await get(path, signal).catch((failure) => ({ problems: failure.problems }));
  return { deployments, chosen, detail };
}

function choose(changed) {
  setUi(changed);
  follow();
}

export function view({ deployments, chosen, detail }, { module }) {
  const entry = (each) =>
    h(
      "li",
      { key: each.number },
      h(
        "button",
        {
          type: "button",
          "aria-current": each === chosen,
          onClick: () => choose({ deployment: each.number, base: "" }),
        },
        h("span", h("strong", `${each.number}. `), each.cause),
        badge(each.state),
        h(
          "span.note",
          each.version > 0 && `version ${each.version} · `,
          each.probation && "on probation · ",
          since(each.createdAt),
        ),
      ),
    );
  return h(
    "div.history",
    h("ol.card.timeline", { "aria-label": "Deployments" }, deployments.map(entry)),
    comparison(module, deployments, chosen, detail),
  );
}

function comparison(module, deployments, chosen, detail) {
  const others = deployments.filter((each) => each !== chosen && each.version);
  const bases = [
    ["", "Against what ran before"],
    ...others.map((each) => [String(each.number), `Against deployment ${each.number}`]),
  ];
  return h(
    "section",
    h(
      "div.section-head",
      h("div", h("h2", `Deployment ${chosen.number}`), stamp(chosen.createdAt), authorOf(chosen)),
      h(
        "div.actions",
        others.length > 0 &&
          picker("Compare", app.ui.base ?? "", bases, (base) =>
            choose({ deployment: chosen.number, base }),
          ),
        chosen.proven &&
          chosen.version !== moduleNamed(module)?.version &&
          changeButton("Roll back to this", changes.rollback(module, chosen.number)),
      ),
    ),
    causes(chosen) && h("div.card", causes(chosen)),
    detail.problems ? problems(detail.problems) : differences(detail.differences),
  );
}

function differences(all) {
  if (all.length === 0) {
    return h(
      "p.card.nothing",
      "Nothing differs in the module's files, settings, secrets or providers.",
    );
  }
  const columns = [
    {
      name: "What",
      class: "lead",
      cell: ({ service, subject }) => [service && faint(`${service} / `), subject],
    },
    { name: "Change", cell: ({ kind }) => badge(kind) },
    { name: "Values", cell: values },
  ];
  return [
    table("Differences", columns, all),
    h("p.note", "Values are left out wherever they could hold a secret, a setting or a variable."),
  ];
}

function values({ before, after }) {
  return (
    (before ?? after) !== undefined &&
    h(
      "span.values",
      before && h("del.bad", unseen("was "), before),
      before && after && icon("arrow"),
      after && h("ins.good", unseen("is "), after),
    )
  );
}
