// A part of a page that reads its own data again and again, for what does not move the cursor.
import { Component } from "../preact.js";
import { get } from "../core/api.js";
import { h } from "../core/html.js";
import { pause, visible } from "../core/live.js";
import { problems } from "./problems.js";

/** An answer that takes many nodes or much time is asked for less often. */
const PAUSE_PER_READ = 8;
const RETRY_MILLIS = 5000;

/**
 * Shows `view` of the answer at `path`, read every `seconds` until it is `final`. A new `version`
 * reads it at once. A failure replaces the answer, so that old figures never pass for current ones.
 */
export function polled(path, seconds, view, { final, version, waiting = "Loading…" } = {}) {
  return h(Polled, { key: path, path, seconds, view, final, version, waiting });
}

class Polled extends Component {
  state = { answer: null, trouble: null };

  componentDidMount() {
    this.poll();
  }

  componentDidUpdate({ version }) {
    if (version !== this.props.version) {
      this.ending.abort();
      this.poll();
    }
  }

  componentWillUnmount() {
    this.ending.abort();
  }

  async poll() {
    this.ending = new AbortController();
    const { signal } = this.ending;
    const show = (state) => signal.aborted || this.setState(state);
    while (!signal.aborted) {
      await visible();
      const began = performance.now();
      try {
        const answer = await get(this.props.path, signal);
        show({ answer, trouble: null });
        if (this.props.final?.(answer)) {
          return;
        }
        const took = performance.now() - began;
        await pause(
          Math.max(this.props.seconds * 1000, this.props.final ? 0 : PAUSE_PER_READ * took),
        );
      } catch (failure) {
        show({ answer: null, trouble: failure.problems });
        await pause(RETRY_MILLIS);
      }
    }
  }

  render({ view, waiting }, { answer, trouble }) {
    if (trouble) {
      return problems(trouble);
    }
    return answer ? view(answer) : waiting && h("p.card.nothing", waiting);
  }
}
