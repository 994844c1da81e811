// The buttons that lead to a change. Each opens its plan, and none changes anything itself.
import { app, may, mayChange, redraw } from "../core/app.js";
import { h } from "../core/html.js";
import { href, moduleHref } from "../core/links.js";
import * as changes from "./changes.js";
import { isConsent } from "./consent.js";

const ON_MODULE = new Map([
  ["resume", changes.resume],
  ["converge", changes.converge],
  ["restart", changes.restart],
  ["start", changes.start],
  ["cancel", changes.cancel],
  ["promote", changes.promote],
]);
const TABS = new Map([
  ["logs", "logs"],
  ["history", "history"],
  ["settings", "settings"],
  ["status", ""],
]);

/**
 * `change` is one of changes.js, or a form: a `title`, `fields`, and `make`, which turns their
 * values into a change. Returns false if the user may not make the change.
 */
export function changeButton(text, change, { style = "", role = "operator", label } = {}) {
  const allowed = may(role) && (!change.module || mayChange(change.module));
  return (
    allowed &&
    h(
      "button.changes",
      {
        type: "button",
        class: style,
        "aria-label": label,
        "aria-haspopup": "dialog",
        onClick: () => redraw({ change }),
      },
      text,
    )
  );
}

/** The button or link that does what a fix says, where the console can do exactly that. */
export function remedy(fix) {
  const [plain, ...options] = fix.replace(` --org ${app.org}`, "").split(/ (?=--)/);
  const [program, verb, ...rest] = plain.split(" ");
  if (program !== "muster" || !rest.every((word) => /^\w[\w./-]*$/.test(word))) {
    return null;
  }
  if (TABS.has(verb) && rest.length > 0 && options.length === 0) {
    const query = rest[1] && verb === "logs" ? { service: rest[1] } : null;
    return h("a.button", { href: moduleHref(rest[0], TABS.get(verb), query) }, `Open ${verb}`);
  }
  const page = options.length === 0 && pageOf(verb, rest);
  if (page) {
    return h("a.button", { href: page }, `Open ${verb === "job" ? "runs" : verb}`);
  }
  const option = (name) => options.find((each) => each.startsWith(`${name} `))?.split(" ")[1];
  const bare = changeOf(verb, rest, option);
  const flags = options.filter(isConsent);
  // An option that the change has not taken up would make the button do something else.
  return (
    bare &&
    options.every((each) => isConsent(each) || ` ${bare.words.join(" ")} `.includes(` ${each} `)) &&
    changeButton(bare.verb, { ...bare, flags }, { label: `${bare.verb}: ${fix}` })
  );
}

function pageOf(verb, [what, module, job, run]) {
  switch (`${verb} ${what}`) {
    case "job logs":
    case "job runs":
      return job && moduleHref(module, "jobs", { job, ...(run && { run }) });
    case "data snapshots":
      return module && moduleHref(module, "data");
    case "network status":
      return may("mesh-admin") && app.route.section.path !== "network" && href("network");
    default:
      return null;
  }
}

function changeOf(verb, rest, option) {
  const [first, second, third, fourth] = rest;
  switch (`${verb}/${rest.length}`) {
    case "pin/4":
      return changes.pin(first, second, { node: third, module: fourth }, option("--for"));
    case "unpin/2":
      return changes.unpin(first, second, option("--for"));
    case "rollback/1":
      return changes.rollback(first, Number(option("--to")) || undefined);
    case "unset/2":
      return changes.unset(first, second, option("--node"));
    case "seat/4":
      return first === "give" && changes.giveSeat(second, { node: third, module: fourth });
    case "seat/2":
      return first === "free" && changes.freeSeat(second);
    case "secret/2":
      return first === "rollback"
        ? changes.rollbackSecret(second)
        : first === "refresh" && changes.refreshSecret(second);
    default:
      return rest.length === 1 && ON_MODULE.get(verb)?.(first);
  }
}
