package dev.muster.cli.data;

import static dev.muster.model.ProblemCode.INVALID_REPOSITORY;

import dev.muster.cli.secrets.SecretValueInput;
import dev.muster.cli.session.Session;
import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a repository's credentials from standard input, which keeps them out of the shell's
 * history.
 */
public final class RepositoryLogin {
  private static final Pattern LINE =
      Pattern.compile("\\uFEFF?\\s*(?:export\\s+)?(\\w+)\\s*=\\s*([\"']?)(.*?)\\2\\s*");

  private RepositoryLogin() {}

  /**
   * A folder needs none, and SFTP uses the machine's own keys. A terminal is asked for each value.
   */
  public static SortedMap<String, String> read(Session session, String location) {
    SortedMap<String, String> login = new TreeMap<>();
    List<String> needed =
        location.startsWith("s3:")
            ? List.of("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
            : location.startsWith("rest:")
                ? List.of("RESTIC_REST_USERNAME", "RESTIC_REST_PASSWORD")
                : List.of();
    if (needed.isEmpty()) {
      return login;
    }
    if (session.env().inIsTerminal()) {
      needed.forEach(name -> login.put(name, SecretValueInput.read(session, name, false).text()));
      return login;
    }
    for (String line :
        SecretValueInput.read(session, "The login", true)
            .text()
            .lines()
            .filter(each -> !each.matches("\\uFEFF?\\s*(#.*)?"))
            .toList()) {
      Matcher entry = LINE.matcher(line);
      if (!entry.matches()) {
        throw missing("a line on standard input is not NAME=value", needed);
      }
      login.put(entry.group(1), entry.group(3));
    }
    if (location.startsWith("s3:")
        && !needed.stream().allMatch(name -> !login.getOrDefault(name, "").isEmpty())) {
      throw missing("the login did not come on standard input", needed);
    }
    return login;
  }

  /** A relative folder is taken from where the command runs. */
  public static String location(Session session, String typed) {
    return typed.matches("\\.\\.?(/.*)?")
        ? session.env().directory().resolve(typed).normalize().toString()
        : typed;
  }

  private static ProblemException missing(String message, List<String> needed) {
    return Problem.of(INVALID_REPOSITORY, message)
        .withHint("Give a line for each of " + Words.some(needed) + ".")
        .exception();
  }
}
