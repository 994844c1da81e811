package dev.muster.model.wiring;

import dev.muster.model.NameValidator;
import java.util.List;

/**
 * A role whose holder is the provider for a whole org.
 *
 * @param delivers its provisions as the holder last declared them, kept in case the holder goes
 */
public record Seat(String org, String name, Provider holder, List<String> delivers) {
  public String command() {
    return "muster seat give %s %s %s%s"
        .formatted(name, holder.node(), holder.moduleFor(org), NameValidator.orgFlag(org));
  }

  public String undoCommand() {
    return "muster seat free " + name + NameValidator.orgFlag(org);
  }
}
