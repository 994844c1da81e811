package dev.muster.compose.render;

import dev.muster.compose.project.Project;
import dev.muster.compose.schema.ExtensionForms;
import dev.muster.compose.schema.KeyReadingContext;
import dev.muster.compose.schema.ScalarSchemas;
import dev.muster.compose.syntax.Durations;
import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.Mapping;
import dev.muster.model.spec.DueTimes;
import dev.muster.model.spec.Schedule;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Converts a service's {@code x-muster.schedule}, and refuses what a scheduled job cannot have. */
final class ScheduleConverter {
  private static final Map<String, String> NICKNAMES =
      Map.of(
          "@hourly", "0 * * * *",
          "@daily", "0 0 * * *",
          "@midnight", "0 0 * * *",
          "@weekly", "0 0 * * 0",
          "@monthly", "0 0 1 * *",
          "@yearly", "0 0 1 1 *",
          "@annually", "0 0 1 1 *");
  private static final String FIELDS =
      "Give minute, hour, day of the month, month and day of the week, such as \"30 2 * * *\". For seconds, use `every`.";
  private static final Duration LONGEST = Duration.ofDays(366);

  private ScheduleConverter() {}

  static @Nullable Schedule of(Mapping service, KeyReadingContext serviceKey) {
    Mapping own = ExtensionForms.read("services", service, serviceKey);
    if (!Project.isScheduled(service)) {
      return null;
    }
    Mapping written = own.mapping("schedule");
    KeyReadingContext key = serviceKey.child(ExtensionForms.KEY).child("schedule");
    if (written.has("cron") == written.has("every") && !key.isFaulty()) {
      key.error(
          InvalidValueException.invalid(
              "a schedule needs either cron or every",
              "Write {cron: \"30 2 * * *\"} or {every: 15m}."),
          service.mapping(ExtensionForms.KEY).originOf("schedule"));
    }
    if (written.has("every") && written.has("timezone")) {
      key.error(
          InvalidValueException.invalid(
              "`every` counts from midnight UTC, in no time zone", "Use cron for a time of day."),
          written,
          "timezone");
    }
    Schedule schedule =
        new Schedule(
            read(written, "cron", key, ScheduleConverter::cron).orElse(null),
            read(written, "every", key, text -> duration(text, 1)).orElse(null),
            read(written, "timezone", key, ScheduleConverter::zone).orElse("UTC"),
            read(written, "timeout", key, text -> duration(text, 1))
                .orElse(Schedule.DEFAULT_TIMEOUT),
            read(
                    written,
                    "overlap",
                    key,
                    text -> Schedule.Overlap.valueOf(text.toUpperCase(Locale.ROOT)))
                .orElse(Schedule.Overlap.SKIP),
            (int) written.number("retries"),
            read(written, "catch_up", key, text -> duration(text, 0))
                .orElse(Schedule.DEFAULT_CATCH_UP),
            written.flag("each_node") || service.mapping("deploy").string("mode").equals("global"),
            false);
    refuseClashes(service, own, schedule, serviceKey);
    return schedule;
  }

  /** No service can wait for one that runs only now and then. */
  static void refuseDependents(Project project) {
    Mapping services = project.active().mapping("services");
    for (Mapping.Field service : services.fields()) {
      Mapping needed = service.value().asMapping().mapping("depends_on");
      needed.keys().stream()
          .filter(name -> Project.isScheduled(services.mapping(name)))
          .forEach(name ->
              project
                  .root()
                  .child("services." + service.key() + ".depends_on")
                  .error(
                      InvalidValueException.invalid(
                          name + " runs only on its schedule, so nothing can depend on it",
                          "Remove the dependency."),
                      needed,
                      name));
    }
  }

  private static void refuseClashes(
      Mapping service, Mapping own, Schedule schedule, KeyReadingContext key) {
    if (!service.mappings("ports").isEmpty()) {
      key.error(
          InvalidValueException.invalid(
              "a scheduled job publishes no ports", "Write `ports: []`, or leave it out."),
          service,
          "ports");
    }
    if (own.flag("job")) {
      key.child(ExtensionForms.KEY)
          .error(
              InvalidValueException.conflict(
                  "job runs it with each deployment, and schedule at set times"),
              own,
              "job");
    }
    if (service.has("container_name") && schedule.overlap() == Schedule.Overlap.ALLOW) {
      key.error(
          InvalidValueException.conflict("runs that may overlap cannot share a container_name"),
          service,
          "container_name");
    }
    if ((service.has("scale") && service.number("scale") != 1)
        || (service.mapping("deploy").has("replicas")
            && service.mapping("deploy").number("replicas") != 1)) {
      key.error(
          InvalidValueException.invalid(
              "a scheduled job runs once for each due time, and has no replicas",
              "Remove the count. `each_node: true` runs it on every node, `muster job pause` turns it off, and a profile keeps plain Compose from it."),
          service,
          service.has("scale") ? "scale" : "deploy");
    }
  }

  private static <T> Optional<T> read(
      Mapping written, String name, KeyReadingContext key, Function<String, T> parse) {
    return written.has(name)
        ? key.child(name)
            .attempt(written.get(name).origin(), () -> parse.apply(written.string(name)))
        : Optional.empty();
  }

  private static String cron(String text) {
    String words = String.join(" ", text.strip().split("\\s+"));
    String expression =
        NICKNAMES.getOrDefault(words.toLowerCase(Locale.ROOT), words).replaceAll("(?i)sun-", "0-");
    if (expression.split(" ").length != 5) {
      throw InvalidValueException.invalid("a cron expression has five fields", FIELDS);
    }
    if (expression.matches("(\\S+ ){2}(\\*/\\S+ \\S+ (?!\\*$)\\S+|(?!\\* )\\S+ \\S+ \\*/\\S+)")) {
      throw InvalidValueException.invalid(
          "crons disagree on whether one or both days have to match when one begins with */",
          "Write that one as a range, such as 1-31/2. Either day then counts.");
    }
    try {
      if (DueTimes.cron(expression, ZoneOffset.UTC).after(Instant.EPOCH).equals(Instant.MAX)) {
        throw InvalidValueException.invalid(
            "this never falls due", "Give a day that the month has.");
      }
    } catch (IllegalArgumentException e) {
      throw InvalidValueException.invalid(
          "this is not a cron expression: "
              + String.valueOf(e.getMessage()).replace("Failed to parse cron expression. ", ""),
          FIELDS);
    }
    return expression;
  }

  private static String zone(String text) {
    Set<String> known = ZoneId.getAvailableZoneIds();
    if (!known.contains(text)) {
      throw InvalidValueException.invalid(
          "this is not a time zone",
          ScalarSchemas.suggest(
              text, new TreeSet<>(known), "Give one such as Europe/Paris, or UTC."));
    }
    return text;
  }

  private static Duration duration(String text, int leastSeconds) {
    Duration time = Durations.parse(text);
    if (time.toSeconds() < leastSeconds || time.compareTo(LONGEST) > 0 || time.toNanosPart() != 0) {
      throw InvalidValueException.invalid(
          "this duration is out of range",
          "Give whole seconds, from " + leastSeconds + "s up to a year.");
    }
    return time;
  }
}
