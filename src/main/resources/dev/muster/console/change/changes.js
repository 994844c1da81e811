// Every change that the console can make: the request, and the command that does the same.
import { modulePath, orgPath } from "../core/api.js";
import { count } from "../core/format.js";

function operation(module, words, asked, texts) {
  return {
    ...texts,
    module,
    words,
    path: modulePath(module, "/operations"),
    body: (consent) => ({ operation: asked, consent }),
  };
}

function choice(words, asked, texts) {
  return {
    ...texts,
    words,
    path: orgPath("/choices"),
    body: (consent) => ({ choice: asked, consent }),
  };
}

const flag = (name, value) => (value ? [name, String(value)] : []);

export const restart = (module, services = []) =>
  operation(
    module,
    ["restart", module, ...services],
    { type: "restart", services },
    {
      title: `Restart ${[module, ...services].join(" ")}`,
      verb: "Restart",
      summary: "Replicas restart batch by batch, at the same revision.",
    },
  );

export const stop = (module, services = []) =>
  operation(
    module,
    ["stop", module, ...services],
    { type: "stop", services },
    {
      title: `Stop ${[module, ...services].join(" ")}`,
      verb: "Stop",
      summary: "It stays stopped until you start it. Its data is kept.",
      danger: true,
    },
  );

export const start = (module, services = []) =>
  operation(
    module,
    ["start", module, ...services],
    { type: "start", services, dependenciesOnly: false },
    {
      title: `Start ${[module, ...services].join(" ")}`,
      verb: "Start",
      summary:
        services.length > 0
          ? "It starts, with all that it depends on."
          : "Its stopped services start, with all that they depend on.",
    },
  );

export const scale = (module, service, replicas, spread = false) =>
  operation(
    module,
    ["scale", module, `${service}=${replicas}`],
    { type: "scale", counts: { [service]: replicas } },
    {
      title: `Scale ${module}`,
      verb: "Scale",
      summary: `${service} runs ${count(replicas, "replica")} ${spread ? "in the whole fleet" : "on each node"}.`,
    },
  );

export const rollback = (module, to) =>
  operation(
    module,
    ["rollback", module, ...flag("--to", to)],
    { type: "rollback", to },
    {
      title: `Roll back ${module}`,
      verb: "Roll back",
      summary: `It goes back to ${to ? `the version of deployment ${to}` : "the last other version that passed"}. Placement, counts, settings and secrets stay as they are.`,
    },
  );

export const resume = (module) =>
  operation(
    module,
    ["resume", module],
    { type: "resume" },
    {
      title: `Resume ${module}`,
      verb: "Resume",
      summary: "The deployment that was paused or failed is tried again.",
    },
  );

export const promote = (module) =>
  operation(
    module,
    ["promote", module],
    { type: "promote" },
    {
      title: `Promote the canary of ${module}`,
      verb: "Promote",
      summary: "The canary gets all requests, and the deployment goes on.",
    },
  );

export const cancel = (module) =>
  operation(
    module,
    ["cancel", module],
    { type: "cancel" },
    {
      title: `Cancel the deployment of ${module}`,
      verb: "Cancel the deployment",
      summary: "What is queued is dropped, and what is under way is treated as failed.",
      danger: true,
    },
  );

export const converge = (module) =>
  operation(
    module,
    ["converge", module],
    { type: "converge" },
    {
      title: `Converge ${module}`,
      verb: "Converge",
      summary: "The pending settings get their defaults. Nothing that is set is overwritten.",
    },
  );

export const set = (module, name, value, node) =>
  operation(
    module,
    ["set", module, `${name}=${value}`, ...flag("--node", node)],
    { type: "set", node, values: { [name]: value } },
    {
      title: `Set ${name}`,
      verb: "Set",
      summary: `${module} gets the new value ${node ? `on ${node}` : "on every node that has none of its own"}.`,
    },
  );

export const unset = (module, name, node) =>
  operation(
    module,
    ["unset", module, name, ...flag("--node", node)],
    { type: "unset", node, names: [name], keepAbsent: false },
    {
      title: `Unset ${name}`,
      verb: "Unset",
      summary: "Your value is dropped, and the next one in line applies.",
    },
  );

export const pin = (node, provision, provider, consumer) =>
  choice(
    ["pin", node, provision, provider.node, provider.module, ...flag("--for", consumer)],
    { type: "pin", node, provision, fromNode: provider.node, module: provider.module, consumer },
    {
      title: `Pin ${provision} on ${node}`,
      verb: "Pin",
      summary: `${consumer ?? "Every module"} on ${node} gets ${provision} from ${provider.node}/${provider.module}.`,
    },
  );

export const unpin = (node, provision, consumer) =>
  choice(
    ["unpin", node, provision, ...flag("--for", consumer)],
    { type: "unpin", node, provision, consumer },
    {
      title: `Unpin ${provision} on ${node}`,
      verb: "Unpin",
      summary: "The seat's holder answers instead, or else the only provider.",
    },
  );

export const giveSeat = (seat, { node, module }) =>
  choice(
    ["seat", "give", seat, node, module],
    { type: "give-seat", seat, node, module },
    {
      title: `Give the seat ${seat}`,
      verb: "Give the seat",
      summary: `${node}/${module} answers for the whole org, except where a pin says otherwise.`,
    },
  );

export const freeSeat = (seat) =>
  choice(
    ["seat", "free", seat],
    { type: "free-seat", seat },
    {
      title: `Free the seat ${seat}`,
      verb: "Free the seat",
      summary: "What it delivers is resolved again without it.",
    },
  );

export const rollbackSecret = (name) => ({
  title: `Roll back the secret ${name}`,
  verb: "Roll back",
  summary: "It rotates to the value that was current before, as a new version.",
  words: ["secret", "rollback", name],
  path: orgPath("/secrets/rollback"),
  body: (consent) => ({ name, noHooks: false, consent }),
});

export const refreshSecret = (name) => ({
  title: `Refresh the secret ${name}`,
  verb: "Refresh",
  summary: "Its driver is read now, and a new value is rotated in.",
  words: ["secret", "refresh", name],
  path: orgPath("/secrets/refresh"),
  body: (consent) => ({ names: [name], noHooks: false, consent }),
});

/** An empty value removes the label. */
export const label = (node, key, value) => ({
  title: `Label ${node}`,
  verb: value ? "Set the label" : "Remove the label",
  summary: `${node} ${value ? `gets the label ${key}=${value}` : `loses the label ${key}`}.`,
  words: ["node", "label", node, value ? `${key}=${value}` : `${key}-`],
  path: `/v1/nodes/${encodeURIComponent(node)}/label`,
  body: ({ dryRun }) => ({
    set: value ? { [key]: value } : {},
    remove: value ? [] : [key],
    dryRun,
  }),
});
