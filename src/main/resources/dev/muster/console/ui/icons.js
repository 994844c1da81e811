// Icons on a 16 by 16 grid. Each state has its own shape, so colour is never the only cue.
import { h } from "../core/html.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 1 0 0-12.5";

const PATHS = {
  check: "M3.5 8.5l3 3l6-7",
  cross: "M4 4l8 8M12 4l-8 8",
  turn: "M13 8a5 5 0 1 1-1.6-3.7M12 1.8v3h-3",
  back: "M5.5 3L2.5 6l3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H6",
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  pause: "M5.5 3.5v9M10.5 3.5v9",
  square: "M4.5 4.5h7v7h-7z",
  barred: `${RING}M3.7 12.3l8.6-8.6`,
  query: "M5.3 5.6a2.7 2.7 0 1 1 4 2.4c-.8.5-1.3.9-1.3 1.9M8 12.9v.1",
  warning: "M8 2.2l6.3 11H1.7zM8 6.6v3M8 11.5v.1",
  info: `${RING}M8 7.5V11M8 5v.1`,
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  arrow: "M3 8h10M9.5 4.5L13 8l-3.5 3.5",
  copy: "M5.5 5.5h8v8h-8zM10.5 5.5v-3h-8v8h3",
  dot: "M8 6a2 2 0 1 0 0 4a2 2 0 1 0 0-4",
  overview: "M2.5 2.5h4.5v4.5H2.5zM9 2.5h4.5v4.5H9zM2.5 9h4.5v4.5H2.5zM9 9h4.5v4.5H9z",
  modules: "M8 1.8l5.5 3v6.4l-5.5 3l-5.5-3V4.8zM2.5 4.8L8 7.8l5.5-3M8 7.8v6.4",
  wiring:
    "M1.8 6.3h3.4v3.4H1.8zM10.8 2h3.4v3.4h-3.4zM10.8 10.6h3.4V14h-3.4zM5.2 8H8M10.8 3.7H8v8.6h2.8",
  secrets: "M3.3 7h9.4v6.7H3.3zM5.3 7V5a2.7 2.7 0 0 1 5.4 0v2M8 9.6v1.5",
  settings: "M2 5h7M12 5h2M2 11h2M7 11h7M9 3.3h3v3.4H9zM4 9.3h3v3.4H4z",
  nodes: "M2.3 2.8h11.4v4.2H2.3zM2.3 9h11.4v4.2H2.3zM4.8 4.9h.1M4.8 11.1h.1",
  data: "M3 3.8c0-2.4 10-2.4 10 0s-10 2.4-10 0v8.4c0 2.4 10 2.4 10 0V3.8M3 8c0 2.4 10 2.4 10 0",
  jobs: "M2.5 3.5h11v10h-11zM2.5 6.5h11M5.3 1.8v3M10.7 1.8v3M6 10l1.5 1.5L10 8.7",
  network:
    "M6.3 1.8h3.4v3.4H6.3zM1.8 10.8h3.4v3.4H1.8zM10.8 10.8h3.4v3.4h-3.4zM7 5.2l-3.5 5.6M9 5.2l3.5 5.6M5.2 12.5h5.6",
  terminal: "M1.8 2.8h12.4v10.4H1.8zM4.5 6l2 2l-2 2M8.5 10.2h3",
  events: "M1.5 8h3l2-5l3 10l2-5h3",
  audit: "M3.5 1.8h9v12.4h-9zM6 5h4M6 8h4M6 11h2",
};

export function icon(name) {
  return h(
    "svg.icon",
    { viewBox: "0 0 16 16", "aria-hidden": "true" },
    h("path", { d: PATHS[name] }),
  );
}
