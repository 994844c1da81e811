// One module's settings: each value, who set it, and what is pending.
import { get, modulePath } from "../core/api.js";
import { may, moduleNamed } from "../core/app.js";
import { count, words } from "../core/format.js";
import { h } from "../core/html.js";
import { changeButton } from "../change/buttons.js";
import * as changes from "../change/changes.js";
import { icon } from "../ui/icons.js";
import { empty, faint, mono, paged, table } from "../ui/parts.js";
import { badge } from "../ui/states.js";
import { nodesOf } from "./modules.js";

const EXAMPLE = `x-muster:
  settings:
    WORKERS: {default: "4"}`;

export function load({ module }, signal) {
  return may("operator") ? get(modulePath(module, "/settings"), signal) : {};
}

export function view({ settings }, { module }) {
  const pending = moduleNamed(module)?.pending ?? [];
  return [
    pending.length > 0 &&
      h(
        "div.banner.wary",
        icon("warning"),
        h(
          "span",
          h("strong", `${count(pending.length, "setting")} pending: ${pending.join(", ")}. `),
          "A setting added after the first install has no value until you converge.",
        ),
        changeButton("Converge", changes.converge(module), { style: "primary" }),
      ),
    !settings
      ? empty(
          "settings",
          "Values are for operators",
          "Your role sees which settings are pending, and none of their values.",
        )
      : settings.length > 0
        ? values(module, settings)
        : noSettings(),
    settings && h("div", changeButton("Set a variable", setForm(module))),
  ];
}

export function noSettings() {
  return empty(
    "settings",
    "No settings",
    "A setting is a variable with a default, which you can change without touching the files. A module declares it:",
    h("pre.example", EXAMPLE),
  );
}

function values(module, settings) {
  const [rows, more] = paged("settings", settings);
  const columns = [
    {
      name: "Setting",
      class: "lead",
      cell: (row) => [
        mono(row.name),
        row.node && faint(` on ${row.node}`),
        row.description && h("p.note", row.description),
      ],
    },
    { name: "Value", cell: value },
    {
      name: "Set by",
      cell: ({ setBy }) => (setBy === "pending" ? badge("pending") : h("span.chip", words(setBy))),
    },
    { name: "", class: "buttons", cell: (row) => buttons(module, row) },
  ];
  return [table("Settings", columns, rows, (row) => `${row.name} ${row.node}`), more];
}

function value(row) {
  const absent = row.setBy === "environment" ? "from the shell or .env; not shown" : "absent";
  return [
    row.value === undefined
      ? faint(absent)
      : row.value === ""
        ? faint("empty")
        : h("span.mono.value", row.value),
    row.moduleDefault !== undefined &&
      h("p.note", "The module's default is ", mono(row.moduleDefault || '""')),
    row.gone && h("p.note", "The module no longer has it"),
  ];
}

/** Without a `row`, it also asks for the name. */
function setForm(module, row) {
  const nodes = nodesOf(moduleNamed(module) ?? { assignments: [] });
  // A derived value is shown with its passwords masked, so it is no value to start from.
  const now = row?.setBy === "derived" ? "" : row?.value;
  return {
    module,
    title: `Set ${row?.name ?? "a variable"}`,
    fields: [
      ...(row ? [] : [{ label: "Name", name: "variable", required: true }]),
      { label: "Value", name: "value", lines: 3, value: now },
      {
        label: "Where",
        name: "node",
        value: row?.node,
        options: [["", "On every node"], ...nodes.map((node) => [node, `Only on ${node}`])],
      },
    ],
    make: ({ variable = row.name, value: typed, node }) =>
      // A browser drops carriage returns, so a value that was not edited is sent as it was.
      changes.set(
        module,
        variable,
        typed === now?.replace(/\r\n?/g, "\n") ? now : typed,
        node || undefined,
      ),
  };
}

function buttons(module, row) {
  return h(
    "div.actions",
    row.setBy === "operator" &&
      changeButton("Unset", changes.unset(module, row.name, row.node), {
        label: `Unset ${row.name}`,
      }),
    changeButton("Set", setForm(module, row), { label: `Set ${row.name}` }),
  );
}
