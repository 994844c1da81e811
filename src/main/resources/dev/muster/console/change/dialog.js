// Takes a change through its form, its plan and its confirmation.
import { Component } from "../preact.js";
import { post } from "../core/api.js";
import { redraw } from "../core/app.js";
import { h } from "../core/html.js";
import { follow } from "../core/live.js";
import { moduleHref } from "../core/links.js";
import { command, commandOf } from "../ui/parts.js";
import { problems } from "../ui/problems.js";
import { consentOf, isConsent } from "./consent.js";
import { plan } from "./plan.js";
import { followToVerdict, SUCCESSES } from "./verdict.js";

const SERVER_ERROR = 500;

const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export class ChangeDialog extends Component {
  state = {
    change: null,
    flags: [],
    planned: null,
    /** Whether the plan replaces one that the controller refused to confirm. */
    replanned: false,
    refusal: null,
    failed: false,
    busy: false,
  };

  componentDidMount() {
    this.base.showModal();
    if (!this.props.change.fields) {
      this.rehearse(this.props.change, this.props.change.flags ?? []);
    }
  }

  get line() {
    return [commandOf(...this.state.change.words), ...this.state.flags].join(" ");
  }

  async send(change, flags, key) {
    const consent = {
      dryRun: !key,
      planId: key ? this.state.planned.planId : undefined,
      ...consentOf(flags),
      command: [commandOf(...change.words), ...flags].join(" "),
    };
    this.setState({ change, flags, refusal: null, busy: true });
    try {
      const answer = await post(change.path, change.body(consent), key);
      const result = change.read?.(answer, consent.dryRun) ?? answer;
      if (SUCCESSES.includes(result.outcome)) {
        return result;
      }
      this.setState({
        planned: null,
        refusal: result.problems,
        failed: key && result.outcome !== "refused",
      });
    } catch (failure) {
      if (failure.problems?.[0]?.code === "plan-changed") {
        await this.rehearse(change, flags, true);
        return;
      }
      // If the response was lost, confirming again sends the same key, so nothing is repeated.
      this.setState({
        refusal: failure.problems,
        failed: key && failure.status >= SERVER_ERROR,
        ...(!failure.passes && { planned: null }),
      });
    } finally {
      this.setState({ busy: false });
    }
  }

  async rehearse(change, flags, replanned = false) {
    this.key = newKey();
    this.setState({ planned: null, replanned });
    const planned = await this.send(change, flags, null);
    this.setState({ planned }, () => this.focus());
  }

  focus() {
    this.base?.querySelector(this.editing ? "[autofocus]" : "h2").focus();
  }

  /** A form stays until it has a plan, and comes back with a refusal. */
  get editing() {
    const { change, planned, refusal, failed } = this.state;
    return Boolean(this.props.change.fields && (!change || (refusal && !planned && !failed)));
  }

  async confirm() {
    const { change, flags } = this.state;
    const result = await this.send(change, flags, this.key);
    if (!result) {
      return;
    }
    this.base?.close();
    followToVerdict(change, result);
    if (result.deployment && location.hash !== moduleHref(result.module)) {
      location.assign(moduleHref(result.module));
    } else {
      follow();
    }
  }

  /** A button that plans the change again, with the flags that a refusal's fix adds. */
  insist(fix) {
    const more = fix.startsWith(`${this.line} `)
      ? fix.slice(this.line.length + 1).split(/ (?=--)/)
      : [""];
    const again = () => this.rehearse(this.state.change, [...this.state.flags, ...more]);
    return (
      more.every(isConsent) &&
      h(
        "button",
        { type: "button", onClick: again, "aria-label": `Plan with ${more.join(" ")}` },
        "Plan",
      )
    );
  }

  submit(event) {
    event.preventDefault();
    if (this.editing) {
      this.rehearse(this.props.change.make(Object.fromEntries(new FormData(event.target))), []);
    } else if (this.state.planned) {
      this.confirm();
    }
  }

  render({ change: asked }, { change, planned, refusal, busy }) {
    const { editing } = this;
    const possible = editing || (planned && planned.outcome !== "unchanged");
    const back = () =>
      this.setState({ change: null, planned: null, refusal: null }, () => this.focus());
    return h(
      "dialog",
      { "aria-labelledby": "change-title", onClose: () => redraw({ change: null }) },
      h(
        "form",
        { onSubmit: (event) => this.submit(event), "aria-busy": busy },
        h("h2", { id: "change-title", tabIndex: -1, autofocus: !asked.fields }, asked.title),
        asked.fields && h("div.fields", { hidden: !editing }, asked.fields.map(field)),
        change && this.review(change, planned, refusal),
        h(
          "div.dialog-actions",
          h("button", { type: "button", onClick: () => this.base.close() }, "Close"),
          asked.fields &&
            !editing &&
            h("button", { type: "button", onClick: back, disabled: busy }, "Back"),
          possible &&
            h(
              `button.${!editing && change.danger ? "danger" : "primary"}`,
              { type: "submit", disabled: busy },
              editing ? "Show the plan" : change.verb,
            ),
        ),
      ),
    );
  }

  review(change, planned, refusal) {
    return h(
      "div.review",
      h("p", change.summary),
      h(
        "h3",
        !refusal || planned
          ? "The plan"
          : this.state.failed
            ? "It failed"
            : "Refused, and nothing was changed",
      ),
      h(
        "div.review",
        { "aria-live": "polite" },
        this.state.replanned && planChanged(),
        planned ? planOf(change, planned) : !refusal && h("p.card.nothing", "Planning…"),
        refusal && problems(refusal, "bad", (fix) => this.insist(fix)),
      ),
      h("h3", "The same in a terminal"),
      command(this.line),
    );
  }
}

/** A change whose answer lists no steps draws its own `plan`. */
function planOf(change, planned) {
  return change.plan && planned.outcome !== "unchanged" ? change.plan(planned) : plan(planned);
}

function planChanged() {
  return h(
    "p.banner.wary",
    h(
      "span",
      h("strong", "Nothing was changed. "),
      "Something else has changed since the plan was shown, so this is what would happen now.",
    ),
  );
}

/** A field with `lines` keeps line breaks, which an `input` would drop. */
function field({ label, options, lines, value, ...given }, place) {
  const attributes = { ...given, autofocus: place === 0 };
  const control = options
    ? h(
        "select",
        attributes,
        options.map(([each, text]) => h("option", { value: each, selected: each === value }, text)),
      )
    : h(lines ? "textarea" : "input", {
        autocomplete: "off",
        spellcheck: false,
        rows: lines,
        defaultValue: value,
        ...attributes,
      });
  return h("label.field", label, control);
}
