// Keeps the page current: read it, wait until the controller's cursor moves, read it again.
import { get, orgPath } from "./api.js";
import { app, fail, goHome, redraw, setUi } from "./app.js";

const LEAST_PAUSE_MILLIS = 400;
const RETRY_MILLIS = 2000;
export const TYPING_MILLIS = 250;
/** A page that is slow to read is read less often, so that watching costs the controller little. */
const PAUSE_PER_READ = 4;

let following;
let typing;

/** Call it before the session changes, so that a late 401 for the old one is ignored. */
export function stopFollowing() {
  following?.abort();
}

/** Begins the first read while the page's code is still being loaded. Pass it to `follow`. */
export function readAhead(org) {
  const ahead = afterCursor(org);
  // `follow` handles a failure. This only avoids an unhandled rejection.
  ahead.then(({ overview }) => overview).catch(() => {});
  return ahead;
}

/** The cursor comes first, so that no change can fall between it and what is read. */
async function afterCursor(org, seen, signal) {
  const query = seen === undefined ? "" : `?seen=${seen}`;
  const { cursor } = await get(orgPath(`/cursor${query}`, org), signal);
  return { cursor, overview: get(orgPath("/overview", org), signal) };
}

/** Starts keeping the current page up to date, and stops any earlier run. */
export async function follow(ahead) {
  stopFollowing();
  following = new AbortController();
  const { signal } = following;
  const early = [ahead];
  let seen;
  while (!signal.aborted && app.me) {
    try {
      await visible();
      const { cursor, overview } = await (early.pop() ?? afterCursor(app.org, seen, signal));
      const began = performance.now();
      await read(overview, signal);
      seen = cursor;
      await learnOrgs(signal);
      await pause(Math.max(LEAST_PAUSE_MILLIS, PAUSE_PER_READ * (performance.now() - began)));
    } catch (failure) {
      if (signal.aborted) {
        return;
      }
      seen = undefined;
      if (failure.passes) {
        redraw({ online: false });
      } else if (failure.problems?.[0]?.code === "no-such-org" && app.org !== "default") {
        goHome(app.me, `There is no org ${app.org}.`);
      } else {
        fail(failure);
      }
      await pause(RETRY_MILLIS);
    }
  }
}

/** For what the controller searches: reads the page again once the typing pauses. */
export function search(changes) {
  setUi(changes);
  clearTimeout(typing);
  typing = setTimeout(follow, TYPING_MILLIS);
}

async function read(coming, signal) {
  const [overview, data] = await Promise.all([coming, app.page.load?.(app.route, signal) ?? {}]);
  if (!signal.aborted) {
    redraw({ overview, data, problems: null, online: true });
  }
}

/** Loads the list of orgs. It runs after the page is drawn, so as not to delay it. */
async function learnOrgs(signal) {
  if (!app.orgs && !app.me.org) {
    const { orgs } = await get("/v1/orgs", signal);
    redraw({ orgs: orgs.map((org) => org.name) });
  }
}

export function pause(millis) {
  return new Promise((resolve) => setTimeout(resolve, millis));
}

/** A hidden tab asks for nothing, and leaves the browser's few connections to the others. */
export async function visible() {
  while (document.hidden) {
    await new Promise((resolve) => {
      document.addEventListener("visibilitychange", resolve, { once: true });
    });
  }
}
