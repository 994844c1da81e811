package dev.muster.controller.state;

import dev.muster.model.ModuleId;
import dev.muster.model.ProblemException;
import dev.muster.model.secrets.SecretId;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.planner.health.AssignmentViews;
import dev.muster.store.Tx;
import dev.muster.store.table.SecretTable;
import java.util.HashMap;
import java.util.Map;

/**
 * Tells whether a replica has a secret's current value. After a rollback, an older version does.
 */
public final class CurrentSecrets {
  private final Tx tx;
  private final Map<String, Boolean> compared = new HashMap<>();

  public CurrentSecrets(Tx tx) {
    this.tx = tx;
  }

  public boolean hasSameValue(SecretId secret, int version, SecretVersionRef current) {
    return version == current.number()
        || compared.computeIfAbsent(
            current.id() + " " + version, _ -> compare(secret, version, current));
  }

  /** For the secrets of one module. */
  public AssignmentViews.Secrets of(ModuleId module) {
    return new AssignmentViews.Secrets() {
      @Override
      public SecretVersionRef current(String key, SecretVersionRef version) {
        return tx.secrets().current(module, key, version);
      }

      @Override
      public boolean hasSameValue(String key, int version, SecretVersionRef current) {
        return CurrentSecrets.this.hasSameValue(
            SecretId.of(module, key, current), version, current);
      }
    };
  }

  private boolean compare(SecretId secret, int version, SecretVersionRef current) {
    SecretTable table = tx.secrets();
    try {
      return table
          .version(secret, version)
          .filter(old -> table.value(old).equals(table.value(current)))
          .isPresent();
    } catch (ProblemException damaged) {
      return false;
    }
  }
}
