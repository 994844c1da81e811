// Draining a node, and ending that. They have the form of the changes in changes.js.
import { get } from "../core/api.js";
import { h } from "../core/html.js";
import { drainPlan } from "../ui/drain-plan.js";

const nodePath = (node, rest) => `/v1/nodes/${encodeURIComponent(node)}${rest}`;

export const drainPath = (node) => nodePath(node, "/drain");

export const drain = (node) => ({
  title: `Drain ${node}`,
  verb: "Drain",
  summary: `What Muster has placed on ${node} moves to other nodes, and nothing more is placed on it. Data stays until you move it.`,
  danger: true,
  words: ["node", "drain", node],
  path: drainPath(node),
  body: ({ dryRun }) => ({ dryRun }),
  // A module that cannot move is no refusal: the node is marked, and the others leave.
  read: (result, dryRun) =>
    result.outcome === "failed" ? { ...result, outcome: dryRun ? "planned" : "accepted" } : result,
  plan: (result) =>
    result.modules.length > 0 ? drainPlan(result) : h("p.card.nothing", "No module is on it."),
  progress: () => get(drainPath(node)),
});

export const undrain = (node) => ({
  title: `Undrain ${node}`,
  verb: "Undrain",
  summary: `${node} takes modules again. Nothing moves back, and a move that is under way goes on.`,
  words: ["node", "undrain", node],
  path: nodePath(node, "/undrain"),
  body: ({ dryRun }) => ({ dryRun }),
});
