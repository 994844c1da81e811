package dev.muster.compose.render;

import static java.util.Objects.requireNonNullElse;

import dev.muster.compose.schema.ExtensionForms;
import dev.muster.compose.schema.KeyReadingContext;
import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.Mapping;
import dev.muster.model.spec.CanaryPolicy;
import dev.muster.model.spec.ErrorLimits;
import dev.muster.model.spec.UpdatePolicy;
import java.util.List;
import java.util.Optional;

/** Converts {@code deploy.update_config.x-muster}: how real traffic judges a release. */
final class ReleasePolicyConverter {
  private ReleasePolicyConverter() {}

  static UpdatePolicy addTo(UpdatePolicy policy, Mapping config, KeyReadingContext configKey) {
    Mapping own = ExtensionForms.read("services.deploy.update_config", config, configKey);
    KeyReadingContext key = configKey.child(ExtensionForms.KEY);
    return policy
        .withCanary(own.has("canary") ? canary(own.mapping("canary"), key.child("canary")) : null)
        .withErrors(own.has("errors") ? errors(own.mapping("errors"), key.child("errors")) : null);
  }

  private static CanaryPolicy canary(Mapping written, KeyReadingContext key) {
    List<Integer> steps =
        written.has("steps") && !key.isFaulty()
            ? written.strings("steps").stream().map(Integer::valueOf).toList()
            : CanaryPolicy.DEFAULT.steps();
    if (steps.isEmpty() || !steps.equals(steps.stream().sorted().distinct().toList())) {
      key.error(
          InvalidValueException.invalid(
              "the steps have to rise", "Give percentages such as [5, 25, 50]."),
          written,
          "steps");
    }
    return new CanaryPolicy(
        steps,
        requireNonNullElse(
            OptionalFieldReader.duration(written, "each", key), CanaryPolicy.DEFAULT.each()),
        written.string("promote").equals("manual"));
  }

  private static ErrorLimits errors(Mapping written, KeyReadingContext key) {
    ErrorLimits usual = ErrorLimits.DEFAULT;
    ErrorLimits limits =
        new ErrorLimits(
            requireNonNullElse(OptionalFieldReader.flag(written, "enabled"), true),
            written.has("min_errors") ? (int) written.number("min_errors") : usual.minErrors(),
            decimal(written, "min_share", usual.minShare()),
            decimal(written, "factor", usual.factor()));
    if (limits.minShare() < 0 || limits.minShare() > 1) {
      key.error(
          InvalidValueException.invalid(
              "this is not a share of the requests", "Give one from 0 to 1, such as 0.05."),
          written,
          "min_share");
    }
    if (limits.factor() < 1) {
      key.error(
          InvalidValueException.invalid("the factor is below 1", "Give one such as 2."),
          written,
          "factor");
    }
    return limits;
  }

  private static double decimal(Mapping written, String name, double usual) {
    return Optional.ofNullable(written.optional(name)).map(Double::valueOf).orElse(usual);
  }
}
