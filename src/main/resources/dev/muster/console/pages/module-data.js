// One module's data and its snapshots, with the buttons that back it up, restore it and move it.
import { get, modulePath, orgPath } from "../core/api.js";
import { app, mayChange } from "../core/app.js";
import { bytes, unique } from "../core/format.js";
import { h } from "../core/html.js";
import { moduleHref } from "../core/links.js";
import { changeButton } from "../change/buttons.js";
import * as changes from "../change/data-changes.js";
import { icon } from "../ui/icons.js";
import {
  command,
  commandOf,
  empty,
  faint,
  mono,
  paged,
  section,
  since,
  stamp,
  table,
} from "../ui/parts.js";
import { polled } from "../ui/polled.js";
import { badge } from "../ui/states.js";
import { copies, noData } from "./data.js";

/** Listing them runs restic, so it is done seldom, and when something has changed. */
const REFRESH_SECONDS = 60;
const SNAPSHOTS_SHOWN = 10;

export async function load({ module }, signal) {
  const [{ data }, { repositories, rules }] = await Promise.all([
    get(orgPath("/data"), signal),
    get(orgPath("/repositories"), signal),
  ]);
  const rule = rules.find((each) => each.module === module) ?? rules.find((each) => !each.module);
  return {
    own: data.filter((row) => row.module === module),
    repositories: repositories.map((each) => each.name),
    usual: rule?.policy?.repository,
  };
}

export function view({ own, repositories, usual }, { module, query }) {
  if (own.length === 0) {
    return noData("It keeps no data");
  }
  const repository = query.get("repository") ?? usual ?? repositories[0];
  const used = own.filter((row) => row.inUse);
  const version = JSON.stringify([own, app.followed.filter((each) => !each.outcome).length]);
  return [
    section(
      "Data",
      used.length > 0 &&
        h(
          "div.actions",
          repository && changeButton("Back up", changes.backUp(module, repository)),
          moveButton(module, used),
        ),
      copies(own),
    ),
    repository
      ? section(
          `Snapshots in ${repository}`,
          otherRepositories(module, repositories, repository),
          polled(
            modulePath(module, `/snapshots?repository=${encodeURIComponent(repository)}`),
            REFRESH_SECONDS,
            (listed) => snapshots(module, listed),
            { version, waiting: "Reading the repository…" },
          ),
        )
      : empty(
          "data",
          "There is nowhere to back it up to",
          "An org admin adds a repository, and then a schedule.",
          command(commandOf("repo", "add", "vault", "/mnt/backups")),
          command(commandOf("data", "protect")),
        ),
  ];
}

function otherRepositories(module, all, shown) {
  return h(
    "div.actions",
    all
      .filter((name) => name !== shown)
      .map((name) =>
        h("a", { href: moduleHref(module, "data", { repository: name }) }, `In ${name}`),
      ),
  );
}

function moveButton(module, used) {
  const from = unique(used.map((row) => row.node));
  const to = app.overview.nodes
    .filter(({ name, state }) => state === "ready" && (from.length > 1 || name !== from[0]))
    .map(({ name }) => name);
  const pairs = (names) => names.map((name) => [name, name]);
  return (
    to.length > 0 &&
    changeButton("Move", {
      module,
      title: `Move the data of ${module}`,
      fields: [
        { label: "From", name: "from", options: pairs(from) },
        { label: "To", name: "to", options: [["", "The emptiest node that fits"], ...pairs(to)] },
      ],
      make: (values) => changes.move(module, values.from, values.to || undefined),
    })
  );
}

function snapshots(module, { repository, snapshots: all }) {
  if (all.length === 0) {
    return h("p.card.nothing", `${repository} has no snapshot of ${module}.`);
  }
  const button = (text, change, { id }) => changeButton(text, change, { label: `${text} ${id}` });
  const columns = [
    { name: "Snapshot", class: "lead", cell: ({ id }) => mono(id) },
    { name: "Taken", cell: ({ time }) => stamp(time) },
    { name: "Node", cell: ({ node }) => node },
    { name: "Reason", cell: ({ reason }) => reason },
    { name: "Size", class: "figure", cell: (snapshot) => bytes(snapshot.bytes) },
    { name: "Verified", cell: ({ check }) => (check === "none" ? faint("not yet") : badge(check)) },
    mayChange(module) && {
      name: "",
      class: "buttons",
      cell: (snapshot) =>
        h(
          "div.actions",
          button("Verify", changes.verify(module, repository, snapshot), snapshot),
          button("Restore", changes.restore(module, repository, snapshot), snapshot),
        ),
    },
  ];
  const [rows, more] = paged("snapshots", all, SNAPSHOTS_SHOWN);
  return [lastVerified(all), table("Snapshots", columns, rows, ({ id }) => id), more];
}

/** Each node's data has snapshots of its own. */
function lastVerified(all) {
  return [...Map.groupBy(all, ({ node }) => node)].slice(0, SNAPSHOTS_SHOWN).map(([node, own]) => {
    const good = own.find(({ check }) => check === "passed");
    return h(
      `p.banner.${good ? "good" : "wary"}`,
      icon(good ? "check" : "warning"),
      good
        ? h(
            "span",
            `The last verified backup from ${node} is `,
            mono(good.id),
            ", taken ",
            since(good.time),
            ".",
          )
        : h("span", `No backup from ${node} has been verified.`),
    );
  });
}
