// Small components that the pages share.
import { app, setUi, toast } from "../core/app.js";
import { ago, date, number, quoted } from "../core/format.js";
import { h } from "../core/html.js";
import { moduleHref, nodeHref } from "../core/links.js";
import { icon } from "./icons.js";

const PAGE = 50;
/** How many events or audit entries the controller gives for one search. */
const FOUND = 200;

export const faint = (...content) => h("span.faint", ...content);
export const mono = (...content) => h("span.mono", ...content);
export const unseen = (text) => h("span.unseen", text);
export const nodeLink = (name) => h("a", { href: nodeHref(name) }, name);
export const since = (time) => h("time", { dateTime: time, title: date(time) }, ago(time));
export const stamp = (time) => h("time.faint.nowrap", { dateTime: time }, date(time));

/** Another org's module is written org/module, and has no page here. */
export function moduleLink(name, tab) {
  return name.includes("/") ? name : h("a", { href: moduleHref(name, tab) }, name);
}

/** A sentence from the controller, which marks commands with backticks. */
export function prose(text) {
  const pieces = text.split("`");
  return pieces.length % 2
    ? pieces.map((piece, place) => (place % 2 ? h("code", piece) : withWholeFlags(piece)))
    : text;
}

/** Keeps each flag on one line. A browser would break the line after its dashes. */
function withWholeFlags(text) {
  return text
    .split(/(?<= )(--[a-z][a-z-]{0,30})/)
    .map((piece, place) => (place % 2 ? h("span.nowrap", piece) : piece));
}

/** The command line for this org. */
export function commandOf(...words) {
  const org = app.org === "default" ? [] : ["--org", app.org];
  return ["muster", ...words, ...org].map(quoted).join(" ");
}

export function command(text) {
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast("Copied."),
      () => toast("The browser did not allow copying. Select the command instead."),
    );
  return h(
    "div.command",
    h("code", text),
    h(
      "button.plain",
      { type: "button", onClick: copy, "aria-label": `Copy ${text}`, title: "Copy" },
      icon("copy"),
    ),
  );
}

export function section(title, aside, ...content) {
  return h("section", h("div.section-head", h("h2", title), aside), ...content);
}

/** An empty state: says what would be shown here, and how to get it. */
export function empty(shape, title, lesson, ...examples) {
  return h(
    "div.empty",
    h("span.emblem", icon(shape)),
    h("p.empty-title", title),
    h("p", prose(lesson)),
    ...examples,
  );
}

export function filterBox(label, apply = setUi) {
  return h("input.filter", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    value: app.ui.filter,
    onInput: (event) => apply({ filter: event.target.value }),
  });
}

/** Whether the texts hold every word of the filter. */
export function matches(...texts) {
  const all = texts.join(" ").toLowerCase();
  return app.ui.filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => all.includes(word));
}

/** `options` are pairs of a value and its text. */
export function picker(label, value, options, choose) {
  return h(
    "select",
    { "aria-label": label, value, onChange: (event) => choose(event.target.value) },
    options.map(([each, text]) => h("option", { value: each }, text)),
  );
}

/** The first items of a list that may be long, and a button for more. */
export function paged(key, items, step = PAGE, noun = "") {
  const most = app.ui[key] ?? step;
  const left = items.length - most;
  const more = h(
    "button.more",
    { type: "button", onClick: () => setUi({ [key]: most + step }) },
    `Show more${noun && ` ${noun}`} (${number(left)} left)`,
  );
  return [items.slice(0, most), left > 0 && more];
}

/** A box that may scroll. It takes focus, so that the keyboard can scroll it. */
export function scroller(label, ...content) {
  return h("div.card.scroller", { role: "region", "aria-label": label, tabIndex: 0 }, ...content);
}

/**
 * Each column has a `name` and a `cell` function; one that is false is left out. On a narrow
 * screen each row becomes a block, and its cells are labelled by their column.
 */
export function table(label, columns, rows, key) {
  const shown = columns.filter(Boolean);
  const cell = (column, row) => {
    const content = column.cell(row);
    return h(
      "td",
      { class: column.class, "data-label": column.name },
      content || content === 0 ? h("div", content) : null,
    );
  };
  return h(
    "div.card",
    h(
      "table.rows",
      { "aria-label": label },
      h(
        "thead",
        h(
          "tr",
          shown.map((column) =>
            h("th", { scope: "col", class: column.class }, column.name || unseen("Actions")),
          ),
        ),
      ),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            { key: key?.(row) },
            shown.map((column) => cell(column, row)),
          ),
        ),
      ),
    ),
  );
}

export const cutOff = (found) =>
  found.length >= FOUND &&
  h("p.note", `These are the last ${FOUND}. The filter also searches all that are older.`);

export const noMatch = () => h("p.card.nothing", "Nothing matches the filter.");
