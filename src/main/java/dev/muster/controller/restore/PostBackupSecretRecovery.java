package dev.muster.controller.restore;

import static dev.muster.model.ProblemCode.*;
import static java.util.function.Predicate.not;

import dev.muster.controller.secrets.SecretVersionCreator;
import dev.muster.controller.state.ModuleContextFactory;
import dev.muster.model.ModuleId;
import dev.muster.model.Problem;
import dev.muster.model.ResourceOwner;
import dev.muster.model.plan.CredentialWrittenByHook;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.restore.NodeInventory;
import dev.muster.model.secrets.HookJournalEntry;
import dev.muster.model.secrets.RotateHookLocation;
import dev.muster.model.secrets.Rotation;
import dev.muster.model.secrets.Secret;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.spec.SecretSpec;
import dev.muster.model.state.Condition;
import dev.muster.model.state.NodeStatesSnapshot;
import dev.muster.store.Tx;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Recovers the secret values that nodes received after the backup. Each is stored as a version, but
 * not made current, and a condition says which node holds it.
 */
record PostBackupSecretRecovery(
    Tx tx, WithholdReasonRecorder withheldModules, NodeStatesSnapshot fleet, Instant now) {

  /** Rejects open rotations. Their progress is unknown, so no hook is continued or undone. */
  static void endRotations(Tx tx, String org, WithholdReasonRecorder withheldModules, Instant now) {
    Problem why = Problem.of(MODULE_RESTORED, "the mesh was restored from a backup meanwhile");
    for (Secret secret : tx.secrets().all(org)) {
      List<Rotation> open = tx.secrets().rotations().open(secret.id());
      for (Rotation rotation : open) {
        tx.secrets()
            .rotations()
            .update(rotation.plusProblems(List.of(why)).withPhase(Rotation.Phase.REJECTED));
        for (HookJournalEntry step : rotation.steps()) {
          String what = "the rotation of secret " + secret.id();
          withheldModules.note(step.site().owner().module(), held -> held.plusUnfinished(what));
          if (step.isStuck()) {
            secret = with(secret, new Secret.Holder(step.site(), rotation.to(), false, false));
          }
        }
      }
      if (!open.isEmpty()) {
        SecretVersionCreator.keep(tx, secret, now);
      }
    }
  }

  /** The module is about to get the current versions, so hooks must apply them to its data. */
  static void rerunHooks(Tx tx, ModuleId module, Instant now) {
    for (Secret secret : tx.secrets().split()) {
      List<Secret.Holder> holders =
          secret.holders().stream()
              .map(each ->
                  each.site().owner().module().equals(module)
                      ? new Secret.Holder(each.site(), each.version(), each.certain(), true)
                      : each)
              .toList();
      SecretVersionCreator.keep(tx, secret.withHolders(holders), now);
    }
  }

  /** Records that data created after the backup was set up with this version, not by a hook. */
  static void setUpWith(
      Tx tx,
      ResourceOwner owner,
      SecretId id,
      SecretVersionRef version,
      SecretSpec spec,
      Instant now) {
    if (!hasData(tx, owner)) {
      return;
    }
    for (String service : spec.rotate().keySet()) {
      Secret secret = tx.secrets().find(id).orElseThrow();
      RotateHookLocation site = new RotateHookLocation(owner, service);
      if (secret.holderAt(site).filter(not(secret::isUnverified)).isEmpty()
          && !version.equals(secret.current())) {
        SecretVersionCreator.keep(
            tx, with(secret, new Secret.Holder(site, version, false, false)), now);
      }
    }
  }

  /**
   * Schedules a hook for data whose secret value is unknown. It assumes the value that the module
   * holds elsewhere; if that is wrong, the hook fails and the condition stays.
   */
  static void scheduleHooks(Tx tx, ResourceOwner owner, SecretId id, SecretSpec spec, Instant now) {
    for (String service : spec.rotate().keySet()) {
      RotateHookLocation site = new RotateHookLocation(owner, service);
      Secret secret = tx.secrets().find(id).orElse(null);
      if (secret != null && secret.holderAt(site).isEmpty()) {
        SecretVersionRef likeliest =
            secret.holders().stream()
                .filter(other -> other.site().owner().module().equals(owner.module()))
                .map(Secret.Holder::version)
                .max(Comparator.comparingInt(SecretVersionRef::number))
                .orElse(secret.current());
        SecretVersionCreator.keep(
            tx, with(secret, new Secret.Holder(site, likeliest, false, true)), now);
      }
    }
  }

  void take(NodeInventory inventory) {
    for (CredentialWrittenByHook written : inventory.imprints()) {
      if (written.mark() instanceof CredentialWrittenByHook.Value value) {
        inData(written, value);
      }
    }
    inventory
        .assignments()
        .forEach(held -> held.secrets().forEach((key, value) -> inOrder(held.owner(), key, value)));
    inventory
        .assignments()
        .forEach(held -> held.secrets().keySet().forEach(key -> verify(held.owner(), key)));
  }

  /**
   * A node's files may be older than its volumes, so no record proves which value the data has. The
   * hook is run with the current one: it sets that, or fails and raises a condition.
   */
  private void verify(ResourceOwner owner, String key) {
    Secret secret = secretOf(owner.module(), key).orElse(null);
    if (secret == null || !hasData(tx, owner)) {
      return;
    }
    for (String service :
        specOf(owner.module(), key).map(spec -> spec.rotate().keySet()).orElse(Set.of())) {
      RotateHookLocation site = new RotateHookLocation(owner, service);
      if (secret.holderAt(site).isEmpty()) {
        secret = with(secret, new Secret.Holder(site, secret.current(), false, true));
        SecretVersionCreator.keep(tx, secret, now);
      }
    }
  }

  private Optional<Secret> secretOf(ModuleId module, String key) {
    return tx.modules()
        .installation(module)
        .map(installation -> installation.inputs().secrets().get(key))
        .flatMap(version -> tx.secrets().find(SecretId.of(module, key, version)));
  }

  private Optional<SecretSpec> specOf(ModuleId module, String key) {
    return tx.modules()
        .installation(module)
        .map(installation ->
            ModuleContextFactory.of(tx, installation, fleet)
                .renderer()
                .spec(installation.inputs())
                .secrets()
                .get(key));
  }

  private static boolean hasData(Tx tx, ResourceOwner owner) {
    return tx.nodes()
        .lastReport(owner.node())
        .progressOf(owner)
        .filter(progress -> !progress.data().isEmpty())
        .isPresent();
  }

  private void inData(CredentialWrittenByHook written, CredentialWrittenByHook.Value value) {
    ModuleId module = written.owner().module();
    Secret secret = tx.secrets().find(value.secret()).orElse(null);
    if (secret == null || !mayHave(module, secret.id())) {
      return;
    }
    RotateHookLocation site = new RotateHookLocation(written.owner(), written.service());
    later(secret, value.version())
        .ifPresent(version -> {
          Secret.Holder holder = new Secret.Holder(site, version, written.certain(), false);
          SecretVersionCreator.keep(tx, with(secret, holder), now);
          note(written.owner(), secret, version);
        });
  }

  private void inOrder(ResourceOwner owner, String key, SecretValue value) {
    ModuleId module = owner.module();
    Secret secret = secretOf(module, key).orElse(null);
    if (secret != null) {
      later(secret, value)
          .ifPresent(version -> {
            note(owner, secret, version);
            specOf(module, key)
                .ifPresent(spec -> setUpWith(tx, owner, secret.id(), version, spec, now));
          });
    } else {
      withheldModules.note(module, withheld -> withheld.plusSecret(key, value));
    }
  }

  /** The value's version, stored if new. Empty for the current version or an older one. */
  private Optional<SecretVersionRef> later(Secret secret, SecretValue value) {
    Optional<Integer> known = tx.secrets().withId(value.id());
    return known.isEmpty()
        ? Optional.of(tx.secrets().keep(secret.id(), value))
        : known
            .filter(number -> number > secret.current().number())
            .flatMap(number -> tx.secrets().version(secret.id(), number));
  }

  private void note(ResourceOwner owner, Secret secret, SecretVersionRef version) {
    ModuleId module = owner.module();
    SecretId id = secret.id();
    String message =
        ("%s on %s has version %d of secret %s, and the backup has version %d. To make version %3$d"
                + " the current one before you take %1$s back")
            .formatted(module, owner.node(), version.number(), id, secret.current().number());
    Condition note =
        new Condition(
            "secret." + id + "." + module.name() + "." + owner.node() + ".newer",
            module.org(),
            module.name(),
            owner.node(),
            message,
            List.of(id.command("rollback", "--to", Integer.toString(version.number()))),
            now);
    withheldModules.note(module, withheld -> withheld.plus(note));
  }

  private static boolean mayHave(ModuleId module, SecretId secret) {
    return secret.org().equals(module.org())
        && (secret.module() == null || module.name().equals(secret.module()));
  }

  private static Secret with(Secret secret, Secret.Holder holder) {
    return secret.withHolders(
        Stream.concat(
                secret.holders().stream().filter(other -> !other.site().equals(holder.site())),
                Stream.of(holder))
            .toList());
  }
}
