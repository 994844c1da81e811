package dev.muster.planner.placement;

import static dev.muster.model.ProblemCode.INVALID_PLACEMENT;

import dev.muster.model.Problem;
import dev.muster.model.ProblemException;
import dev.muster.model.Words;
import dev.muster.model.report.NodeCapabilities;
import dev.muster.model.state.Node;
import dev.muster.model.state.NodeState;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An entry of {@code placement.constraints}. As in Swarm, values are compared in any case. */
record NodeConstraint(String text, String attribute, boolean equal, String value) {
  private static final String LABELS = "node.labels.";
  private static final String ATTRIBUTES =
      "(?i)node\\.(hostname|id|role|platform\\.(os|arch)|labels\\.[\\w./-]+)";
  private static final Pattern FORM = Pattern.compile("\\s*([^=!\\s]+)\\s*(==|!=)\\s*(\\S.*?)\\s*");

  /** With a value that no node can have, {@code !=} would quietly admit all of them. */
  private static final String VALUES = "[\\w.:/@+-]+";

  static NodeConstraint parse(String text, String service) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches() || !parts.group(1).matches(ATTRIBUTES)) {
      throw refusal(
          text,
          service,
          "Compare node.hostname, node.role, node.labels.NAME, node.platform.os or node.platform.arch, with == or !=.");
    }
    if (!parts.group(3).matches(VALUES)) {
      throw refusal(
          text,
          service,
          "Write one comparison in each entry, with no quotes around its value: `node.labels.disk == ssd`.");
    }
    if (parts.group(1).equalsIgnoreCase("node.role")
        && !parts.group(3).matches("(?i)manager|worker")) {
      throw refusal(
          text, service, "A role is manager or worker. For a label, write node.labels.role.");
    }
    return new NodeConstraint(
        text.strip(), parts.group(1), parts.group(2).equals("=="), parts.group(3));
  }

  private static ProblemException refusal(String text, String service, String hint) {
    return Problem.of(
            INVALID_PLACEMENT,
            "the constraint %s of %s is not one that Muster knows"
                .formatted(Words.quoted(text), service))
        .withHint(hint)
        .withKey("services." + service + ".deploy.placement.constraints")
        .exception();
  }

  /** The label that an entry of {@code placement.preferences} names. */
  static String labelOf(String preference, String service) {
    if (!preference.matches("(?i)node\\.labels\\.[\\w./-]+")) {
      throw Problem.of(
              INVALID_PLACEMENT,
              "the preference " + Words.quoted(preference) + " of " + service + " names no label")
          .withHint("Write it as `spread: node.labels.NAME`.")
          .withKey("services." + service + ".deploy.placement.preferences")
          .exception();
    }
    return preference.substring(LABELS.length());
  }

  boolean admits(NodeState node) {
    String wanted = attribute.equalsIgnoreCase("node.platform.arch") ? architecture(value) : value;
    return wanted.equalsIgnoreCase(valueOn(node)) == equal;
  }

  private @Nullable String valueOn(NodeState state) {
    Node node = state.node();
    return switch (attribute.toLowerCase(Locale.ROOT)) {
      case "node.hostname", "node.id" -> node.name();
      case "node.role" -> roleOf(node);
      case "node.platform.os" -> "linux";
      case "node.platform.arch" ->
          state
              .lastReport()
              .capacity()
              .map(NodeCapabilities::platform)
              .map(platform -> platform.replaceAll("^[^/]*/|/.*", ""))
              .orElse(null);
      default -> node.labels().get(attribute.substring(LABELS.length()));
    };
  }

  /** Swarm names one as the kernel does. */
  private static String architecture(String name) {
    return switch (name) {
      case "x86_64" -> "amd64";
      case "aarch64" -> "arm64";
      case "armv7l" -> "arm";
      default -> name;
    };
  }

  private static String roleOf(Node node) {
    String label = node.labels().getOrDefault("role", "");
    return label.matches("manager|worker") ? label : node.controller() ? "manager" : "worker";
  }
}
