package dev.muster.controller.data;

import dev.muster.model.ProblemException;
import dev.muster.model.data.DataJob;
import dev.muster.model.plan.ModuleWorkload;
import dev.muster.model.plan.SecretValue;
import dev.muster.model.secrets.SecretVersionRef;
import dev.muster.model.spec.ModuleSpec;
import dev.muster.store.Tx;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/** Finds the {@code rotate} hooks that restored data needs, since it has older passwords. */
final class RestoreHookFinder {
  private static final int MOST_CANDIDATES = 8;

  private RestoreHookFinder() {}

  /**
   * {@code had} are the ids of the data's versions, by name. One that the store lacks is left out.
   */
  static List<DataJob.SecretUpdate> of(
      Tx tx, ModuleSpec spec, ModuleWorkload workload, SortedMap<String, String> had) {
    List<DataJob.SecretUpdate> updates = new ArrayList<>();
    workload
        .services()
        .forEach((service, plan) ->
            plan.secrets()
                .forEach((key, current) -> {
                  List<String> hook =
                      Optional.ofNullable(spec.secrets().get(key))
                          .map(secret -> secret.rotate().get(service))
                          .orElse(null);
                  String id = had.get(key);
                  if (hook != null && id != null && !id.equals(current.id())) {
                    List<SecretValue> old = candidates(tx, id);
                    if (!old.isEmpty()) {
                      updates.add(new DataJob.SecretUpdate(service, key, old, hook));
                    }
                  }
                }));
    return updates;
  }

  /**
   * A snapshot names the version that the replica was started with. During a rotation, or while a
   * hook is postponed, its data has another.
   */
  private static List<SecretValue> candidates(Tx tx, String named) {
    return tx.secrets().around(named, MOST_CANDIDATES).stream()
        .filter(version -> version.id().equals(named) || isReadable(tx, version))
        .map(
            version -> new SecretValue(version.number(), version.id(), tx.secrets().value(version)))
        .toList();
  }

  private static boolean isReadable(Tx tx, SecretVersionRef version) {
    try {
      tx.secrets().value(version);
      return true;
    } catch (ProblemException e) {
      return false;
    }
  }
}
