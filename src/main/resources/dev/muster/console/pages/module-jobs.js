// One module's scheduled jobs, with the runs of one of them and the output of one run.
import { get, orgPath } from "../core/api.js";
import { count, date, duration } from "../core/format.js";
import { h } from "../core/html.js";
import { moduleHref } from "../core/links.js";
import { changeButton } from "../change/buttons.js";
import * as changes from "../change/job-changes.js";
import { paged, section } from "../ui/parts.js";
import { polled } from "../ui/polled.js";
import { sentence, uncoloured } from "../ui/problems.js";
import { jobTable, look, noJobs } from "./jobs.js";

const REFRESH_SECONDS = 2;
const RUNS_SHOWN = 20;

export async function load({ module, query }, signal) {
  const jobs = (await get(orgPath("/jobs"), signal)).jobs.filter((job) => job.module === module);
  const job = jobs.find((each) => each.service === query.get("job")) ?? jobs[0];
  return {
    jobs,
    job,
    ...(job && (await get(changes.jobPath(module, job.service, "/runs"), signal))),
  };
}

export function view({ jobs, job, runs }, { module, query }) {
  if (!job) {
    return noJobs("It has no scheduled job");
  }
  const { service, state } = job;
  const chosen = query.has("run")
    ? runs.find(({ id, node }) => id === query.get("run") && node === (query.get("node") ?? node))
    : runs[0];
  return [
    jobTable(jobs, (each) => each.service),
    section(
      `Runs of ${service}`,
      h(
        "div.actions",
        changeButton("Run now", changes.run(module, service)),
        state === "paused"
          ? changeButton("Resume the schedule", changes.resume(module, service))
          : changeButton("Pause the schedule", changes.pause(module, service)),
      ),
      runs.length === 0
        ? h("p.card.nothing", "It has not run yet.")
        : h(
            "div.history",
            timeline(module, service, runs, chosen),
            chosen
              ? details(module, service, chosen)
              : h("p.card.nothing", "That run has not begun yet, or its record is no longer kept."),
          ),
    ),
  ];
}

function timeline(module, job, all, chosen) {
  const [runs, more] = paged("runs", all, RUNS_SHOWN);
  const entry = (run) =>
    h(
      "li",
      { key: `${run.id} ${run.node}` },
      h(
        "a",
        {
          href: moduleHref(module, "jobs", { job, run: run.id, node: run.node }),
          "aria-current": run === chosen,
        },
        h("span", date(run.due)),
        look(run.outcome),
        h("span.note", `${run.manual ? "by hand" : "on schedule"}, on ${run.node}`),
      ),
    );
  return h(
    "ol.card.timeline.runs",
    { "aria-label": "Runs" },
    runs.map(entry),
    more && h("li", more),
  );
}

function details(module, job, run) {
  const facts = [
    run.exitCode !== undefined && `exit code ${run.exitCode}`,
    run.duration && `took ${duration(run.duration)}`,
    run.attempts > 1 && count(run.attempts, "attempt"),
    run.revision && `revision ${run.revision}`,
  ];
  const search = new URLSearchParams({ run: run.id, node: run.node });
  return h(
    "div.run",
    h(
      "div.deployment-head",
      h("h3", `Run ${run.id}`),
      h("span", { role: "status" }, look(run.outcome)),
    ),
    h("p.note", facts.filter(Boolean).join(" · ")),
    run.detail && h("p", sentence(run.detail)),
    run.attempts > 0 &&
      polled(changes.jobPath(module, job, `/output?${search}`), REFRESH_SECONDS, output, {
        final: ({ outcome }) => outcome !== "running",
        version: run.outcome,
      }),
  );
}

function output({ output: lines }) {
  return lines.length === 0
    ? h("p.card.nothing", "There is no output.")
    : h(
        "pre.log.output",
        { role: "region", "aria-label": "Output", tabIndex: 0 },
        lines.map(uncoloured).join("\n"),
      );
}
