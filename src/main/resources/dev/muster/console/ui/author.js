// Who asked for a deployment, and from which commit.
import { h } from "../core/html.js";

const SHORT_COMMIT = 7;

/** A deployment that the controller began has no author. */
export function authorOf({ author }) {
  return (
    author &&
    h(
      "p.facts.author",
      h("span", `by ${author.by}`),
      author.commit &&
        h("span.mono", { title: author.commit }, author.commit.slice(0, SHORT_COMMIT)),
      author.dirty && h("span", "with uncommitted changes"),
      author.message && h("q", author.message),
    )
  );
}
