package dev.muster.controller.data;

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
final class SecretUpdates {
  private SecretUpdates() {}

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
                    tx.secrets()
                        .withId(id)
                        .ifPresent(number ->
                            updates.add(
                                new DataJob.SecretUpdate(
                                    service,
                                    key,
                                    new SecretValue(
                                        number,
                                        id,
                                        tx.secrets().value(new SecretVersionRef(number, id, null))),
                                    hook)));
                  }
                }));
    return updates;
  }
}
