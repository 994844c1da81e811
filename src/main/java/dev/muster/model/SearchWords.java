package dev.muster.model;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What was typed into a filter. A text matches if it holds every word, in any case. */
public record SearchWords(List<String> words) {
  public static SearchWords of(@Nullable String typed) {
    return new SearchWords(
        Stream.of(requireNonNullElse(typed, "").toLowerCase(Locale.ROOT).split("\\s+"))
            .filter(word -> !word.isEmpty())
            .toList());
  }

  public boolean areIn(@Nullable String... texts) {
    if (words.isEmpty()) {
      return true;
    }
    String all =
        Stream.of(texts)
            .filter(Objects::nonNull)
            .collect(Collectors.joining(" "))
            .toLowerCase(Locale.ROOT);
    return words.stream().allMatch(all::contains);
  }
}
