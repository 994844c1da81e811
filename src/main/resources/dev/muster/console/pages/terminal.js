// A terminal in one of a module's replicas, for those who may change the module.
import { app, mayChange, setUi } from "../core/app.js";
import { quoted } from "../core/format.js";
import { h } from "../core/html.js";
import { command, commandOf, empty, picker } from "../ui/parts.js";
import { Terminal } from "../terminal/terminal.js";
import { statusOf } from "./running.js";

const ENDED = ["completed", "stopped"];

const nameOf = ({ service, slot, node }) => `${service}.${slot} on ${node}`;

export async function load({ module }, signal) {
  const { assignments } = await statusOf(module, signal);
  const all = assignments.flatMap(({ node, replicas }) =>
    replicas
      .filter(({ health }) => !ENDED.includes(health))
      .map(({ service, slot }) => ({ service, slot, node })),
  );
  return { replicas: new Map(all.map((replica) => [nameOf(replica), replica])) };
}

export function view({ replicas }, { module }) {
  const { session } = app.ui;
  if (!mayChange(module)) {
    return empty(
      "terminal",
      "Your role has no terminal here",
      "It takes an operator or, in a module that is shared with other orgs, a mesh admin.",
    );
  }
  if (replicas.size === 0 && !session) {
    return empty("terminal", "No replica runs", "A terminal opens in a replica that is running.");
  }
  const name = replicas.has(app.ui.replica) ? app.ui.replica : [...replicas.keys()][0];
  const program = (app.ui.program ?? "sh").trim().split(/\s+/);
  const open = (event) => {
    event.preventDefault();
    const replica = replicas.get(name);
    setUi({ session: { key: (session?.key ?? 0) + 1, module, replica, name, program } });
  };
  return h(
    "section",
    name &&
      h(
        "form.toolbar",
        { key: "form", onSubmit: open },
        picker(
          "Replica",
          name,
          [...replicas.keys()].map((each) => [each, each]),
          (replica) => setUi({ replica }),
        ),
        h("input.mono", {
          "aria-label": "Program",
          required: true,
          spellcheck: false,
          autocapitalize: "off",
          value: app.ui.program ?? "sh",
          onInput: (event) => setUi({ program: event.target.value }),
        }),
        h("button.primary", { type: "submit" }, session ? "Open a new one" : "Open"),
      ),
    session
      ? h(Terminal, session)
      : h(
          "p.card.nothing",
          "The audit records that you opened it. It ends when you leave this page.",
        ),
    name && command(sameCommand(module, replicas.get(name), program)),
  );
}

/** Everything after the program goes to it, so the org's flag has to come before. */
function sameCommand(module, { service, slot, node }, program) {
  const line = commandOf("exec", "--node", node, "--slot", String(slot));
  return [line, ...[module, service, ...program].map(quoted)].join(" ");
}
