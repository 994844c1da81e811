// A terminal's grid of characters, its cursor, and the lines that have scrolled off it.
import { PLAIN } from "./pen.js";

const SCROLLBACK = 1000;
const LONGEST_CELL = 16;
const ZERO_WIDTH = /[\p{Mn}\p{Me}\u200b-\u200d]/u;
const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\u{20000}-\u{3fffd}]/u;

const within = (value, least, most) => Math.max(least, Math.min(most, value));

/** A line is an array of cells, each with a `text` and a `pen`. Counting starts at 0. */
export class Screen {
  scrollback = [];
  /** How many lines have scrolled off, which gives each line a number that stays. */
  scrolled = 0;
  /** The lines of the main screen, while a full-screen program has the other. */
  main = null;

  constructor({ rows, columns }) {
    this.rows = rows;
    this.columns = columns;
    this.reset();
  }

  reset() {
    this.pen = PLAIN;
    this.main = null;
    this.lines = this.blankLines(this.rows);
    this.cursorShown = true;
    this.wraps = true;
    this.inserts = false;
    this.setRegion(0, this.rows - 1);
    this.save();
  }

  resize({ rows, columns }) {
    this.keep(this.lines.splice(0, Math.max(0, this.row + 1 - rows)));
    this.columns = columns;
    this.rows = rows;
    this.lines = this.fitted(this.lines);
    [this.top, this.bottom] = [0, rows - 1];
    this.moveTo(this.row, this.column);
  }

  /** The cursor stays beyond the last column until another character comes. */
  print(text) {
    const width = text < "\u0300" ? 1 : ZERO_WIDTH.test(text) ? 0 : WIDE.test(text) ? 2 : 1;
    if (width === 0) {
      const line = this.lines[this.row];
      const last = line[this.column - 1];
      if (last?.text.length < LONGEST_CELL) {
        line[this.column - 1] = { ...last, text: last.text + text };
      }
      return;
    }
    if (this.column + width > this.columns) {
      this.column = this.wraps ? 0 : this.columns - width;
      if (this.wraps) {
        this.lineFeed();
      }
    }
    if (this.inserts) {
      this.insertCells(width);
    }
    this.lines[this.row][this.column++] = { text, pen: this.pen };
    if (width === 2) {
      this.lines[this.row][this.column++] = { text: "", pen: this.pen };
    }
  }

  moveTo(row, column) {
    this.row = within(row, 0, this.rows - 1);
    this.column = within(column, 0, this.columns - 1);
  }

  moveBy(rows, columns) {
    this.moveTo(this.row + rows, Math.min(this.column, this.columns - 1) + columns);
  }

  save() {
    this.saved = { row: this.row, column: this.column, pen: this.pen };
  }

  restore() {
    this.moveTo(this.saved.row, this.saved.column);
    this.pen = this.saved.pen;
  }

  lineFeed() {
    if (this.row === this.bottom) {
      this.scrollUp(1);
    } else {
      this.row = Math.min(this.row + 1, this.rows - 1);
    }
  }

  reverseLineFeed() {
    if (this.row === this.top) {
      this.insertLines(1, this.top);
    } else {
      this.moveBy(-1, 0);
    }
  }

  /** Only these lines scroll. */
  setRegion(top, bottom) {
    this.top = within(top, 0, this.rows - 1);
    this.bottom = within(bottom, this.top, this.rows - 1);
    this.moveTo(0, 0);
  }

  scrollUp(amount) {
    const gone = this.deleteLines(amount, this.top);
    if (this.top === 0) {
      this.keep(gone);
    }
  }

  deleteLines(amount, at = this.row) {
    const gone = this.lines.splice(at, this.linesFrom(at, amount));
    this.lines.splice(this.bottom + 1 - gone.length, 0, ...this.blankLines(gone.length));
    return gone;
  }

  insertLines(amount, at = this.row) {
    const added = this.linesFrom(at, amount);
    this.lines.splice(this.bottom + 1 - added, added);
    this.lines.splice(at, 0, ...this.blankLines(added));
  }

  insertCells(amount) {
    const line = this.lines[this.row];
    line.splice(this.column, 0, ...this.blanks(Math.min(amount, this.columns)));
    line.length = this.columns;
  }

  deleteCells(amount) {
    const line = this.lines[this.row];
    line.length = this.columns;
    line.push(...this.blanks(line.splice(this.column, amount).length));
  }

  eraseCells(from, to) {
    this.lines[this.row].fill(this.blanks(1)[0], from, to);
  }

  /** `part` is 0 from the cursor on, 1 up to the cursor, and 2 for all. */
  eraseLine(part) {
    this.eraseCells(part === 0 ? this.column : 0, part === 1 ? this.column + 1 : undefined);
  }

  /** `part` is as for a line, or 3 for the scrollback. */
  eraseScreen(part) {
    if (part === 3) {
      this.scrollback = [];
      return;
    }
    this.eraseLine(part);
    const erased = (row) => (row < this.row ? part !== 0 : row > this.row && part !== 1);
    this.lines = this.lines.map((line, row) => (erased(row) ? this.blanks(this.columns) : line));
  }

  useAlternate(wanted) {
    if (wanted && !this.main) {
      this.main = { lines: this.lines, row: this.row, column: this.column };
      this.lines = this.blankLines(this.rows);
    } else if (!wanted && this.main) {
      this.lines = this.fitted(this.main.lines);
      this.moveTo(this.main.row, this.main.column);
      this.main = null;
    }
  }

  keep(lines) {
    if (!this.main) {
      this.scrolled += lines.length;
      this.scrollback.push(...lines);
      this.scrollback.splice(0, this.scrollback.length - SCROLLBACK);
    }
  }

  linesFrom(row, most) {
    return row < this.top ? 0 : within(this.bottom + 1 - row, 0, most);
  }

  /** A line keeps what no longer fits, which shows again in a wider window. */
  fitted(lines) {
    const blank = { text: " ", pen: PLAIN };
    return Array.from({ length: this.rows }, (_, row) =>
      Array.from(
        { length: Math.max(this.columns, lines[row]?.length ?? 0) },
        (_, column) => lines[row]?.[column] ?? blank,
      ),
    );
  }

  blanks(amount) {
    return Array(amount).fill({
      text: " ",
      pen: this.pen.paper ? { paper: this.pen.paper } : PLAIN,
    });
  }

  blankLines(amount) {
    return Array.from({ length: amount }, () => this.blanks(this.columns));
  }
}
