// Signs in, and shows the page that the address names.
import { render } from "./preact.js";
import { get, hasSession, onOtherSession, signIn } from "./core/api.js";
import { app, fail, goHome, onRedraw, redraw, toast, uiOf } from "./core/app.js";
import { follow, readAhead, stopFollowing } from "./core/live.js";
import { currentRoute } from "./core/routes.js";
import { shell } from "./ui/shell.js";
import { applyTheme } from "./ui/theme.js";

let navigations = 0;
let focused;

async function navigate() {
  const mine = ++navigations;
  const route = currentRoute();
  try {
    if (route.query.has("code")) {
      history.replaceState(null, "", `#/${route.org}`);
      await enter(route.query.get("code"));
    }
    if (!hasSession()) {
      return fail({ status: 401, problems: [] });
    }
    const ahead = route.org && readAhead(route.org);
    const [me, page] = await Promise.all([app.me ?? get("/v1/whoami"), pageOf(route)]);
    if (mine !== navigations) {
      return;
    }
    if (me.org && route.org && route.org !== me.org) {
      return goHome(me, `Your session is for the org ${me.org}, and not for ${route.org}.`);
    }
    show(me, page, route);
    follow(ahead);
  } catch (failure) {
    fail(failure);
  }
}

/**
 * A browser never fetches a script again that it could not get, so a page that was opened offline
 * waits for the controller, and then reloads the console.
 */
async function pageOf(route) {
  try {
    return await route.page();
  } catch (cause) {
    if (await get("/v1/whoami").catch(() => null)) {
      throw new Error("this page's scripts could not be loaded; reload it", { cause });
    }
    return {
      title: () => route.module ?? route.section.name,
      load: () => new Promise(() => location.reload()),
    };
  }
}

/** Signs in with a code. If the code is used up, an existing session is kept. */
async function enter(code) {
  stopFollowing();
  try {
    await signIn(code);
    app.me = null;
    app.orgs = null;
  } catch (failure) {
    if (failure.status !== 401 || !hasSession()) {
      throw failure;
    }
    toast("That link has been used or has expired, so you are signed in as before.");
  }
}

function show(me, page, route) {
  const org = route.org ?? me.org ?? "default";
  // Another tab of the same module keeps the focus where it is.
  const samePlace = org === app.org && route.module && route.module === app.route?.module;
  redraw({
    me,
    org,
    page,
    route,
    overview: org === app.org ? app.overview : null,
    data: null,
    problems: null,
    signedOut: null,
    change: null,
    ui: uiOf(route.query),
  });
  if (navigations > 1 && !samePlace) {
    scrollTo(0, 0);
    document.querySelector("h1")?.focus();
  }
}

/** When the control that had the focus is gone, the keyboard goes on from the page's heading. */
function draw() {
  render(shell(), document.getElementById("app"));
  if (focused?.isConnected === false && document.activeElement === document.body) {
    document.querySelector("h1")?.focus({ preventScroll: true });
  }
}

applyTheme();
onRedraw(draw);
addEventListener("focusin", (event) => {
  focused = event.target;
});
addEventListener("hashchange", navigate);
onOtherSession(() => location.reload());
navigate();
