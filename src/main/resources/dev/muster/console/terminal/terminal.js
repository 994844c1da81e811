// A program in a replica, with its screen and its keyboard.
import { Component, createRef } from "../preact.js";
import { h } from "../core/html.js";
import { problems } from "../ui/problems.js";
import { Connection } from "./connection.js";
import { drawn } from "./drawing.js";
import { Interpreter } from "./interpreter.js";
import { pasted, sequenceOf } from "./keys.js";
import { Screen } from "./screen.js";

const DRAW_MILLIS = 30;
const RULER = "0".repeat(20);

export class Terminal extends Component {
  state = { end: null };
  box = createRef();
  ruler = createRef();
  keyboard = createRef();

  componentDidMount() {
    const { module, replica, program } = this.props;
    const size = this.size();
    this.screen = new Screen(size);
    this.interpreter = new Interpreter(this.screen, (answer) => this.connection.type(answer));
    this.connection = new Connection(module, replica, program, size, {
      output: (text) => {
        this.interpreter.write(text);
        this.draw();
      },
      end: (end) => this.setState({ end }),
    });
    this.resizes = new ResizeObserver(() => this.resize());
    this.resizes.observe(this.box.current);
    this.keyboard.current.focus();
  }

  componentWillUnmount() {
    clearTimeout(this.drawing);
    this.resizes.disconnect();
    this.connection.close();
  }

  size() {
    const { clientWidth, clientHeight } = this.box.current;
    const { width, height } = this.ruler.current.getBoundingClientRect();
    return {
      rows: Math.max(2, Math.floor(clientHeight / height)),
      columns: Math.max(2, Math.floor((clientWidth * RULER.length) / width)),
    };
  }

  resize() {
    const size = this.size();
    if (size.rows !== this.screen.rows || size.columns !== this.screen.columns) {
      this.screen.resize(size);
      this.connection.resize(size);
      this.draw();
    }
  }

  /** It keeps to the end, unless the user has scrolled back. */
  draw() {
    this.drawing ??= setTimeout(() => {
      this.drawing = null;
      const box = this.box.current;
      const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 4;
      this.forceUpdate(() => atEnd && box.scrollTo(0, box.scrollHeight));
    }, DRAW_MILLIS);
  }

  type(text) {
    this.connection.type(text);
    this.box.current.scrollTo(0, this.box.current.scrollHeight);
  }

  onKeyDown = (event) => {
    const sequence = !this.state.end && sequenceOf(event, this.interpreter.modes);
    if (sequence) {
      event.preventDefault();
      this.type(sequence);
    }
  };

  /** Characters come this way, so that dead keys and a phone's keyboard work. */
  onInput = ({ isComposing, target }) => {
    if (!isComposing) {
      this.type(target.value.replaceAll("\n", "\r"));
      target.value = "";
    }
  };

  onPaste = (event) => {
    event.preventDefault();
    this.type(pasted(event.clipboardData.getData("text/plain"), this.interpreter.modes));
  };

  /** Taking the focus would drop what the user has selected. */
  onClick = () => getSelection().isCollapsed && this.keyboard.current.focus();

  render({ name }, { end }) {
    return [
      h(
        "div.terminal",
        { onClick: this.onClick, class: end && "ended" },
        h("span.ruler", { ref: this.ruler, "aria-hidden": "true" }, RULER),
        h("textarea", {
          ref: this.keyboard,
          "aria-label": `Terminal in ${name}`,
          autocapitalize: "off",
          autocomplete: "off",
          spellcheck: false,
          readOnly: Boolean(end),
          onKeyDown: this.onKeyDown,
          onInput: this.onInput,
          oncompositionend: this.onInput,
          onPaste: this.onPaste,
        }),
        h(
          "div.screen",
          { ref: this.box, role: "log", "aria-label": "Screen", tabIndex: 0 },
          this.screen && drawn(this.screen),
        ),
      ),
      end?.problems
        ? problems(end.problems)
        : h(
            "p.note",
            { role: "status" },
            end
              ? `The program in ${name} has ended with exit code ${end.code}.`
              : `In ${name}. Shift+Tab leaves the terminal.`,
          ),
    ];
  }
}
