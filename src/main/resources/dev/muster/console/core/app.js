// The console's state. Views read it, and every change to it redraws the whole page.
export const app = {
  me: null,
  org: null,
  /** The orgs that the user may switch to; null until they are loaded. */
  orgs: null,
  route: null,
  /** The page's module: `title`, `view` and perhaps `load`. */
  page: null,
  overview: null,
  data: null,
  /** Why the page cannot be shown. */
  problems: null,
  /** Why there is no session; empty if there has been none. */
  signedOut: null,
  online: true,
  /** What the user has typed or opened on this page. */
  ui: {},
  change: null,
  /** The changes made here that have no verdict yet, or have failed. */
  followed: [],
  toast: null,
};

const ROLES = ["viewer", "operator", "org-admin", "mesh-admin"];
const TOAST_MILLIS = 6000;
/** The parts of `ui` that the address holds, so that a reload or a link keeps them. */
const IN_ADDRESS = ["filter", "level", "service", "node", "deployment", "base"];

let draw = () => {};
let toastTimer;

export function onRedraw(drawing) {
  draw = drawing;
}

export function redraw(changes = {}) {
  Object.assign(app, changes);
  draw();
}

export function uiOf(query) {
  return {
    filter: "",
    ...Object.fromEntries([...query].filter(([key]) => IN_ADDRESS.includes(key))),
  };
}

export function setUi(changes) {
  const ui = { ...app.ui, ...changes };
  if (IN_ADDRESS.some((key) => key in changes)) {
    const [path, search] = location.hash.split("?");
    const query = new URLSearchParams(search);
    for (const key of IN_ADDRESS.filter((each) => each in changes)) {
      if (ui[key]) {
        query.set(key, ui[key]);
      } else {
        query.delete(key);
      }
    }
    history.replaceState(null, "", `${path || "#/"}${query.size > 0 ? `?${query}` : ""}`);
  }
  redraw({ ui });
}

/** Leaves an address that this session has no page for. */
export function goHome(me, why) {
  toast(why);
  location.replace(`#/${me.org ?? "default"}`);
}

export function toast(text) {
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => redraw({ toast: null }), TOAST_MILLIS);
  redraw({ toast: text });
}

export function fail(failure) {
  const problems = failure.problems ?? [{ message: failure.message }];
  redraw(
    failure.status === 401
      ? { signedOut: problems, me: null, org: null, followed: [] }
      : { problems },
  );
}

/** Only decides what is offered. The controller decides what is allowed. */
export function may(role) {
  return ROLES.indexOf(app.me.role) >= ROLES.indexOf(role);
}

export function moduleNamed(name) {
  return app.overview?.modules.find((module) => module.name === name);
}

/** Only a mesh admin may change a module that is shared with other orgs. */
export function mayChange(name) {
  return may(moduleNamed(name)?.shared ? "mesh-admin" : "operator");
}
