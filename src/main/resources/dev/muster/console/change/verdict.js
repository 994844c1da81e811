// Follows a confirmed change to its verdict, on whichever page the user goes to meanwhile.
import { get, orgPath, post } from "../core/api.js";
import { app, redraw, toast } from "../core/app.js";
import { h } from "../core/html.js";
import { pause, visible } from "../core/live.js";
import { icon } from "../ui/icons.js";
import { problems } from "../ui/problems.js";
import { lookOf } from "../ui/states.js";

export const SUCCESSES = ["done", "unchanged", "planned", "accepted"];

/** Not a long poll, since a browser has only six connections for all of its tabs. */
const POLL_MILLIS = 700;
const ENDINGS = {
  "rolled-back": "it failed, and was undone",
  paused: "it stopped half way",
  refused: "it was refused",
  unknown: "how it ended is not known",
};

/**
 * A change that begins something other than a deployment or a rotation has a `progress` function.
 * Given the change's result, that fetches a document with an `outcome` and its `problems`.
 */
export async function followToVerdict(change, result) {
  const polls = pollsOf(change, result);
  toast(beginning(result, polls));
  if (polls.length === 0) {
    return;
  }
  const entry = { title: change.title, module: result.deployment && result.module, org: app.org };
  redraw({ followed: [...app.followed, entry] });
  const ends = await Promise.all(polls.map(end));
  const failed = ends.filter((each) => !succeeded(each, result));
  dismiss(entry);
  if (!app.me) {
    return;
  }
  if (failed.length === 0) {
    toast(`${change.title}: done.`);
  } else {
    const causes = failed.flatMap((each) => each.problems ?? []);
    redraw({
      toast: null,
      followed: [...app.followed, { ...entry, outcome: failed[0].outcome, causes }],
    });
  }
}

function pollsOf(change, result) {
  const { org } = app;
  const going = (each) => each.outcome === "accepted";
  if (change.progress) {
    return going(result) ? [() => change.progress(result)] : [];
  }
  return [
    ...[result, ...(result.related ?? [])]
      .filter((each) => going(each) && each.deployment)
      .map(
        (each) => () =>
          post(orgPath(`/modules/${each.module}/deployments/${each.deployment}/verdict`, each.org)),
      ),
    ...(result.secrets ?? [])
      .filter(going)
      .map((each) => () => get(orgPath(`/secrets/rotations/${each.rotation}`, org))),
  ];
}

async function end(poll) {
  while (app.me) {
    await pause(POLL_MILLIS);
    await visible();
    try {
      const state = await poll();
      if (state.outcome !== "accepted") {
        return state;
      }
    } catch (failure) {
      if (!failure.passes) {
        return { outcome: "unknown", problems: failure.problems };
      }
    }
  }
  return { outcome: "unknown" };
}

/** For a cancel, a deployment that was dropped or undone is a success. */
function succeeded({ outcome, problems: causes = [] }, { cancels = [] }) {
  return cancels.length > 0
    ? outcome === "rolled-back" ||
        (outcome === "failed" && causes.every((cause) => cause.code === "cancelled"))
    : SUCCESSES.includes(outcome);
}

function beginning({ outcome, deployment, module, cancels = [], related = [] }, polls) {
  if (deployment) {
    return `Deployment ${deployment} of ${module} ${cancels.length > 0 ? "is being cancelled" : "has begun"}.`;
  }
  if (related.length > 0) {
    return `It is being deployed to ${related.map((each) => each.module).join(", ")}.`;
  }
  if (polls.length > 0 || outcome === "accepted") {
    return "It has begun.";
  }
  return outcome === "unchanged" ? "There was nothing to change." : "Done.";
}

function dismiss(entry) {
  redraw({ followed: app.followed.filter((each) => each !== entry) });
}

/** A module's first tab shows its deployment anyway, while that is under way. */
export function followedChanges() {
  const shownHere = ({ org, module }) =>
    org === app.org && module && module === app.route.module && !app.route.tab;
  return app.followed.filter((each) => each.outcome || !shownHere(each)).map(followed);
}

function followed(entry) {
  const { title, outcome, causes = [] } = entry;
  const { tone, shape } = lookOf(outcome ?? "updating");
  return h(
    "div.followed",
    { role: outcome ? "alert" : "status" },
    h(
      `div.banner.${tone}`,
      icon(shape),
      h(
        "span",
        h("strong", `${title}: `),
        outcome ? (ENDINGS[outcome] ?? "it failed") : "under way",
      ),
      outcome && h("button", { type: "button", onClick: () => dismiss(entry) }, "Dismiss"),
    ),
    problems(causes),
  );
}
