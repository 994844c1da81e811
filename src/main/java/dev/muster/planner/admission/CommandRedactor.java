package dev.muster.planner.admission;

import static java.util.function.Predicate.not;

import dev.muster.model.Words;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a command without what may be secret. */
final class CommandRedactor {
  private static final String MASK = "***";

  /** A shorter value would be found in other words by chance. */
  private static final int SHORTEST_PART = 4;

  private static final String SECRET_NAME =
      "(?=[\\w.-]*?(?:pass|pwd|secret|token|key|auth|credential))[\\w.-]++";

  private static final String FLAG = "(?:-" + SECRET_NAME + "|-[pau])";

  /** A word that is followed by a secret. */
  private static final Pattern BEFORE_A_SECRET = Pattern.compile("(?i)" + FLAG);

  /** A word whose whole rest is a secret, with any spaces. */
  private static final Pattern FLAG_WITH_SECRET =
      Pattern.compile("(?is)^(-" + SECRET_NAME + "=).+");

  /** Within a word, which may be a script: each is followed by a secret that the file has. */
  private static final Pattern LITERAL =
      Pattern.compile(
          "(?i)(?<![\\w.-])("
              + SECRET_NAME
              + "['\"]?[=:] *(?:(?:bearer|basic|token) +)?|(?:-"
              + SECRET_NAME
              + "|bearer|password|identified +by) +|-[pau] ?)"
              + "(?:'[^']*+'|\"[^\"]*+\"|[^\\s'\"]++|['\"])++");

  /** The password of a URL, or a token in the place of its user. */
  private static final Pattern IN_URL = Pattern.compile("(://[^/:@\\s]*+:|://)\\S*@");

  private static final String QUOTES = "['\"\\\\]";

  private final List<String> values;

  /** {@code values} are those of the variables that the module was rendered with. */
  CommandRedactor(Stream<String> values) {
    this.values =
        values
            .flatMap(CommandRedactor::forms)
            .filter(not(String::isEmpty))
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  @Nullable String of(@Nullable List<String> words) {
    if (words == null) {
      return null;
    }
    StringJoiner shown = new StringJoiner(" ");
    String before = "";
    for (String word : words) {
      String text =
          BEFORE_A_SECRET.matcher(before).matches() ? MASK : withoutLiterals(masked(word));
      shown.add(text.contains(" ") ? Words.quoted(text) : text);
      before = word;
    }
    return shown.toString();
  }

  /** A command that is one string is split after its variables are filled in, and loses quotes. */
  private static Stream<String> forms(String value) {
    return Stream.of(
            Stream.of(value),
            Stream.of(value.replaceAll(QUOTES, "").split("\\s+")),
            Stream.of(value.split("\\s+|" + QUOTES)))
        .flatMap(some -> some);
  }

  private static String withoutLiterals(String word) {
    String text = IN_URL.matcher(word).replaceAll("$1" + MASK + "@");
    text = FLAG_WITH_SECRET.matcher(text).replaceAll("$1" + MASK);
    return LITERAL.matcher(text).replaceAll("$1" + MASK);
  }

  private String masked(String text) {
    String masked = text;
    for (String value : values) {
      masked =
          value.length() >= SHORTEST_PART
              ? masked.replace(value, MASK)
              : masked.replaceAll("(?<!\\w)" + Pattern.quote(value) + "(?!\\w)", MASK);
    }
    return masked;
  }
}
