package dev.muster.model.result;

import dev.muster.model.Words;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Who asked for a deployment, and from what.
 *
 * @param by the token's name or, in the controller's own home, the user's
 * @param commit of the git repository that the module's folder is in
 * @param dirty whether its tree differed from that commit
 */
public record Author(String by, @Nullable String commit, boolean dirty, @Nullable String message) {
  private static final int LONGEST = 200;

  public Author {
    by = shortened(by);
    commit = commit == null ? null : shortened(commit);
    message = message == null ? null : shortened(message);
  }

  /** As in {@code 3fa9c1d (dirty)}. */
  public String shortCommit() {
    return commit == null
        ? ""
        : commit.substring(0, Math.min(7, commit.length())) + (dirty ? " (dirty)" : "");
  }

  private static String shortened(String text) {
    return text.codePoints()
        .limit(LONGEST)
        .map(each -> Words.isControl(each) ? ' ' : each)
        .mapToObj(Character::toString)
        .collect(Collectors.joining());
  }
}
