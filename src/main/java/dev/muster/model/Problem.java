package dev.muster.model;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something that a user has to know about, as an error or as a warning.
 *
 * @param code the text of a {@link ProblemCode}, or a code that only a newer Muster knows
 * @param message the cause, starting in lower case, with no final stop
 * @param hint the next step, in full sentences
 * @param fixes commands that work exactly as printed
 * @param key the dotted path of the Compose key concerned, used to find {@code place} later
 * @param logs the last lines that a workload or a build printed
 */
@GenerateWithMethods
public record Problem(
    String code,
    String message,
    @Nullable String hint,
    List<String> fixes,
    @Nullable String key,
    @Nullable FilePosition place,
    List<String> logs)
    implements ProblemBuilder.With {

  public Problem {
    fixes = List.copyOf(fixes);
    logs = List.copyOf(logs);
  }

  public static Problem of(ProblemCode code, String message) {
    return new Problem(code.toString(), message, null, List.of(), null, null, List.of());
  }

  public Problem withFixes(String... commands) {
    return withFixes(List.of(commands));
  }

  /** Empty for a code that only a newer Muster knows. */
  public Optional<ProblemCode> knownCode() {
    return Stream.of(ProblemCode.values()).filter(this::is).findFirst();
  }

  public boolean is(ProblemCode... codes) {
    return Stream.of(codes).anyMatch(each -> each.toString().equals(code));
  }

  /** A problem with the same code, this message, and nothing else. */
  public Problem restated(String text) {
    return new Problem(code, text, null, List.of(), null, null, List.of());
  }

  public ProblemException exception() {
    return ProblemException.of(this);
  }

  public ProblemException exception(Throwable cause) {
    return ProblemException.of(this, cause);
  }

  public Problem offeringFirst(String fix) {
    return withFixes(Stream.concat(Stream.of(fix), fixes.stream()).toList());
  }
}
