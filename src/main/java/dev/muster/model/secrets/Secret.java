package dev.muster.model.secrets;

import dev.muster.model.GenerateWithMethods;
import dev.muster.model.spec.SecretDriverRef;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A secret's current version and state.
 *
 * @param previous the one that was current before it
 * @param holders the hooks that could not be undone, and so may hold another version
 * @param feed its driver's state; null unless a driver supplies it
 */
@GenerateWithMethods
public record Secret(
    SecretId id,
    SecretVersionRef current,
    @Nullable SecretVersionRef previous,
    Instant changedAt,
    List<Holder> holders,
    @Nullable Feed feed)
    implements SecretBuilder.With {
  /**
   * A hook that was given a version which did not become current.
   *
   * @param certain whether it is known to have taken that version
   * @param untried whether its undo never ran, and so must run when it can
   */
  public record Holder(
      RotateHookLocation site, SecretVersionRef version, boolean certain, boolean untried) {}

  /**
   * Where a driver reads a secret, and its last result.
   *
   * @param seen the version with the value that the driver last returned
   * @param trouble why the last look-up failed, if it did
   */
  public record Feed(SecretDriverRef source, SecretVersionRef seen, @Nullable String trouble) {
    public Feed withTrouble(@Nullable String why) {
      return new Feed(source, seen, why);
    }
  }

  public static Secret first(SecretId id, SecretVersionRef version, Instant now) {
    return new Secret(id, version, null, now, List.of(), null);
  }

  public Secret taking(SecretVersionRef version, Instant now) {
    return version.equals(current)
        ? this
        : withCurrent(version).withPrevious(current).withChangedAt(now);
  }

  /**
   * Whether the holder is thought to have the current version, and its hook has yet to show that.
   */
  public boolean isUnverified(Holder holder) {
    return holder.untried() && !holder.certain() && holder.version().equals(current);
  }

  public Optional<Holder> holderAt(RotateHookLocation site) {
    return holders.stream().filter(holder -> holder.site().equals(site)).findFirst();
  }
}
