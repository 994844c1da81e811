package dev.muster.compose.schema;

import static dev.muster.compose.schema.CollectionForms.listOf;
import static dev.muster.compose.schema.Form.Struct.struct;
import static dev.muster.compose.schema.ScalarSchemas.FIXED;
import static dev.muster.compose.schema.ScalarSchemas.FLAG;
import static dev.muster.compose.schema.ScalarSchemas.LOOSE;
import static dev.muster.compose.schema.ScalarSchemas.TEXT;
import static dev.muster.compose.schema.ScalarSchemas.integer;
import static dev.muster.compose.schema.ScalarSchemas.leaf;
import static dev.muster.compose.schema.ScalarSchemas.loose;
import static dev.muster.compose.schema.ScalarSchemas.matching;
import static dev.muster.compose.schema.ScalarSchemas.oneOf;
import static dev.muster.model.ProblemCode.*;

import dev.muster.compose.tree.InvalidValueException;
import dev.muster.compose.tree.Mapping;
import dev.muster.compose.tree.Scalar;
import dev.muster.compose.tree.Sequence;
import dev.muster.compose.tree.YamlNode;
import java.util.List;

/** The forms of the top-level {@code x-muster}: requirements, provisions, seats and settings. */
final class ModuleForms {
  static final String VARIABLE = "[a-zA-Z_][a-zA-Z0-9_]*";

  private static final Form VALUES = new Form.MapOf(LOOSE.keepingZero(), false);
  private static final Form ARGUMENTS = leaf(ModuleForms::arguments, null);

  private static final Form REQUIREMENT =
      struct()
          .with(
              "as",
              literal(matching("^" + VARIABLE + "$", "a variable's name: letters, digits and _")))
          .with("optional", literal(FLAG))
          .with(
              "with",
              CollectionForms.listOf(VALUES)
                  .from((node, _) ->
                      node instanceof Mapping ? new Sequence(List.of(node), node.origin()) : node))
          .orNull();

  private static final Form TAKEN =
      struct()
          .with("type", literal(oneOf("host", "path", "number", "text")))
          .with("optional", literal(FLAG))
          .orNull();
  private static final Form PROVISION =
      struct()
          .with("scope", literal(oneOf("mesh", "node")))
          .with("shared", literal(FLAG))
          .with("facts", VALUES)
          .with("service", literal(TEXT))
          .with("port", integer(1, 65_535))
          .with("grant revoke purge apply check", ARGUMENTS)
          .with("fact_commands", new Form.MapOf(ARGUMENTS, false))
          .with("takes", new Form.MapOf(TAKEN, false))
          .with("routes", literal(FLAG))
          .orNull();

  private static final Form SEAT =
      struct()
          .with("delivers", CollectionForms.oneOrMore(CollectionForms.setOf(literal(TEXT))))
          .requiring("delivers");

  private static final Form SETTING =
      struct().with("default derive", LOOSE.keepingZero()).with("description", TEXT).orNull();

  static final Form.Struct MODULE =
      struct()
          .with("requires", new Form.MapOf(REQUIREMENT, false))
          .with("provides", new Form.MapOf(PROVISION, false))
          .with("seats", new Form.MapOf(SEAT, false))
          .with("settings", new Form.MapOf(SETTING, false))
          .with(
              "environments",
              new Form.MapOf(
                  struct()
                      .with("files env_files profiles on", listOf(FIXED))
                      .with("org name", FIXED)
                      .with("any", integer(1, Integer.MAX_VALUE))
                      .with("spread", FLAG)
                      .orNull(),
                  false));

  private ModuleForms() {}

  /** Refuses variables in a key that affects bindings, since it must be the same on every node. */
  private static Form literal(Form.Leaf leaf) {
    return leaf.from((node, _) -> {
      if (node.shown().contains("$")) {
        throw InvalidValueException.invalid(
            "this key cannot use a variable", "Write the value out.");
      }
      return node;
    });
  }

  private static YamlNode arguments(YamlNode node, KeyReadingContext keyPath) {
    if (node.items().isEmpty()) {
      throw new InvalidValueException(
          WRONG_TYPE,
          "a command here is a list of arguments",
          "Write [program, argument], or [sh, -c, 'script'] for a shell.");
    }
    return new Sequence(
        node.items().stream()
            .map(word -> Scalar.is(Scalar.Kind.FAULTY, word) ? word : loose(word, keyPath))
            .toList(),
        node.origin());
  }
}
