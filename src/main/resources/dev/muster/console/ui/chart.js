// A small chart of one hour: a bar for each minute, and a line for each deployment.
import { h } from "../core/html.js";

const MINUTES = 60;
const HEIGHT = 100;
/** So that a little is told from nothing. */
const LEAST_BAR = 2;

/**
 * `points` have an `ago` in minutes and a `value`, and `marks` an `ago`, a `tone` and a `text`. The
 * scale ends at the highest value, but no lower than `least`.
 */
export function chart({ name, headline, note, points, marks, format, least, tone = "busy" }) {
  const highest = Math.max(0, ...points.map((point) => point.value));
  const top = Math.max(least, highest);
  const bar = ({ ago, value }) => {
    const height = value > 0 ? Math.max(LEAST_BAR, (HEIGHT * value) / top) : 0;
    return h(
      "rect",
      { x: MINUTES - 1 - ago + 0.1, y: HEIGHT - height, width: 0.8, height },
      h("title", `${format(value)}, ${ago === 0 ? "this minute" : `${ago} min ago`}`),
    );
  };
  const line = ({ ago, tone: its, text }) => {
    const x = Math.max(0, MINUTES - 0.5 - ago);
    return h(`line.${its}`, { x1: x, x2: x, y1: 0, y2: HEIGHT }, h("title", text));
  };
  return h(
    `figure.card.chart.${tone}`,
    { "data-chart": name },
    h("figcaption", h("h3", name), h("strong", headline), h("span.note", note)),
    h("p.scale", `0 to ${format(top)}`),
    h(
      "svg",
      {
        viewBox: `0 0 ${MINUTES} ${HEIGHT}`,
        preserveAspectRatio: "none",
        role: "img",
        "aria-label": `${name} by the minute: ${points.length > 0 ? `at most ${format(highest)}` : "not measured"}`,
      },
      marks.map(line),
      points.map(bar),
    ),
    h("p.scale", h("span", "1 hour ago"), h("span", "now")),
  );
}
