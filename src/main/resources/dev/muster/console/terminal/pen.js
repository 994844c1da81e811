// The colours and the emphasis that a program chooses, as the sequence SGR sets them.
export const PLAIN = {};

const NAMED = [
  ["#17181e", "#ff8b90", "#6fdc9e", "#f5c563", "#7fb0ff", "#dfa2ff", "#6bd8e4", "#e4e5ec"],
  ["#989cb0", "#ffb0b3", "#9aefbe", "#ffe09a", "#a9cbff", "#edc6ff", "#9decf4", "#ffffff"],
].flat();

const SWITCHES = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  7: { inverse: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  27: { inverse: false },
  39: { ink: undefined },
  49: { paper: undefined },
};

/** By the tens of a code: what it colours, and where in `NAMED` its eight colours begin. */
const RANGES = { 3: ["ink", 0], 4: ["paper", 0], 9: ["ink", 8], 10: ["paper", 8] };

/** Returns a new pen. Colours are built from numbers, so no text of a program reaches a style. */
export function changedPen(pen, codes) {
  const left = [...codes];
  let next = pen;
  while (left.length > 0) {
    const code = left.shift();
    const [part, first] = RANGES[Math.floor(code / 10)] ?? [];
    if (code === 0) {
      next = PLAIN;
    } else if (code === 38 || code === 48) {
      next = {
        ...next,
        [part]: left.shift() === 5 ? indexed(left.shift()) : rgb(left.splice(0, 3)),
      };
    } else if (part && code % 10 < 8) {
      next = { ...next, [part]: NAMED[first + (code % 10)] };
    } else {
      next = { ...next, ...SWITCHES[code] };
    }
  }
  return next;
}

export function styleOf({ ink, paper, inverse, bold, dim, italic, underline }) {
  return {
    color: inverse ? (paper ?? NAMED[0]) : ink,
    background: inverse ? (ink ?? NAMED[7]) : paper,
    fontWeight: bold ? 700 : undefined,
    opacity: dim ? 0.7 : undefined,
    fontStyle: italic ? "italic" : undefined,
    textDecoration: underline ? "underline" : undefined,
  };
}

const rgb = (levels) => `rgb(${levels.join(" ")})`;

/** The 256 colours are the named ones, a cube of 6 by 6 by 6, and 24 greys. */
function indexed(index = 0) {
  if (index >= 232) {
    return rgb(Array(3).fill(8 + 10 * (index - 232)));
  }
  const level = (step) => [0, 95, 135, 175, 215, 255][Math.floor((index - 16) / step) % 6];
  return NAMED[index] ?? rgb([36, 6, 1].map(level));
}
