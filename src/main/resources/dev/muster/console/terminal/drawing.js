// Turns a screen into elements. Its characters stay text.
import { h } from "../core/html.js";
import { PLAIN, styleOf } from "./pen.js";

/** Lines that have scrolled off never change, and Preact skips an element that it has seen. */
const kept = new WeakMap();

export function drawn({ scrollback, scrolled, main, lines, row, column, columns, cursorShown }) {
  const old = (main ? [] : scrollback).map((line, at) => {
    if (!kept.has(line)) {
      kept.set(line, drawnLine(line, scrolled - scrollback.length + at));
    }
    return kept.get(line);
  });
  const cursorIn = (at) => (cursorShown && at === row ? Math.min(column, columns - 1) : undefined);
  return [...old, ...lines.map((line, at) => drawnLine(line, scrolled + at, cursorIn(at)))];
}

function drawnLine(cells, key, cursor) {
  const last = cells.findLastIndex(
    ({ text, pen }, at) => text !== " " || pen !== PLAIN || at === cursor,
  );
  const runs = [];
  cells.slice(0, last + 1).forEach(({ text, pen }, at) => {
    const kind = at === cursor ? "cursor" : cells[at + 1]?.text === "" ? "double" : undefined;
    const run = runs.at(-1);
    if (run && run.pen === pen && !run.kind && !kind) {
      run.text += text;
    } else {
      runs.push({ text, pen, kind });
    }
  });
  return h(
    "div",
    { key },
    runs.map(({ text, pen, kind }) => h("span", { class: kind, style: styleOf(pen) }, text)),
  );
}
