// The stream of one `exec`. A message is its lane in one byte, then its data.
import { modulePath, socket } from "../core/api.js";

const LANES = { request: 0, in: 1, out: 2, err: 3, resize: 4, result: 5, problems: 6 };
const LARGEST_PART = 32 * 1024;
const CUT_OFF = {
  message: "the connection to the terminal was cut off",
  hint: "The controller may have stopped, or your session may have ended.",
};

export class Connection {
  /** What is typed before the socket is open. */
  early = [];

  /** `output` gets text. `end` gets the exit `code` or the `problems`, once. */
  constructor(module, replica, command, terminal, { output, end }) {
    const decoder = new TextDecoder();
    const finish = (how) => {
      this.close();
      end(how);
    };
    this.socket = socket(modulePath(module, "/visit"));
    this.socket.onopen = () => {
      for (const message of this.early.splice(0)) {
        this.socket.send(message);
      }
    };
    this.socket.onclose = () => finish({ problems: [CUT_OFF] });
    this.socket.onmessage = ({ data }) => {
      const lane = new Uint8Array(data)[0];
      const body = new Uint8Array(data, 1);
      if (lane === LANES.out || lane === LANES.err) {
        output(decoder.decode(body, { stream: true }));
      } else {
        const last = JSON.parse(new TextDecoder().decode(body));
        finish(lane === LANES.result ? { code: last } : { problems: last });
      }
    };
    const invocation = { command, environment: { TERM: "xterm" }, stdin: true, terminal };
    this.send(LANES.request, JSON.stringify({ ...replica, errand: { type: "exec", invocation } }));
  }

  type(text) {
    this.send(LANES.in, text);
  }

  resize(size) {
    this.send(LANES.resize, JSON.stringify(size));
  }

  close() {
    this.socket.onclose = null;
    this.socket.onmessage = null;
    this.socket.close();
  }

  /** Empty text sends nothing, since an empty part would end the program's input. */
  send(lane, text) {
    const data = new TextEncoder().encode(text);
    for (let from = 0; from < data.length; from += LARGEST_PART) {
      const message = Uint8Array.of(lane, ...data.subarray(from, from + LARGEST_PART));
      if (this.socket.readyState === WebSocket.CONNECTING) {
        this.early.push(message);
      } else if (this.socket.readyState === WebSocket.OPEN) {
        this.socket.send(message);
      }
    }
  }
}
