// The changes to a scheduled job. They have the form of those in changes.js.
import { get, modulePath } from "../core/api.js";
import { words } from "../core/format.js";
import { h } from "../core/html.js";

export const jobPath = (module, job, rest) =>
  modulePath(module, `/jobs/${encodeURIComponent(job)}${rest}`);

export const run = (module, job) => ({
  module,
  title: `Run ${job} of ${module}`,
  verb: "Run",
  summary: "It runs once now, also while it is paused.",
  words: ["job", "run", module, job],
  path: jobPath(module, job, "/run"),
  body: ({ dryRun }) => ({ dryRun }),
  plan: () =>
    h("p.card.nothing", "A run starts on each node that has the job. Its schedule stays."),
  progress: async ({ requested }) => {
    const { runs } = await get(jobPath(module, job, "/runs"));
    return verdict(requested.map((id) => runs.find((each) => each.id === id)));
  },
});

/** A run has no record until its node takes it up. */
function verdict(runs) {
  if (runs.some((each) => !each || each.outcome === "running")) {
    return { outcome: "accepted" };
  }
  const problems = runs
    .filter(({ outcome }) => outcome !== "succeeded")
    .map(({ node, outcome, detail }) => ({
      message: `the run on ${node}: ${detail ?? words(outcome)}`,
    }));
  return { outcome: problems.length > 0 ? "failed" : "done", problems };
}

function pausing(module, job, paused, verb, summary) {
  return {
    module,
    title: `${verb} ${job} of ${module}`,
    verb,
    summary,
    words: ["job", verb.toLowerCase(), module, job],
    path: jobPath(module, job, "/pause"),
    body: ({ dryRun }) => ({ paused, dryRun }),
  };
}

export const pause = (module, job) =>
  pausing(module, job, true, "Pause", "Its due times are skipped. A run in progress goes on.");

export const resume = (module, job) =>
  pausing(module, job, false, "Resume", "It runs again from its next due time.");
