package dev.muster.model.secrets;

import dev.muster.model.ExternalName;
import dev.muster.model.spec.SecretChangePolicy;
import java.util.List;

/** What one service does about a secret's new version. */
@ExternalName("Uptake")
public record SecretReaction(
    String module, String service, SecretChangePolicy onChange, List<String> nodes) {
  /** As the rest of a sentence about the service. */
  public String description() {
    return switch (onChange) {
      case ROLL -> "rolls to a new revision";
      case RESTART -> "restarts, batch by batch";
      case NONE -> "gets the new file, and keeps what it has read until it next starts";
    };
  }
}
