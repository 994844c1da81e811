package dev.muster.controller.secrets;

import dev.muster.controller.core.ConditionUpdater;
import dev.muster.controller.state.ConditionScopes;
import dev.muster.controller.state.SecretTaskAndConditionSync;
import dev.muster.model.Bytes;
import dev.muster.model.ProblemException;
import dev.muster.model.secrets.RotateHookSelection;
import dev.muster.model.secrets.Rotation;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.state.Event;
import dev.muster.planner.secrets.HookReplicaFinder;
import dev.muster.planner.secrets.RotationEvents;
import dev.muster.store.Tx;
import dev.muster.store.table.SecretTable;
import dev.muster.support.Randoms;
import java.security.SecureRandom;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns a value into a secret's version. All sources of values go through this class. */
public final class SecretVersionCreator {
  private static final String LETTERS =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
  private static final int GENERATED_LENGTH = 32;

  /**
   * The result of offering a value.
   *
   * @param rotation null where the version is current already
   * @param first whether the secret was created with this value
   */
  record Offer(SecretVersionRef version, @Nullable Rotation rotation, boolean first) {}

  private SecretVersionCreator() {}

  /** An equal value adds no version. If it is already being rotated in, that rotation is used. */
  static Offer make(
      Tx tx,
      SecretId id,
      Bytes value,
      RotateHookSelection hooking,
      @Nullable String command,
      Instant now) {
    SecretTable table = tx.secrets();
    Secret secret = table.find(id).orElse(null);
    if (secret == null) {
      SecretVersionRef version = table.add(id, value);
      table.save(Secret.first(id, version, now));
      if (id.module() == null) {
        String message = "secret " + id + " is at version " + version.number();
        tx.events().add(RotationEvents.about(id, "secret.set", Event.Level.INFO, message, now));
      }
      return new Offer(version, null, true);
    }
    List<Rotation> open = table.rotations().open(id);
    SecretVersionRef newest = open.isEmpty() ? secret.current() : open.getLast().to();
    boolean equal = holds(table, newest, value);
    if (equal && !open.isEmpty() && open.getLast().hooking().compareTo(hooking) >= 0) {
      return new Offer(newest, open.getLast(), false);
    }
    if (equal && open.isEmpty() && secret.holders().isEmpty()) {
      return new Offer(newest, null, false);
    }
    SecretVersionRef version = equal && open.isEmpty() ? newest : table.add(id, value);
    Rotation rotation = Rotation.waiting(Randoms.id(), secret, version, hooking, command);
    table.rotations().add(rotation);
    return new Offer(version, rotation, false);
  }

  /** An unreadable version matches no value, so that it can be replaced. */
  static boolean holds(SecretTable table, SecretVersionRef version, Bytes value) {
    try {
      return table.value(version).equals(value);
    } catch (ProblemException e) {
      return false;
    }
  }

  static boolean areEqual(SecretTable table, SecretVersionRef one, SecretVersionRef other) {
    try {
      return table.value(one).equals(table.value(other));
    } catch (ProblemException e) {
      return false;
    }
  }

  /** Letters and digits only, so that it needs no quoting in a URL, a shell or SQL. */
  static Bytes generated() {
    return Bytes.of(
        new SecureRandom()
            .ints(GENERATED_LENGTH, 0, LETTERS.length())
            .mapToObj(index -> String.valueOf(LETTERS.charAt(index)))
            .collect(Collectors.joining()));
  }

  /** Saves a secret, with the conditions that follow from it. */
  public static void keep(Tx tx, Secret secret, Instant now) {
    tx.secrets().save(secret);
    SecretTaskAndConditionSync.checkDamage(tx, secret, now);
    updateConditions(tx, secret, now);
  }

  /** Updates a secret's conditions. Left-behind data counts only once its module is back. */
  static void updateConditions(Tx tx, Secret secret, Instant now) {
    List<Secret.Holder> inUse =
        secret.holders().stream()
            .filter(holder -> !secret.isUnverified(holder))
            .filter(holder ->
                tx.modules()
                    .installation(holder.site().owner().module())
                    .filter(each ->
                        HookReplicaFinder.isLeftBehind(
                            tx.modules().load(each), holder.site().node()))
                    .isEmpty())
            .toList();
    boolean busy = !tx.secrets().rotations().open(secret.id()).isEmpty();
    ConditionUpdater.replace(
        tx,
        ConditionScopes.secret(secret.id()),
        RotationEvents.conditions(secret.withHolders(inUse), busy, now),
        now);
  }
}
