// The org's scheduled jobs, the ones that have gone wrong first.
import { get, orgPath } from "../core/api.js";
import { words } from "../core/format.js";
import { h } from "../core/html.js";
import { moduleHref } from "../core/links.js";
import {
  empty,
  faint,
  filterBox,
  matches,
  mono,
  nodeLink,
  noMatch,
  paged,
  since,
  stamp,
  table,
} from "../ui/parts.js";
import { badge } from "../ui/states.js";

/** The outcomes of runs and the states of jobs that look like another state. */
const LOOKS = {
  succeeded: "passed",
  "timed-out": "failed",
  skipped: "cancelled",
  missed: "warning",
  scheduled: "waiting",
  overdue: "failed",
};

export const look = (state) => badge(LOOKS[state] ?? state, words(state));
const isWrong = (job) => job.failed || job.overdue;

export const title = () => "Jobs";
export const heading = () => filterBox("Filter jobs");
export const load = (_, signal) => get(orgPath("/jobs"), signal);

export function view({ jobs }) {
  if (jobs.length === 0) {
    return noJobs("No module has a scheduled job");
  }
  const found = jobs.filter((job) =>
    matches(job.module, job.service, job.node, job.state, job.last?.outcome),
  );
  return found.length > 0 ? jobTable(found, (job) => `${job.module} / ${job.service}`) : noMatch();
}

export const noJobs = (heading) =>
  empty(
    "jobs",
    heading,
    "A service with a schedule runs as a job, and appears here with its runs and their output.",
    h("pre.example", 'x-muster:\n  schedule: "30 2 * * *"'),
  );

export function jobTable(all, nameOf) {
  const [rows, more] = paged(
    "jobs",
    all.toSorted((a, b) => isWrong(b) - isWrong(a)),
  );
  const columns = [
    {
      name: "Job",
      class: "lead",
      cell: (job) =>
        h("a", { href: moduleHref(job.module, "jobs", { job: job.service }) }, nameOf(job)),
    },
    { name: "Schedule", cell: ({ schedule }) => mono(schedule) },
    { name: "Node", cell: ({ node }) => (node ? nodeLink(node) : faint("none")) },
    {
      name: "State",
      cell: ({ state, running, overdue }) =>
        h("span.badges", look(state), running > 0 && look("running"), overdue && look("overdue")),
    },
    {
      name: "Last run",
      cell: ({ last }) =>
        last
          ? h("span.badges", look(last.outcome), since(last.startedAt ?? last.due))
          : faint("never"),
    },
    { name: "Next", cell: ({ next }) => next && stamp(next) },
  ];
  return [table("Jobs", columns, rows, (job) => [job.module, job.service, job.node].join()), more];
}
