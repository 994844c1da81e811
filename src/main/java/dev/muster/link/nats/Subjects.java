package dev.muster.link.nats;

import dev.muster.link.Message;
import dev.muster.model.NameValidator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The subjects on the bus. A node's name is always one token of them. */
public final class Subjects {
  public static final String ALL = "mesh.>";
  public static final String FROM_NODES = "mesh.control.>";
  public static final String TO_NODES = "mesh.node.>";

  private static final Pattern SUBJECT = Pattern.compile("mesh\\.(?:control|node)\\.([^.]+)\\..+");

  private Subjects() {}

  /** The subjects that a node may publish to. */
  public static String from(String node) {
    return "mesh.control." + node + ".>";
  }

  /** The subjects that a node may subscribe to. */
  public static String to(String node) {
    return "mesh.node." + node + ".>";
  }

  static String up(String node, Message message) {
    return "mesh.control." + node + "." + kind(message);
  }

  static String down(String node, Message message) {
    return "mesh.node." + node + "." + kind(message);
  }

  /** The subject on which a server tells a node that its heartbeat had no subscriber. */
  static String undelivered(String node) {
    return "mesh.node." + node + ".unheard";
  }

  static Optional<String> nodeOf(String subject) {
    Matcher parts = SUBJECT.matcher(subject);
    return parts.matches()
        ? Optional.of(parts.group(1)).filter(NameValidator::isValid)
        : Optional.empty();
  }

  private static String kind(Message message) {
    return switch (message) {
      case Message.Plan _ -> "plan";
      case Message.Prefetch _ -> "prefetch";
      case Message.RunsStored _ -> "runs";
      case Message.Poll _ -> "poll";
      case Message.Report _ -> "report";
      case Message.Stated _ -> "health";
      case Message.Delta delta -> kind(delta.rest());
      case Message.Traffic _ -> "traffic";
      case Message.Heartbeat _ -> "heartbeat";
      case Message.Frame _ -> "stream";
    };
  }
}
