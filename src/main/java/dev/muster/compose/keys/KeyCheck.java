package dev.muster.compose.keys;

import static dev.muster.compose.schema.ExtensionForms.KEY;
import static dev.muster.model.ProblemCode.*;
import static java.util.Objects.requireNonNull;

import dev.muster.compose.project.Project;
import dev.muster.compose.schema.ComposeFileSchema;
import dev.muster.compose.schema.ExtensionForms;
import dev.muster.compose.schema.Form;
import dev.muster.compose.schema.KeyReadingContext;
import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.Mapping;
import dev.muster.compose.tree.Mapping.Field;
import dev.muster.compose.tree.Scalar;
import dev.muster.compose.tree.Sequence;
import dev.muster.compose.tree.YamlNode;
import dev.muster.model.Suggestions;
import dev.muster.model.spec.RuntimeKind;
import java.util.List;

/** Checks a project's keys against the {@link KeyTable}, and validates every {@code x-muster}. */
public final class KeyCheck {

  private final RuntimeKind runtime;

  private KeyCheck(RuntimeKind runtime) {
    this.runtime = runtime;
  }

  public static void check(Project project) {
    project.written().fields().stream()
        .filter(field -> field.key().startsWith("x-"))
        .forEach(field -> extension("", project.written(), field, project.root()));
    for (String section : List.of("services", "networks", "volumes", "secrets", "configs")) {
      Form.MapOf form =
          (Form.MapOf) requireNonNull(ComposeFileSchema.PROJECT.fields().get(section));
      for (String name : project.active().mapping(section).keys()) {
        Mapping written = project.written().mapping(section).mapping(name);
        new KeyCheck(Project.isProcess(written) ? RuntimeKind.PROCESS : RuntimeKind.DOCKER)
            .walk(form.value(), written, section, project.root().child(section).child(name));
      }
    }
  }

  private void walk(Form form, YamlNode node, String place, KeyReadingContext keyPath) {
    switch (form.core()) {
      case Form.ListOf list ->
          node.items().forEach(item -> walk(list.item(), item, place, keyPath));
      case Form.MapOf map ->
          node.asMapping()
              .fields()
              .forEach(
                  field -> walk(map.value(), field.value(), place, keyPath.child(field.key())));
      case Form.Struct struct -> {
        for (Field field : node.asMapping().fields()) {
          Form inner = struct.fields().get(field.key());
          if (inner != null) {
            key(inner, field, place + "." + field.key(), keyPath.child(field.key()));
          } else {
            extension(place, node.asMapping(), field, keyPath);
          }
        }
      }
      case Form.Leaf _, Form.Shaped _ -> {}
    }
  }

  private void key(Form form, Field field, String key, KeyReadingContext keyPath) {
    KeySupport support = KeyTable.below(key, runtime);
    if (support.isHonoured()) {
      walk(form, field.value(), key, keyPath);
    } else if (asksForNothing(form, field.value())) {
      return;
    } else if (support.effect() == KeySupport.Effect.NO_EFFECT) {
      keyPath.warnNoEffect(support.reason(), field.origin());
    } else if (KeyTable.below(key, RuntimeKind.DOCKER).isHonoured()) {
      keyPath.error(
          new InvalidValueException(
              UNSUPPORTED_KEY,
              support.reason() + ", and the service is a process",
              "Remove the key, or remove \"runtime: process\" and give the service an image."),
          field.origin());
    } else {
      keyPath.error(
          new InvalidValueException(UNSUPPORTED_KEY, support.reason(), "Remove the key."),
          field.origin());
    }
  }

  private static boolean asksForNothing(Form form, YamlNode value) {
    return switch (value) {
      case Mapping mapping -> mapping.isEmpty();
      case Sequence list -> list.items().isEmpty();
      case Scalar scalar ->
          scalar.isNull()
              || (form.core() instanceof Form.Leaf leaf && scalar.text().equals(leaf.zero()));
    };
  }

  private static void extension(
      String place, Mapping holder, Field field, KeyReadingContext keyPath) {
    if (!field.key().equals(KEY)) {
      if (field.key().equalsIgnoreCase(KEY)
          || (field.key().startsWith("x-m")
              && Suggestions.nearest(field.key(), List.of(KEY)).isPresent())) {
        keyPath
            .child(field.key())
            .warn(
                NO_EFFECT,
                "this key has no effect",
                "Did you mean \"" + KEY + "\"?",
                field.origin());
      }
      return;
    }
    ExtensionForms.read(place, holder, keyPath);
  }
}
