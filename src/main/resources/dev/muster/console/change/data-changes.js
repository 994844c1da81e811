// The changes to a module's data. They have the form of those in changes.js.
import { get, modulePath } from "../core/api.js";
import { date } from "../core/format.js";
import { h } from "../core/html.js";

const described = ({ id, time, node }) => `snapshot ${id}, taken on ${node} at ${date(time)}`;

/** Work that needs no deployment, and whose plan is one sentence. */
function run(module, path, request, plan, texts) {
  return {
    ...texts,
    module,
    path: modulePath(module, path),
    body: ({ dryRun }) => ({ ...request, dryRun }),
    plan: () => h("p.card.nothing", plan),
    progress: ({ id }) => get(modulePath(module, `/data-runs/${id}`)),
  };
}

export const backUp = (module, repository) =>
  run(
    module,
    "/data-backups",
    { repository },
    "A service with a dump command goes on running. Any other that writes to the data is frozen for a moment.",
    {
      title: `Back up ${module}`,
      verb: "Back up",
      summary: `Each node that has its data puts a snapshot into ${repository}.`,
      words: ["data", "backup", module, "--repo", repository],
    },
  );

export const verify = (module, repository, snapshot) =>
  run(
    module,
    "/data-verifications",
    { repository, snapshots: [snapshot.id] },
    "The replicas and their data are not touched.",
    {
      title: `Verify a backup of ${module}`,
      verb: "Verify",
      summary: `The ${described(snapshot)}, is restored into a scratch copy, and checked there.`,
      words: ["data", "verify", module, "--snapshot", snapshot.id, "--repo", repository],
    },
  );

export const restore = (module, repository, snapshot) => ({
  module,
  title: `Restore the data of ${module}`,
  verb: "Restore",
  summary: `Its data goes back to the ${described(snapshot)}. What that replaces stays on the node until you remove it.`,
  danger: true,
  words: ["data", "restore", module, "--snapshot", snapshot.id, "--repo", repository],
  path: modulePath(module, "/data-restores"),
  body: (consent) => ({ repository, snapshots: [snapshot.id], consent }),
});

/** With no `to`, the controller chooses, and the plan names its choice. */
export const move = (module, from, to) => ({
  module,
  title: `Move the data of ${module}`,
  verb: "Move",
  summary: `The services that have data on ${from} move with it, after a short stop. The old copy stays until you remove it.`,
  words: ["data", "move", module, "--from", from, ...(to ? ["--to", to] : [])],
  path: modulePath(module, "/data-moves"),
  body: (consent) => ({ from, to, consent }),
});
