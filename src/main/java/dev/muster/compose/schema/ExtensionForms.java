package dev.muster.compose.schema;

import static dev.muster.compose.schema.CollectionForms.*;
import static dev.muster.compose.schema.Form.Struct.struct;
import static dev.muster.compose.schema.ScalarSchemas.COMMAND;
import static dev.muster.compose.schema.ScalarSchemas.DECIMAL;
import static dev.muster.compose.schema.ScalarSchemas.DURATION;
import static dev.muster.compose.schema.ScalarSchemas.FIXED;
import static dev.muster.compose.schema.ScalarSchemas.FLAG;
import static dev.muster.compose.schema.ScalarSchemas.LOOSE;
import static dev.muster.compose.schema.ScalarSchemas.TEXT;
import static dev.muster.compose.schema.ScalarSchemas.integer;
import static dev.muster.compose.schema.ScalarSchemas.matching;
import static dev.muster.compose.schema.ScalarSchemas.oneOf;

import dev.muster.compose.tree.Mapping;
import dev.muster.compose.tree.YamlNode;
import dev.muster.model.NameValidator;
import dev.muster.model.spec.CanaryPolicy;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/** The forms of {@code x-muster}, for each place where it may appear. */
public final class ExtensionForms {
  public static final String KEY = "x-muster";

  private static final Form ON_CHANGE = oneOf("roll", "restart", "none");
  private static final Form ROTATE =
      struct()
          .with("service", FIXED)
          .with("command", COMMAND)
          .requiring("command")
          .from((node, _) ->
              node instanceof Mapping ? node : Mapping.empty(node.origin()).with("command", node));
  private static final SortedMap<String, Form.Struct> FORMS = new TreeMap<>();

  static {
    FORMS.put("", ModuleForms.MODULE);
    FORMS.put(
        "services",
        struct()
            .with("runtime", oneOf("docker", "process"))
            .with("job", FLAG)
            .with("deadline", DURATION)
            .with(
                "schedule",
                struct()
                    .with("cron", TEXT)
                    .with("every", DURATION.keepingZero())
                    .with("timezone", TEXT)
                    .with("timeout", DURATION.keepingZero())
                    .with("overlap", oneOf("skip", "queue", "replace", "allow"))
                    .with("retries", integer(0, 100))
                    .with("catch_up", DURATION.keepingZero())
                    .with("each_node", FLAG)
                    .from(CollectionForms.shortFor("cron")))
            .with(
                "backup",
                struct()
                    .with("dump", COMMAND)
                    .with("restore", COMMAND)
                    .with("check", COMMAND)
                    .with("grants", FLAG)));
    FORMS.put(
        "services.deploy.update_config",
        struct()
            .with(
                "canary",
                struct()
                    .with("steps", listOf(integer(0, CanaryPolicy.MOST_PERCENT).keepingZero()))
                    .with("each", DURATION.keepingZero())
                    .with("promote", oneOf("auto", "manual")))
            .with(
                "errors",
                struct()
                    .with("enabled", FLAG.keepingZero())
                    .with("min_errors", integer(1, Integer.MAX_VALUE))
                    .with("min_share factor", DECIMAL.keepingZero())
                    .from((node, _) ->
                        node instanceof Mapping
                            ? node
                            : Mapping.empty(node.origin()).with("enabled", node))));
    FORMS.put("services.healthcheck", struct().with("http", LOOSE).with("tcp", integer(1, 65_535)));
    FORMS.put(
        "services.secrets",
        struct()
            .with(
                "env",
                matching("^[a-zA-Z_][a-zA-Z0-9_]*$", "a variable's name: letters, digits and _"))
            .with("on_change", ON_CHANGE));
    FORMS.put("services.ports", struct().with("proxy_protocol", FLAG));
    FORMS.put("services.volumes", struct().with("ship", oneOf("always", "once")));
    FORMS.put(
        "secrets",
        struct()
            .with("generate", FLAG)
            .with(
                "driver",
                matching("^[a-z0-9][a-z0-9_-]{0,62}$", "a driver's name: " + NameValidator.RULE))
            .with("ref", TEXT)
            .with("refresh", DURATION.keepingZero())
            .with("rotate", ROTATE)
            .with("on_change", ON_CHANGE));
  }

  private ExtensionForms() {}

  /**
   * The checked {@code x-muster} of a mapping that stands at {@code place}; empty if it has none.
   */
  public static Mapping read(String place, Mapping holder, KeyReadingContext keyPath) {
    YamlNode written = holder.get(KEY);
    Form.Struct form = FORMS.getOrDefault(place, struct());
    YamlNode read = written.isNull() ? null : Normaliser.read(form, written, keyPath.child(KEY));
    return read == null
        ? Mapping.empty(holder.origin())
        : DefaultsFiller.complete(form, read, keyPath.child(KEY)).asMapping();
  }

  /** The forms by the holder's path without user names, such as {@code services.healthcheck}. */
  static SortedMap<String, Form.Struct> byPlace() {
    return Collections.unmodifiableSortedMap(FORMS);
  }
}
