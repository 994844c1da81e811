package dev.muster.model.access;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.result.BegunWork;
import dev.muster.model.result.ChangeOutcome;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One change, or one read of something secret.
 *
 * @param who the token's name
 * @param org null for what concerns the whole mesh
 * @param action in the words of the command, with names and never a value
 * @param outcome null while it is under way, and forever if the controller stopped meanwhile
 */
@GenerateWithMethods
public record AuditEntry(
    long sequence,
    Instant time,
    String who,
    TokenRole role,
    @Nullable String org,
    String action,
    @Nullable ChangeOutcome outcome,
    @Nullable Integer deployment)
    implements AuditEntryBuilder.With {
  /** {@code audit}, oldest first. */
  public record Listing(List<AuditEntry> entries) {}

  /**
   * An entry whose outcome can still change.
   *
   * @param soFar the entry's outcome
   */
  public record Awaited(
      long sequence, @Nullable String org, List<BegunWork> work, ChangeOutcome soFar) {}

  public AuditEntry ended(ChangeOutcome how, @Nullable Integer number) {
    return withOutcome(how).withDeployment(number);
  }
}
