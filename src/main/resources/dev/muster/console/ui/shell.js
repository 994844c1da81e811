// The frame around every page: header, navigation and footer.
import { signOut } from "../core/api.js";
import { app, fail, may, toast } from "../core/app.js";
import { number, words } from "../core/format.js";
import { h } from "../core/html.js";
import { follow, stopFollowing } from "../core/live.js";
import { href } from "../core/links.js";
import { SECTIONS } from "../core/routes.js";
import { ChangeDialog } from "../change/dialog.js";
import { followedChanges } from "../change/verdict.js";
import { icon } from "./icons.js";
import { command, picker, unseen } from "./parts.js";
import { problems, sentence } from "./problems.js";
import { themePicker } from "./theme.js";

const brand = () =>
  h(
    "span.brand",
    h("img", { src: new URL("../icon.svg", import.meta.url).href, alt: "", width: 24, height: 24 }),
    "Muster",
  );

export function shell() {
  const news = h("div.toast", { role: "status", key: "toast" }, app.toast && h("p", app.toast));
  if (!app.me) {
    document.title = "Sign in · Muster";
    return [welcome(), news];
  }
  const title = app.page.title(app.route);
  const wrong = app.overview?.conditions.length ?? 0;
  document.title = `${wrong ? `(${wrong}) ` : ""}${title} · ${app.org} · Muster`;
  const ready = app.data && !app.problems;
  return [
    h(
      "div.shell",
      h(
        "header.top",
        h("button.skip", { type: "button", onClick: skip }, "Skip to the page"),
        brand(),
        orgPicker(),
      ),
      navigation(wrong),
      h(
        "main",
        { "aria-busy": !app.data && !app.problems },
        !app.online && offline(),
        followedChanges(),
        h(
          "div.page-head",
          h("h1", { tabIndex: -1 }, title),
          app.overview && !app.problems && app.page.heading?.(app.route),
        ),
        !app.problems && app.page.tabs?.(app.route),
        app.problems && problems(app.problems),
        ready &&
          h(
            "div.page",
            { key: app.route.address, "data-address": app.route.address },
            app.page.view(app.data, app.route),
          ),
      ),
      footer(),
      app.change && h(ChangeDialog, { key: app.change.title, change: app.change }),
    ),
    news,
  ];
}

function skip() {
  document.querySelector("h1").focus();
}

function orgPicker() {
  const choose = (org) => location.assign(`#/${org}/${app.route.section.path}`);
  return app.orgs?.length > 1
    ? picker(
        "Org",
        app.org,
        app.orgs.map((org) => [org, org]),
        choose,
      )
    : h("span.chip", unseen("Org "), app.org);
}

function navigation(wrong) {
  const link = (section) =>
    h(
      "a",
      {
        href: href(section.path),
        "aria-current": section === app.route.section ? "page" : undefined,
      },
      icon(section.name.toLowerCase()),
      section.name,
      section.path === "" && wrong > 0 && h("span.tally", number(wrong), unseen(" wrong")),
    );
  return h(
    "nav.sections",
    { "aria-label": "Sections" },
    SECTIONS.filter((section) => may(section.role ?? "viewer")).map(link),
  );
}

function offline() {
  return h(
    "p.banner.wary",
    { role: "alert" },
    icon("warning"),
    h(
      "span",
      h("strong", "The controller does not answer. "),
      "What you see may be out of date. Trying again; after a restart, it may need a new link from ",
      h("code", "muster console"),
      ".",
    ),
  );
}

async function leave() {
  stopFollowing();
  try {
    await signOut();
    fail({ status: 401, problems: [{ message: "you have signed out" }] });
  } catch (failure) {
    toast(`You are still signed in: ${failure.message}.`);
    follow();
  }
}

function footer() {
  return h(
    "footer.foot",
    h(
      "p.who",
      h("strong", app.me.name),
      h("span.faint", words(app.me.role)),
      h(`span.pulse.${app.online ? "good" : "wary"}`, app.online ? "Live" : "Offline"),
    ),
    h(
      "div.foot-actions",
      themePicker(),
      h("button", { type: "button", onClick: leave }, "Sign out"),
    ),
  );
}

function welcome() {
  const reason = (app.signedOut ?? app.problems ?? [])[0];
  return h(
    "main.welcome",
    h(
      "div.card",
      brand(),
      h("h1", "Sign in with a link"),
      reason &&
        h(
          "p.banner.wary",
          { role: "alert" },
          icon("warning"),
          h("span", sentence(reason.message), "."),
        ),
      h("p", "Run this where you use Muster, and open the link that it prints:"),
      command("muster console"),
      h(
        "p.faint",
        "A link works once. It gives this browser that command's role and org for up to 12 hours.",
      ),
    ),
  );
}
