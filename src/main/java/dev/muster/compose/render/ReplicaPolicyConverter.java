package dev.muster.compose.render;

import static dev.muster.model.ProblemCode.*;
import static java.util.Objects.requireNonNullElse;

import dev.muster.compose.schema.KeyReadingContext;
import dev.muster.compose.schema.ScalarSchemas;
import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.Mapping;
import dev.muster.compose.tree.ReadLimits;
import dev.muster.model.spec.CpuAndMemory;
import dev.muster.model.spec.PlacementRules;
import dev.muster.model.spec.RestartPolicy;
import dev.muster.model.spec.RestartPolicy.When;
import dev.muster.model.spec.UpdatePolicy;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts the keys that say how many replicas run, and how they are restarted and updated. */
final class ReplicaPolicyConverter {
  private static final Pattern WITH_ATTEMPTS = Pattern.compile("on-failure:([0-9]{1,9})");

  private ReplicaPolicyConverter() {}

  static @Nullable Integer replicas(Mapping service, KeyReadingContext keyPath) {
    boolean scaled = service.has("scale");
    Mapping holder = scaled ? service : service.mapping("deploy");
    String key = scaled ? "scale" : "replicas";
    if (holder.number(key) > ReadLimits.REPLICAS) {
      (scaled ? keyPath : keyPath.child("deploy"))
          .error(
              new InvalidValueException(
                  LIMIT_EXCEEDED,
                  "a service can have at most " + ReadLimits.REPLICAS + " replicas on a node",
                  "Lower the count."),
              holder,
              key);
    }
    return holder.has(key) ? (int) holder.number(key) : null;
  }

  static @Nullable PlacementRules placement(Mapping deploy) {
    Mapping placement = deploy.mapping("placement");
    PlacementRules rules =
        new PlacementRules(
            requireNonNullElse(deploy.optional("mode"), PlacementRules.NONE.mode()),
            placement.strings("constraints"),
            placement.mappings("preferences").stream().map(each -> each.string("spread")).toList(),
            (int) Math.min(placement.number("max_replicas_per_node"), Integer.MAX_VALUE));
    return rules.equals(PlacementRules.NONE) ? null : rules;
  }

  static @Nullable CpuAndMemory reserved(Mapping service) {
    Mapping reservations = service.mapping("deploy").mapping("resources").mapping("reservations");
    String cpus = reservations.optional("cpus");
    long memory = reservations.number("memory");
    CpuAndMemory reserved =
        new CpuAndMemory(
            cpus == null ? 0 : Math.round(Double.parseDouble(cpus) * 1e9),
            memory == 0 ? service.number("mem_reservation") : memory);
    return reserved.equals(CpuAndMemory.NONE) ? null : reserved;
  }

  /** As in Compose, {@code deploy.restart_policy} beats {@code restart}. */
  static RestartPolicy restart(Mapping service, KeyReadingContext keyPath) {
    RestartPolicy plain =
        keyPath
            .child("restart")
            .attempt(service.get("restart").origin(), () -> plain(service.string("restart")))
            .orElse(RestartPolicy.DEFAULT);
    Mapping policy = service.mapping("deploy").mapping("restart_policy");
    KeyReadingContext at = keyPath.child("deploy.restart_policy");
    When when =
        policy.optional("condition") == null
            ? plain.when()
            : at.child("condition")
                .attempt(
                    policy.get("condition").origin(),
                    () -> when(policy.string("condition"), List.of("none", "on-failure", "any")))
                .orElse(plain.when());
    return new RestartPolicy(
        when,
        policy.has("max_attempts") ? (int) policy.number("max_attempts") : plain.maxAttempts(),
        requireNonNullElse(OptionalFieldReader.duration(policy, "delay", at), Duration.ZERO));
  }

  /** What {@code rollback_config} leaves out is as in {@code update_config}. */
  static UpdatePolicy update(Mapping deploy, KeyReadingContext keyPath) {
    UpdatePolicy update = policy(deploy, "update_config", UpdatePolicy.DEFAULT, keyPath);
    UpdatePolicy rollback = policy(deploy, "rollback_config", update, keyPath);
    return ReleasePolicyConverter.addTo(
        update.withRollback(rollback.equals(update) ? null : rollback),
        deploy.mapping("update_config"),
        keyPath.child("update_config"));
  }

  private static UpdatePolicy policy(
      Mapping deploy, String key, UpdatePolicy usual, KeyReadingContext parent) {
    Mapping config = deploy.mapping(key);
    KeyReadingContext keyPath = parent.child(key);
    List<String> actions =
        key.equals("update_config") ? List.of("rollback", "pause") : List.of("pause");
    return new UpdatePolicy(
        config.has("parallelism") ? (int) config.number("parallelism") : usual.parallelism(),
        requireNonNullElse(OptionalFieldReader.duration(config, "delay", keyPath), usual.delay()),
        requireNonNullElse(
            OptionalFieldReader.duration(config, "monitor", keyPath), usual.monitor()),
        written(config, "order", keyPath, "start-first"::equals).orElse(usual.startFirst()),
        written(config, "failure_action", keyPath, action -> onFailure(action, actions))
            .orElse(usual.onFailure()),
        written(config, "max_failure_ratio", keyPath, ReplicaPolicyConverter::ratio)
            .orElse(usual.maxFailureRatio()),
        null,
        null,
        null,
        null);
  }

  private static <T> Optional<T> written(
      Mapping config, String key, KeyReadingContext keyPath, Function<String, T> read) {
    return config.optional(key) == null
        ? Optional.empty()
        : keyPath
            .child(key)
            .attempt(config.get(key).origin(), () -> read.apply(config.string(key)));
  }

  private static double ratio(String text) {
    double ratio = Double.parseDouble(text);
    if (ratio < 0 || ratio > 1) {
      throw InvalidValueException.invalid(
          "this is not a share of the replicas", "Give one from 0 to 1, such as 0.25.");
    }
    return ratio;
  }

  private static RestartPolicy plain(String text) {
    Matcher limited = WITH_ATTEMPTS.matcher(text);
    if (limited.matches()) {
      return new RestartPolicy(When.ON_FAILURE, Integer.parseInt(limited.group(1)), Duration.ZERO);
    }
    return text.isEmpty()
        ? RestartPolicy.DEFAULT
        : new RestartPolicy(
            when(text, List.of("no", "on-failure", "always", "unless-stopped")), 0, Duration.ZERO);
  }

  /** Compose accepts the values of both restart keys in either. Errors list only {@code usual}. */
  private static When when(String word, List<String> usual) {
    return switch (word) {
      case "no", "none" -> When.NO;
      case "always", "unless-stopped", "any" -> When.ALWAYS;
      default -> {
        ScalarSchemas.choose(word, usual);
        yield When.ON_FAILURE;
      }
    };
  }

  private static UpdatePolicy.OnFailure onFailure(String action, List<String> allowed) {
    if (action.equals("continue")) {
      throw new InvalidValueException(
          UNSUPPORTED_KEY,
          "Muster does not support going on after a failure",
          "Use "
              + String.join(" or ", allowed)
              + ". To let some replicas fail, set max_failure_ratio.");
    }
    ScalarSchemas.choose(action, allowed);
    return action.equals("pause") ? UpdatePolicy.OnFailure.PAUSE : UpdatePolicy.OnFailure.ROLLBACK;
  }
}
