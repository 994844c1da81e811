// Carries out a program's output on a screen: the sequences of an xterm that shells and editors use.
// Any other is dropped. None reaches the page's title, the clipboard or a link.
import { changedPen } from "./pen.js";

const ESC = "\u001b";
const BELL = "\u0007";
const CANCELS = "\u0018\u001a";
const TAB = 8;
const LONGEST_PARAMETERS = 128;
const LARGEST_NUMBER = 9999;
const LINE_DRAWING = Object.fromEntries(
  [..."jklmnqtuvwxa~"].map((key, at) => [key, "┘┐┌└┼─├┤┴┬│▒·"[at]]),
);

const CONTROLS = {
  "\b": (screen) => screen.moveBy(0, -1),
  "\t": (screen) => screen.moveBy(0, TAB - (screen.column % TAB)),
  "\n": (screen) => screen.lineFeed(),
  "\v": (screen) => screen.lineFeed(),
  "\f": (screen) => screen.lineFeed(),
  "\r": (screen) => screen.moveTo(screen.row, 0),
};

const ESCAPES = {
  7: (screen) => screen.save(),
  8: (screen) => screen.restore(),
  D: (screen) => screen.lineFeed(),
  E: (screen) => {
    screen.moveTo(screen.row, 0);
    screen.lineFeed();
  },
  M: (screen) => screen.reverseLineFeed(),
  c: (screen) => screen.reset(),
};

/** By their last character. `n` is the first parameter, but at least 1. */
const SEQUENCES = {
  "@": (screen, n) => screen.insertCells(n),
  A: (screen, n) => screen.moveBy(-n, 0),
  B: (screen, n) => screen.moveBy(n, 0),
  C: (screen, n) => screen.moveBy(0, n),
  D: (screen, n) => screen.moveBy(0, -n),
  E: (screen, n) => screen.moveTo(screen.row + n, 0),
  F: (screen, n) => screen.moveTo(screen.row - n, 0),
  G: (screen, n) => screen.moveTo(screen.row, n - 1),
  H: (screen, n, [, column]) => screen.moveTo(n - 1, (column || 1) - 1),
  J: (screen, _, [part]) => screen.eraseScreen(part),
  K: (screen, _, [part]) => screen.eraseLine(part),
  L: (screen, n) => screen.insertLines(n),
  M: (screen, n) => screen.deleteLines(n),
  P: (screen, n) => screen.deleteCells(n),
  S: (screen, n) => screen.scrollUp(n),
  T: (screen, n) => screen.insertLines(n, screen.top),
  X: (screen, n) => screen.eraseCells(screen.column, screen.column + n),
  b: (screen, n) => {
    const { text } = screen.lines[screen.row][screen.column - 1] ?? {};
    for (let left = text ? Math.min(n, screen.columns) : 0; left > 0; left--) {
      screen.print(text);
    }
  },
  d: (screen, n) => screen.moveTo(n - 1, screen.column),
  f: (screen, n, all) => SEQUENCES.H(screen, n, all),
  m: (screen, _, codes) => {
    screen.pen = changedPen(screen.pen, codes);
  },
  r: (screen, n, [, bottom]) => screen.setRegion(n - 1, (bottom || screen.rows) - 1),
  s: (screen) => screen.save(),
  u: (screen) => screen.restore(),
};

export class Interpreter {
  /** Those that change what the keyboard sends. */
  modes = { cursorKeys: false, bracketedPaste: false };
  /** The method that takes the next character. */
  next = this.text;
  parameters = "";
  drawsLines = false;

  /** `answer` sends text to the program. */
  constructor(screen, answer) {
    this.screen = screen;
    this.answer = answer;
  }

  write(output) {
    for (const character of output) {
      if (character === ESC) {
        this.parameters = "";
        this.next = this.escape;
      } else if (CANCELS.includes(character)) {
        this.next = this.text;
      } else if (character < " " && this.next !== this.string) {
        CONTROLS[character]?.(this.screen);
      } else {
        this.next(character);
      }
    }
  }

  text(character) {
    if (character < "\u007f" || character > "\u009f") {
      this.screen.print((this.drawsLines && LINE_DRAWING[character]) || character);
    }
  }

  escape(character) {
    if (character < "0") {
      this.parameters = character;
      return;
    }
    this.next = this.text;
    if (this.parameters) {
      this.drawsLines = this.parameters === "(" ? character === "0" : this.drawsLines;
    } else if (character === "[") {
      this.next = this.sequence;
    } else if ("]PX^_".includes(character)) {
      this.next = this.string;
    } else {
      ESCAPES[character]?.(this.screen);
    }
  }

  /** A title, a link or the like, which a bell or the next escape ends. */
  string(character) {
    if (character === BELL) {
      this.next = this.text;
    }
  }

  sequence(character) {
    if (character < "@") {
      this.parameters = (this.parameters + character).slice(0, LONGEST_PARAMETERS);
      return;
    }
    this.next = this.text;
    const [, prefix, list] = /^(\??)([\d;]*)$/.exec(this.parameters) ?? [];
    const numbers = list?.split(";").map((each) => Math.min(LARGEST_NUMBER, Number(each)));
    if (numbers && "hl".includes(character)) {
      for (const mode of numbers) {
        this.setMode(prefix + mode, character === "h");
      }
    } else if (prefix === "") {
      SEQUENCES[character]?.(this.screen, numbers[0] || 1, numbers);
      this.report(numbers[0] + character);
    }
  }

  setMode(mode, on) {
    const { screen, modes } = this;
    const [owner, name] =
      {
        4: [screen, "inserts"],
        "?1": [modes, "cursorKeys"],
        "?7": [screen, "wraps"],
        "?25": [screen, "cursorShown"],
        "?2004": [modes, "bracketedPaste"],
      }[mode] ?? [];
    if (owner) {
      owner[name] = on;
    } else if (["?47", "?1047", "?1049"].includes(mode)) {
      screen.useAlternate(on);
    }
  }

  /** No answer holds text that the program has chosen, which a shell would take as typed. */
  report(question) {
    const { row, column, columns } = this.screen;
    if (question === "6n") {
      this.answer(`${ESC}[${row + 1};${Math.min(column + 1, columns)}R`);
    } else if (question === "0c") {
      this.answer(`${ESC}[?1;2c`);
    }
  }
}
