package dev.muster.planner.admission;

import static java.util.function.Predicate.not;

import dev.muster.model.Words;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a command without what may be secret. */
final class ShownWords {
  private static final String MASK = "***";

  /** A shorter value would be found in other words by chance. */
  private static final int SHORTEST_PART = 4;

  private static final String SECRET_NAME =
      "[\\w.-]*(?:pass|pwd|secret|token|key|auth|credential)[\\w.-]*";

  /** Each is followed by a secret that was written into the file. */
  private static final Pattern LITERAL =
      Pattern.compile(
          "(?i)("
              + SECRET_NAME
              + "['\"]?[=:] *|(?<![\\w-])-"
              + SECRET_NAME
              + " +|bearer +|://[^/:@ ]*:|(?<![\\w-])-[pau] ?)('[^']*'|\"[^\"]*\"|[^ @]+)");

  private final List<String> values;

  /** {@code values} are those of the variables that the module was rendered with. */
  ShownWords(Stream<String> values) {
    this.values =
        values
            .filter(not(String::isEmpty))
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  @Nullable String of(@Nullable List<String> words) {
    return words == null
        ? null
        : LITERAL
            .matcher(
                words.stream()
                    .map(this::masked)
                    .map(word -> word.contains(" ") ? Words.quoted(word) : word)
                    .collect(Collectors.joining(" ")))
            .replaceAll("$1" + MASK);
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
