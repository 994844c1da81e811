// A module's logs as they are written.
import { Component, createRef } from "../preact.js";
import { modulePath, socket } from "../core/api.js";
import { app, setUi } from "../core/app.js";
import { clock, unique } from "../core/format.js";
import { h } from "../core/html.js";
import { TYPING_MILLIS } from "../core/live.js";
import { command, commandOf, empty, filterBox, picker } from "../ui/parts.js";
import { problems, uncoloured } from "../ui/problems.js";
import { statusOf } from "./running.js";

/** A message is its lane in one byte, then JSON. */
const LANES = { request: 0, out: 2, problems: 6 };
const TAIL = 200;
const KEPT = 1000;
const LONGEST_LINE = 4000;
const DRAW_MILLIS = 150;
const RETRY_MILLIS = 3000;
/** More nodes than this are followed one at a time. */
const FEW_NODES = 12;
const CUT_OFF = [{ message: "the log stream was cut off", hint: "Trying again." }];

const identity = ({ node, service, slot, line }) =>
  `${node} ${service} ${slot} ${line.time} ${line.text}`;

export async function load({ module }, signal) {
  const { assignments } = await statusOf(module, signal);
  return {
    nodes: assignments.map((each) => each.node),
    services: unique(
      assignments.flatMap((each) => each.replicas.map((replica) => replica.service)),
    ),
  };
}

export function view({ nodes, services }, { module }) {
  if (services.length === 0 && !app.ui.begun) {
    return empty(
      "events",
      "No replica, so no logs",
      "What a module's replicas print appears here as they print it.",
    );
  }
  // The last lines stay, also when the last replica has gone.
  app.ui.begun = true;
  const service = app.ui.service ?? "";
  const node = app.ui.node ?? (nodes.length > FEW_NODES ? nodes[0] : "");
  const search = app.ui.filter.trim();
  // Other lines are asked for, so a pause would leave nothing to look at.
  const choose = (changes) => setUi({ ...changes, held: false });
  const pairs = (names) => names.map((name) => [name, name]);
  return h(
    "section",
    h(
      "div.toolbar",
      picker("Service", service, [["", "All services"], ...pairs(services)], (chosen) =>
        choose({ service: chosen }),
      ),
      picker(
        "Node",
        node,
        [...(nodes.length > FEW_NODES ? [] : [["", "All nodes"]]), ...pairs(nodes)],
        (chosen) => choose({ node: chosen }),
      ),
      filterBox("Filter lines", choose),
      h(
        "button",
        { type: "button", onClick: () => setUi({ held: !app.ui.held }) },
        app.ui.held ? "Follow" : "Pause",
      ),
    ),
    h(Lines, {
      key: `${service} ${node} ${search}`,
      search,
      module,
      service,
      node,
      spread: nodes.length > 1 && !node,
      held: app.ui.held,
    }),
    command(
      commandOf(
        "logs",
        module,
        ...(service ? [service] : []),
        "-f",
        ...(node ? ["--node", node] : []),
      ),
    ),
  );
}

class Lines extends Component {
  state = { lines: [], trouble: [], searched: false };
  box = createRef();
  received = [];
  numbered = 0;

  componentDidMount() {
    this.retry = setTimeout(() => this.connect(), this.props.search ? TYPING_MILLIS : 0);
    this.drawing = setInterval(() => this.draw(), DRAW_MILLIS);
  }

  componentWillUnmount() {
    clearInterval(this.drawing);
    clearTimeout(this.retry);
    if (this.socket) {
      this.socket.onclose = null;
      this.socket.close();
    }
  }

  /**
   * A search first reads all that the nodes have, since a stream that follows begins with only the
   * last lines. That stream then repeats some of what was found.
   */
  async connect() {
    const found = new Map();
    let fresh = true;
    const take = (body) => {
      if (fresh) {
        fresh = false;
        this.received = [];
        this.setState({ trouble: [] });
      }
      this.take(body);
    };
    let trouble = null;
    if (this.props.search) {
      trouble = await this.read(false, (body) => {
        found.set(identity(body), (found.get(identity(body)) ?? 0) + 1);
        take(body);
      });
      this.draw();
      this.setState({ searched: !trouble, trouble: [] });
    }
    trouble ??= await this.read(true, (body) => {
      const repeats = found.get(identity(body));
      if (repeats) {
        found.set(identity(body), repeats - 1);
      } else {
        take(body);
      }
    });
    this.setState({ trouble: trouble ?? CUT_OFF });
    this.retry = setTimeout(() => this.connect(), RETRY_MILLIS);
  }

  /** Resolves with the problems that ended the stream, or with null if it came to its end. */
  read(follow, take) {
    const { module, service, node, search } = this.props;
    const request = {
      services: service ? [service] : [],
      node: node || undefined,
      query: { tail: TAIL, follow, search: search || undefined },
    };
    const opened = socket(modulePath(module, "/logs"));
    this.socket = opened;
    let trouble = CUT_OFF;
    opened.onopen = () =>
      opened.send(
        new Uint8Array([LANES.request, ...new TextEncoder().encode(JSON.stringify(request))]),
      );
    opened.onmessage = ({ data }) => {
      const lane = new Uint8Array(data)[0];
      const body = JSON.parse(new TextDecoder().decode(data.slice(1)));
      if (lane === LANES.out) {
        take(body);
      } else {
        trouble = lane === LANES.problems ? body : null;
        opened.close();
      }
    };
    return new Promise((resolve) => {
      opened.onclose = () => resolve(trouble);
    });
  }

  take({ node, service, slot, line }) {
    const text = uncoloured(
      line.text.length > LONGEST_LINE ? `${line.text.slice(0, LONGEST_LINE)}…` : line.text,
    );
    this.received.push({
      key: this.numbered++,
      node,
      replica: `${service}.${slot}`,
      at: Date.parse(line.time),
      stderr: line.stderr,
      text,
    });
    this.dirty = true;
    if (this.received.length > 2 * KEPT) {
      this.trim();
    }
  }

  trim() {
    this.received = this.received.sort((a, b) => a.at - b.at || a.key - b.key).slice(-KEPT);
  }

  /** Draws new lines, and scrolls only if the reader was at the end. */
  draw() {
    if (this.dirty && !this.props.held) {
      this.dirty = false;
      this.trim();
      const box = this.box.current;
      const atEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 40;
      this.setState(
        { lines: [...this.received] },
        () => atEnd && box.scrollTo(0, box.scrollHeight),
      );
    }
  }

  render({ spread, search }, { lines, trouble, searched }) {
    const line = ({ key, node, replica, at, stderr, text }) =>
      h(
        "div.line",
        { key },
        h(
          "span.origin",
          at ? `${clock(at)} ` : "",
          spread && `${node} `,
          replica,
          stderr && h("span.stderr", " err"),
        ),
        h("span.text", text),
      );
    const nothing = searched ? "No line matches." : "Searching…";
    return [
      problems(trouble, "wary"),
      h(
        "div.log",
        { ref: this.box, role: "region", "aria-label": "Log lines", tabIndex: 0 },
        lines.length > 0
          ? lines.map(line)
          : h("p.origin", search ? nothing : "Nothing has been printed yet."),
      ),
    ];
  }
}
