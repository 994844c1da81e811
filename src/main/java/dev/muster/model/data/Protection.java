package dev.muster.model.data;

import dev.muster.model.ModuleId;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A rule for scheduled backups.
 *
 * @param module null for all of the org's modules that have no rule of their own
 * @param policy null exempts the module from the org's rule
 */
public record Protection(String org, @Nullable String module, @Nullable Policy policy) {
  /** {@code repository} is a name in the org. */
  public record Policy(String repository, Duration every, Retention keep, Duration verifyEvery) {}

  public static Optional<Policy> of(ModuleId module, List<Protection> rules) {
    return rules.stream()
        .filter(rule -> rule.org.equals(module.org()))
        .filter(rule -> rule.module == null || rule.module.equals(module.name()))
        .min(Comparator.comparing(rule -> rule.module == null))
        .map(Protection::policy);
  }
}
